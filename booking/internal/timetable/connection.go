package timetable

import (
	"cmp"
	"slices"
	"time"
)

// maxSampled bounds the trips of one pattern and service that a search for transfers tries: one every five minutes.
const maxSampled = 288

// maxCandidates is how many journeys may pile up before the beaten ones are dropped.
const maxCandidates = 10_000

// ConnectionOptions bounds a search with one transfer.
type ConnectionOptions struct {
	MinChange time.Duration // the least time between trains; the feed may ask for more at a station
	MaxChange time.Duration // the longest wait; 0 means 12 hours
	Limit     int           // 0 means 20
}

// change is a rule of transfers.txt between two stations, which are usually the same one.
type change struct {
	minimum   time.Duration
	forbidden bool
}

type connection struct{ first, second timedRide }

// Connects reports whether a passenger can take second after first: from the same station, its twin or one that the
// feed links to it, on another train, and with enough time.
func (t *Timetable) Connects(first, second Ride, minChange time.Duration) bool {
	needed, possible := t.changeTime(first.Destination(), second.Origin(), minChange)
	return possible && first.Run != second.Run && second.Departs().Sub(first.Arrives()) >= needed
}

func (t *Timetable) changeTime(from, to *Station, minChange time.Duration) (needed time.Duration, possible bool) {
	rule, listed := t.changes[[2]*Station{from, to}]
	return max(rule.minimum, minChange), (listed || from.covers(to)) && !rule.forbidden
}

// Connections lists journeys with one transfer that leave from on a date local to that station, in order of departure.
// It leaves out a journey when another leaves no earlier and arrives no later, and the slowest ones beyond the limit.
func (t *Timetable) Connections(from, to *Station, date Date, options ConnectionOptions) [][2]Ride {
	if from.covers(to) || to.covers(from) {
		return nil
	}
	longest := int64(cmp.Or(options.MaxChange, 12*time.Hour).Seconds())
	start, end := dayAt(from, date)
	var found []connection
	var firsts, seconds []timedRide
	for _, via := range transferPoints(from, to) {
		needed, possible := t.changeTime(via[0], via[1], options.MinChange)
		if !possible {
			continue
		}
		// Going past the destination, or back through the origin, is no journey to offer: one train is then direct.
		firsts = t.sample(firsts[:0], from, via[0], t.span(start, end), func(r Ride) bool {
			return r.Destination() == via[0] && !r.setsDownAt(to)
		})
		if len(firsts) == 0 {
			continue
		}
		last := slices.MaxFunc(firsts, func(a, b timedRide) int { return cmp.Compare(a.arrives, b.arrives) })
		seconds = t.sample(seconds[:0], via[1], to, t.span(start, last.arrives+longest+1), func(r Ride) bool {
			return r.Origin() == via[1] && !r.picksUpAt(from)
		})
		for _, first := range firsts {
			if second, ok := soonest(first, seconds, int64(needed.Seconds()), longest); ok {
				found = append(found, connection{first, second})
			}
		}
		if len(found) > maxCandidates {
			found = unbeaten(found)
		}
	}
	found = unbeaten(found)
	slices.SortStableFunc(found, func(a, b connection) int {
		return cmp.Compare(a.second.arrives-a.first.departs, b.second.arrives-b.first.departs)
	})
	found = found[:min(len(found), cmp.Or(options.Limit, 20))]
	slices.SortFunc(found, func(a, b connection) int { return compareRides(a.first, b.first) })
	journeys := make([][2]Ride, len(found))
	for i, c := range found {
		journeys[i] = [2]Ride{c.first.Ride, c.second.Ride}
	}
	return journeys
}

// sample appends to an empty slice the wanted rides of the sampled trips, in order of departure.
func (t *Timetable) sample(rides []timedRide, from, to *Station, within span, wanted func(Ride) bool) []timedRide {
	within.sampled = true
	t.eachRide(from, to, within, func(ride timedRide) {
		if wanted(ride.Ride) {
			rides = append(rides, ride)
		}
	})
	slices.SortFunc(rides, compareRides)
	return rides
}

// transferPoints lists pairs of a station that a train reaches from from, and one where a train leaves for to.
func transferPoints(from, to *Station) (points [][2]*Station) {
	leadsTo := map[*Station]bool{}
	for _, at := range to.allCalls() {
		for _, c := range at.pattern.calls[:at.stop] {
			leadsTo[c.station] = !from.covers(c.station)
		}
	}
	reached := map[*Station]bool{}
	for _, at := range from.allCalls() {
		for _, c := range at.pattern.calls[at.stop:] {
			if reached[c.station] || from.covers(c.station) || to.covers(c.station) {
				continue
			}
			reached[c.station] = true
			for _, next := range slices.Concat(c.station.covered(), c.station.linked) {
				if leadsTo[next] {
					points = append(points, [2]*Station{c.station, next})
				}
			}
		}
	}
	return points
}

func (s *Station) allCalls() (calls []patternCall) {
	for _, station := range s.covered() {
		calls = append(calls, station.calls...)
	}
	return calls
}

// soonest picks the onward ride that arrives first.
func soonest(first timedRide, seconds []timedRide, shortest, longest int64) (best timedRide, ok bool) {
	byDeparture := func(r timedRide, at int64) int { return cmp.Compare(r.departs, at) }
	from, _ := slices.BinarySearchFunc(seconds, first.arrives+shortest, byDeparture)
	for _, second := range seconds[from:] {
		if second.departs > first.arrives+longest || ok && second.departs > best.arrives {
			break
		}
		if second.Run != first.Run && (!ok || second.arrives < best.arrives) {
			best, ok = second, true
		}
	}
	return best, ok
}

func (r Ride) setsDownAt(station *Station) bool {
	return slices.ContainsFunc(r.callsBeforeEnd(), func(c call) bool { return c.alight && station.covers(c.station) })
}

func (r Ride) picksUpAt(station *Station) bool {
	return slices.ContainsFunc(r.callsBeforeEnd(), func(c call) bool { return c.board && station.covers(c.station) })
}

func (r Ride) callsBeforeEnd() []call { return r.Trip.pattern.calls[r.From:r.To] }

// unbeaten keeps the journeys that no other beats on both times. Of equals it keeps the one with most time to change.
func unbeaten(all []connection) []connection {
	slices.SortStableFunc(all, func(a, b connection) int {
		return cmp.Or(
			cmp.Compare(b.first.departs, a.first.departs),
			cmp.Compare(a.second.arrives, b.second.arrives),
			cmp.Compare(b.second.departs-b.first.arrives, a.second.departs-a.first.arrives))
	})
	kept := all[:0]
	for _, c := range all {
		if len(kept) == 0 || c.second.arrives < kept[len(kept)-1].second.arrives {
			kept = append(kept, c)
		}
	}
	return kept
}
