package timetable

import (
	"cmp"
	"slices"
	"time"
)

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

// Connects reports whether a passenger can take second after first: from the same station or one that the feed links to
// it, on another train, and with enough time.
func (t *Timetable) Connects(first, second Ride, minChange time.Duration) bool {
	needed, possible := t.changeTime(first.Destination(), second.Origin(), minChange)
	return possible && first.Run != second.Run && second.Departs().Sub(first.Arrives()) >= needed
}

func (t *Timetable) changeTime(from, to *Station, minChange time.Duration) (needed time.Duration, possible bool) {
	rule, listed := t.changes[[2]*Station{from, to}]
	return max(rule.minimum, minChange), (listed || from == to) && !rule.forbidden
}

// Connections lists journeys with one transfer that leave from on a date local to that station, in order of departure.
// It leaves out a journey when another leaves no earlier and arrives no later, and the slowest ones beyond the limit.
func (t *Timetable) Connections(from, to *Station, date Date, options ConnectionOptions) [][2]Ride {
	if from == to {
		return nil
	}
	longest := int64(cmp.Or(options.MaxChange, 12*time.Hour).Seconds())
	start, end := dayAt(from, date)
	var found []connection
	var firsts, seconds []timedRide
	for _, via := range t.transferPoints(from, to) {
		needed, possible := t.changeTime(via[0], via[1], options.MinChange)
		if firsts = t.between(firsts[:0], from, via[0], start, end); !possible || len(firsts) == 0 {
			continue
		}
		last := slices.MaxFunc(firsts, func(a, b timedRide) int { return cmp.Compare(a.arrives, b.arrives) })
		seconds = t.between(seconds[:0], via[1], to, start, last.arrives+longest+1)
		for _, first := range firsts {
			if second, ok := soonest(first, seconds, int64(needed.Seconds()), longest); ok {
				found = append(found, connection{first, second})
			}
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

// transferPoints lists pairs of a station that a train reaches from from, and one where a train leaves for to.
func (t *Timetable) transferPoints(from, to *Station) [][2]*Station {
	feedsTo := map[*Station]bool{}
	for _, at := range to.calls {
		for _, c := range at.pattern.calls[:at.stop] {
			feedsTo[c.station] = c.station != from
		}
	}
	var points [][2]*Station
	reached := map[*Station]bool{from: true, to: true}
	for _, at := range from.calls {
		for _, c := range at.pattern.calls[at.stop:] {
			if reached[c.station] {
				continue
			}
			reached[c.station] = true
			for _, next := range append([]*Station{c.station}, c.station.linked...) {
				if feedsTo[next] {
					points = append(points, [2]*Station{c.station, next})
				}
			}
		}
	}
	return points
}

// soonest picks the onward ride that arrives first. Going past the destination, or back through the origin, is no
// journey to offer: one of the two trains is then direct.
func soonest(first timedRide, seconds []timedRide, shortest, longest int64) (best timedRide, ok bool) {
	from, _ := slices.BinarySearchFunc(seconds, first.arrives+shortest, func(r timedRide, at int64) int { return cmp.Compare(r.departs, at) })
	for _, second := range seconds[from:] {
		if second.departs > first.arrives+longest || ok && second.departs > best.arrives {
			break
		}
		if second.Run == first.Run || first.setsDownAt(second.Destination()) || second.picksUpAt(first.Origin()) {
			continue
		}
		if !ok || second.arrives < best.arrives {
			best, ok = second, true
		}
	}
	return best, ok
}

func (r Ride) setsDownAt(station *Station) bool {
	return slices.ContainsFunc(r.Trip.pattern.calls[r.From:r.To], func(c call) bool { return c.station == station && c.alight })
}

func (r Ride) picksUpAt(station *Station) bool {
	return slices.ContainsFunc(r.Trip.pattern.calls[r.From:r.To], func(c call) bool { return c.station == station && c.board })
}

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
