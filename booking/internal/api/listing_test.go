package api

import (
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking/internal/timetable"
)

func TestSearchesAreKeptWithinABound(t *testing.T) {
	var s searched
	found := 0
	for date := range timetable.Date(3 * maxListings) {
		for range 2 {
			s.get(query{date: date}, time.Now, func() page { found++; return page{} })
		}
	}
	if found != 3*maxListings || len(s.pages) > maxListings+1 {
		t.Errorf("%d searches were made, and %d are kept", found, len(s.pages))
	}
}

func TestSearchesOfEarlierDaysAreForgotten(t *testing.T) {
	var s searched
	for date := range timetable.Date(365) {
		now := func() time.Time { return time.Date(2026, 1, int(date), 12, 0, 0, 0, time.UTC) }
		s.get(query{date: date}, now, func() page { return page{} })
	}
	if len(s.pages) > 2 {
		t.Errorf("the searches of %d days are kept", len(s.pages))
	}
}
