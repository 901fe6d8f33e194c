package timetable

import (
	"cmp"
	"slices"
	"strings"
)

// clockSlackSeconds is more than a zone's offset changes by during one run.
const clockSlackSeconds = 3 * 60 * 60

// timedRide is a ride with its Unix times worked out.
type timedRide struct {
	Ride
	departs, arrives int64
}

// Search lists the direct rides that leave from on a date local to that station, in order of departure.
func (t *Timetable) Search(from, to *Station, date Date) []Ride {
	start, end := dayAt(from, date)
	timed := t.between(make([]timedRide, 0, 64), from, to, start, end)
	rides := make([]Ride, len(timed))
	for i := range timed {
		rides[i] = timed[i].Ride
	}
	return rides
}

// dayAt returns the Unix times at which a local date starts and ends.
func dayAt(station *Station, date Date) (start, end int64) {
	first := func(d Date) int64 {
		midnight := d.At(0, station.Zone)
		if DateOf(midnight) < d { // Clocks skip midnight here, and the day starts when they do.
			_, midnight = midnight.ZoneBounds()
		}
		return midnight.Unix()
	}
	return first(date), first(date + 1)
}

// between appends to an empty slice the rides that leave from start up to end, in order of departure.
func (t *Timetable) between(rides []timedRide, from, to *Station, start, end int64) []timedRide {
	if from == to {
		return rides
	}
	near := Date(start / daySeconds)
	offset := near.origin(t.Zone) - int64(near)*daySeconds
	arrivals := to.calls
	for _, boarding := range from.calls {
		for len(arrivals) > 0 && (arrivals[0].index < boarding.index || arrivals[0].index == boarding.index && arrivals[0].stop < boarding.stop) {
			arrivals = arrivals[1:]
		}
		if len(arrivals) == 0 || arrivals[0].index != boarding.index {
			continue
		}
		first := int(boarding.stop)
		last, ok := boarding.pattern.alightingAt(first, to)
		if !ok {
			continue
		}
		for _, trip := range boarding.pattern.trips {
			// The service dates that could fit are guessed with one offset for all, and then timed exactly.
			seconds := int64(trip.times[first].departs + trip.shift)
			date := Date((start - clockSlackSeconds - offset - seconds + daySeconds - 1) / daySeconds)
			for ; int64(date)*daySeconds+offset+seconds < end+clockSlackSeconds; date++ {
				if !trip.service.runsOn(date) {
					continue
				}
				if departs := date.origin(t.Zone) + seconds; start <= departs && departs < end {
					arrives := departs + int64(trip.times[last].arrives-trip.times[first].departs)
					rides = append(rides, timedRide{Ride{Run{trip, date}, first, last}, departs, arrives})
				}
			}
		}
	}
	slices.SortFunc(rides, compareRides)
	return rides
}

func compareRides(a, b timedRide) int {
	if a.departs != b.departs {
		return cmp.Compare(a.departs, b.departs)
	}
	return cmp.Or(cmp.Compare(a.arrives, b.arrives), strings.Compare(a.Trip.suffix, b.Trip.suffix))
}

// alightingAt finds the first stop at a station for someone who boards at stop first. It finds none if the train calls
// at their origin again on the way, since they would board then.
func (p *pattern) alightingAt(first int, station *Station) (int, bool) {
	if !p.calls[first].board {
		return 0, false
	}
	for stop := first + 1; stop < len(p.calls); stop++ {
		switch c := &p.calls[stop]; {
		case c.station == station && c.alight:
			return stop, true
		case c.station == p.calls[first].station && c.board:
			return 0, false
		}
	}
	return 0, false
}
