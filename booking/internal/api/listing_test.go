package api

import (
	"testing"

	"github.com/stanchion/stanchion/booking/internal/timetable"
)

func TestSearchesAreKeptWithinABound(t *testing.T) {
	var s searched
	found := 0
	for date := range timetable.Date(3 * maxListings) {
		for range 2 {
			s.get(query{date: date}, func() page { found++; return page{} })
		}
	}
	if found != 3*maxListings || len(s.pages) > maxListings+1 {
		t.Errorf("%d searches were made, and %d are kept", found, len(s.pages))
	}
}
