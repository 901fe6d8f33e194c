package timetable

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// build turns the schedules into trips, and indexes them for searches and keys.
func (f *feed) build() error {
	if len(f.inOrder) > maxTrips {
		return fmt.Errorf("trips.txt has more than %d trips; cut the feed down to the trains that you sell", maxTrips)
	}
	patterns := map[string]*pattern{}
	var unsold []*schedule
	for _, s := range f.inOrder {
		if s.skipped {
			continue
		}
		if err := s.order(); err != nil {
			f.faults.add("stop_times.txt", err, tripSkipped(s.id))
			continue
		}
		if len(s.rows) < 2 || s.onDemand {
			unsold = append(unsold, s)
			continue
		}
		key := s.patternKey()
		if patterns[key] == nil {
			patterns[key] = f.addPattern(s, len(patterns))
		}
		f.addTrips(s, patterns[key])
	}
	if len(f.trips) == 0 {
		return errors.New("stop_times.txt has no usable trip with two timed stops, so there is nothing to sell")
	}
	if len(unsold) > 0 {
		const warning = "trips.txt line %d: trip %.60q is not sold, " +
			"as it runs on demand or has fewer than two stops (%d such in all)"
		f.warnings = append(f.warnings, fmt.Sprintf(warning, unsold[0].line, unsold[0].id, len(unsold)))
	}
	for _, trips := range f.bySlug {
		nameTrips(trips)
	}
	slices.SortFunc(f.trips, earliestFirst)
	for _, p := range patterns {
		p.sampleTrips()
	}
	f.joinTwins()
	slices.SortFunc(f.stations, busiestFirst)
	f.findCities()
	return nil
}

func earliestFirst(a, b *Trip) int {
	if first, second := a.times[0].departs+a.shift, b.times[0].departs+b.shift; first != second {
		return cmp.Compare(first, second)
	}
	return strings.Compare(a.suffix, b.suffix)
}

func busiestFirst(a, b *Station) int {
	return cmp.Or(cmp.Compare(b.trains, a.trains), strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
}

// sampleTrips spreads at most maxSampled trips of each service evenly over the day.
func (p *pattern) sampleTrips() {
	if len(p.trips) <= maxSampled {
		p.sampled = p.trips
		return
	}
	slices.SortFunc(p.trips, earliestFirst)
	total, passed := map[*service]int{}, map[*service]int{}
	for _, trip := range p.trips {
		total[trip.service]++
	}
	for _, trip := range p.trips {
		step := (total[trip.service] + maxSampled - 1) / maxSampled
		if passed[trip.service]%step == 0 {
			p.sampled = append(p.sampled, trip)
		}
		passed[trip.service]++
	}
}

// patternKey is equal for schedules that differ only in times and dates. No cell holds a line break.
func (s *schedule) patternKey() string {
	key := []byte(s.route.id)
	for _, at := range s.rows {
		key = append(append(key, '\n'), at.stop.own.ID...)
		key = strconv.AppendBool(strconv.AppendBool(key, at.board), at.alight)
	}
	return string(key)
}

func (f *feed) addPattern(s *schedule, index int) *pattern {
	p := &pattern{mode: s.route.mode, fares: s.route.fares, calls: make([]call, len(s.rows))}
	visits := map[*Station]int{}
	for i, at := range s.rows {
		station := at.stop.root.own
		p.calls[i] = call{
			station: station, fareZone: cmp.Or(at.stop.fareZone, at.stop.root.fareZone), visit: visits[station],
			board: at.board && i < len(s.rows)-1, alight: at.alight && i > 0,
		}
		if i > 0 {
			p.calls[i].metres = p.calls[i-1].metres + s.rows[i-1].stop.metresTo(at.stop.position)
		}
		visits[station]++
		if len(station.calls) == 0 {
			station.position = at.stop.position
			f.stations = append(f.stations, station)
		}
		station.calls = append(station.calls, patternCall{p, int32(index), int32(i)})
	}
	return p
}

func (f *feed) addTrips(s *schedule, p *pattern) {
	times, number := s.times(p.calls), slug(s.number)
	add := func(name string, shift int32) {
		trip := &Trip{number: s.number, pattern: p, service: s.service, times: times, shift: shift}
		trip.timetable, f.reach = f.Timetable, max(f.reach, times[len(times)-1].arrives+shift)
		trip.slug, trip.tripID = number, digest(name)
		p.trips, f.trips = append(p.trips, trip), append(f.trips, trip)
		f.bySlug[number] = append(f.bySlug[number], trip)
	}
	if len(s.starts) == 0 {
		add(s.id, 0)
	}
	slices.Sort(s.starts)
	for _, start := range slices.Compact(s.starts) {
		add(fmt.Sprint(s.id, "\n", start), start-times[0].departs)
	}
	for _, c := range p.calls {
		c.station.trains += max(len(s.starts), 1)
	}
}
