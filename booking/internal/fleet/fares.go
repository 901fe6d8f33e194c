package fleet

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// fareTable prices rides by their two stations. It knows stations by timetable.Fold of what the file calls them.
type fareTable struct {
	name  string
	fares map[fareKey]fare
	// stations has each as it was first written, and on which line.
	stations map[string]string
	// unused are the headings that are no class.
	unused []string
}

type fareKey struct{ from, to, class string }

type fare struct {
	amount int64
	line   int
}

// between prefers the fare for the direction of travel to that for the way back. A nil table has none.
func (t *fareTable) between(origin, destination *timetable.Station, class string) (amount int64, ok bool) {
	if t == nil {
		return 0, false
	}
	a, b := origin.Spellings(), destination.Spellings()
	for _, ends := range [...][2][]string{{a, b}, {b, a}} {
		for _, from := range ends[0] {
			for _, to := range ends[1] {
				if found, ok := t.fares[fareKey{from, to, class}]; ok {
					return found.amount, true
				}
			}
		}
	}
	return 0, false
}

// warnings lists what the table says in vain, which is most often a slip of the pen.
func (t *fareTable) warnings(feed *timetable.Timetable) (warnings []string) {
	unknown := maps.Clone(t.stations)
	for _, station := range feed.Stations() {
		for _, spelling := range station.Spellings() {
			delete(unknown, spelling)
		}
	}
	if len(unknown) > 0 {
		stations := someOf(slices.Sorted(maps.Values(unknown)))
		warnings = append(warnings, fmt.Sprintf("fare table %s: the timetable has no station %s, so those fares are "+
			"not used; write a station's stop_id or its whole name", t.name, stations))
	}
	if len(t.unused) > 0 {
		warnings = append(warnings, fmt.Sprintf("fare table %s: the fleet file has no class %.200s, "+
			"so those columns are not used", t.name, strings.Join(t.unused, ", ")))
	}
	return warnings
}
