package timetable

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
)

type route struct {
	id, agency, name string
	mode             Mode
	fares            []*fare // cheapest first
}

// schedule is a row of trips.txt with its stop times and frequencies.
type schedule struct {
	id, number string
	line       int
	route      *route
	service    *service
	rows       []stopRow
	starts     []int32 // first departures, if it runs at a frequency
	onDemand   bool
	skipped    bool
}

// stopRow is a row of stop_times.txt.
type stopRow struct {
	stopTime
	stop           *stop
	line, sequence int
	board, alight  bool
}

// trainNumber matches a headsign such as "6101" or "ICE 574", and not a destination.
var trainNumber = regexp.MustCompile(`^(\p{Lu}{1,4} ?)?\d[\d/-]*\p{Lu}?$`)

func (f *feed) readRoutes() error {
	seen := ids{}
	return f.read(table{name: "routes.txt", columns: []string{"route_id"}, each: func(r *row) {
		id, agency := r.text("route_id"), r.text("agency_id")
		if agency != "" && f.skippedAgencies[agency] {
			r.failf("agency_id %.60q is skipped in agency.txt", agency)
		}
		if seen.isNew(r, "route_id") && r.err == nil {
			name := cmp.Or(r.text("route_short_name"), r.text("route_long_name"), id)
			f.routes[id] = &route{id: id, agency: agency, name: name, mode: modeOf(r.text("route_type"))}
		}
	}})
}

func (f *feed) readTrips() error {
	seen := ids{}
	columns := []string{"route_id", "service_id", "trip_id"}
	return f.read(table{name: "trips.txt", columns: columns, skip: f.skipTrip, each: func(r *row) {
		if !seen.isNew(r, "trip_id") {
			return
		}
		s := &schedule{
			id: r.text("trip_id"), number: r.text("trip_short_name"), line: r.line,
			route:   lookUp(r, "route_id", f.routes, "routes.txt"),
			service: lookUp(r, "service_id", f.services, "calendar.txt or calendar_dates.txt"),
		}
		if r.err != nil {
			return
		}
		if headsign := r.text("trip_headsign"); s.number == "" && trainNumber.MatchString(headsign) {
			s.number = headsign
		}
		s.number = cmp.Or(s.number, s.route.name)
		f.schedules[s.id], f.inOrder = s, append(f.inOrder, s)
	}})
}

// skipTrip gives up the trip of a faulty row. Its other rows are then passed over without a word.
func (f *feed) skipTrip(r *row) string {
	id := r.text("trip_id")
	if id == "" {
		return rowSkipped
	}
	if f.schedules[id] == nil {
		f.schedules[id] = &schedule{id: id}
	}
	f.schedules[id].skipped = true
	return tripSkipped(id)
}

func tripSkipped(id string) string { return fmt.Sprintf("trip %.60q is skipped", id) }

func (f *feed) readStopTimes() error {
	const forbidden, lastType = 1, 3 // 2 and 3 are request stops, which a booking requests
	columns := []string{"trip_id", "arrival_time", "departure_time", "stop_id", "stop_sequence"}
	return f.read(table{name: "stop_times.txt", columns: columns, skip: f.skipTrip, each: func(r *row) {
		s := lookUp(r, "trip_id", f.schedules, "trips.txt")
		if s == nil || s.skipped {
			return
		}
		if r.text("start_pickup_drop_off_window") != "" {
			s.onDemand = true
			return
		}
		if len(s.rows) == maxStopsPerRun {
			r.failf("trip %.60q has more than %d stops", s.id, maxStopsPerRun)
		}
		r.required("stop_sequence")
		at := stopTime{r.clock("arrival_time"), r.clock("departure_time")}
		if at.arrives == noTime || at.departs == noTime {
			at.arrives = max(at.arrives, at.departs)
			at.departs = at.arrives
		}
		s.rows = append(s.rows, stopRow{
			stopTime: at, stop: lookUp(r, "stop_id", f.stops, "stops.txt"),
			line: r.line, sequence: r.number("stop_sequence", math.MaxInt32),
			board:  r.number("pickup_type", lastType) != forbidden,
			alight: r.number("drop_off_type", lastType) != forbidden,
		})
	}})
}

func (f *feed) readFrequencies() error {
	const name = "frequencies.txt"
	columns := []string{"trip_id", "start_time", "end_time", "headway_secs"}
	return f.read(table{name: name, need: optional, columns: columns, skip: f.skipTrip, each: func(r *row) {
		s := lookUp(r, "trip_id", f.schedules, "trips.txt")
		if s == nil || s.skipped {
			return
		}
		r.required("start_time")
		start, end := r.clock("start_time"), r.clock("end_time")
		headway := int32(r.number("headway_secs", maxHours*3600))
		switch {
		case end <= start:
			r.invalid("end_time", "after start_time")
		case headway == 0:
			r.invalid("headway_secs", "more than 0")
		case len(f.inOrder)+f.departures+int((end-start-1)/headway)+1 > maxTrips:
			r.failf("the frequencies make more than %d trips", maxTrips)
		}
		for ; r.err == nil && start < end; start += headway {
			s.starts = append(s.starts, start)
			f.departures++
		}
	}})
}

// order sorts the stop times, drops repeated rows, and checks that time runs forwards.
func (s *schedule) order() error {
	slices.SortStableFunc(s.rows, func(a, b stopRow) int { return cmp.Compare(a.sequence, b.sequence) })
	s.rows = slices.CompactFunc(s.rows, func(a, b stopRow) bool {
		a.line = b.line
		return a == b
	})
	latest := int32(0)
	for i, at := range s.rows {
		fault := ""
		switch {
		case i > 0 && at.sequence == s.rows[i-1].sequence:
			fault = "uses this stop_sequence twice"
		case !at.stop.located:
			fault = "calls at a stop that has no stop_lat and stop_lon in stops.txt"
		case at.arrives == noTime && (i == 0 || i == len(s.rows)-1):
			fault = "needs a time at its first and last stop"
		case at.arrives == noTime:
		case at.arrives < latest || at.departs < at.arrives:
			fault = "goes back in time; write 01:30 on the next day as 25:30:00"
		default:
			latest = at.departs
		}
		if fault != "" {
			return lineError("stop_times.txt", at.line, "trip %.60q %s", s.id, fault)
		}
	}
	return nil
}

// times fills in blank times by distance between the timed stops on either side, to the minute.
func (s *schedule) times(calls []call) []stopTime {
	times := make([]stopTime, len(s.rows))
	timed := 0
	for i, at := range s.rows {
		if at.arrives == noTime {
			continue
		}
		times[i] = at.stopTime
		start, metres := times[timed].departs, calls[i].metres-calls[timed].metres
		for blank := timed + 1; blank < i; blank++ {
			seconds := int64(at.arrives-start) * (calls[blank].metres - calls[timed].metres) / max(metres, 1)
			guess := start + int32(seconds/60*60)
			times[blank] = stopTime{guess, guess}
		}
		timed = i
	}
	return times
}
