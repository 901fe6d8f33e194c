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
	var skipped []*schedule
	for _, s := range f.inOrder {
		if err := s.order(); err != nil {
			return err
		}
		if len(s.rows) < 2 || s.onDemand {
			skipped = append(skipped, s)
			continue
		}
		key := s.patternKey()
		if patterns[key] == nil {
			patterns[key] = f.addPattern(s, len(patterns))
		}
		f.addTrips(s, patterns[key])
	}
	if len(f.trips) == 0 {
		return errors.New("stop_times.txt has no trip with two timed stops, so there is nothing to sell")
	}
	if len(skipped) > 0 {
		f.warnings = append(f.warnings, fmt.Sprintf("trips.txt line %d: trip %.60q is not sold, as it runs on demand or has fewer than two stops (%d such in all)",
			skipped[0].line, skipped[0].id, len(skipped)))
	}
	for _, trips := range f.bySlug {
		nameTrips(trips)
	}
	slices.SortFunc(f.trips, func(a, b *Trip) int {
		return cmp.Or(cmp.Compare(a.times[0].departs+a.shift, b.times[0].departs+b.shift), strings.Compare(a.suffix, b.suffix))
	})
	slices.SortFunc(f.stations, func(a, b *Station) int {
		return cmp.Or(cmp.Compare(b.trains, a.trains), strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
	})
	return nil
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
	p := &pattern{fares: s.route.fares, calls: make([]call, len(s.rows))}
	visits := map[*Station]int{}
	for i, at := range s.rows {
		station := at.stop.root.own
		p.calls[i] = call{
			station: station, fareZone: cmp.Or(at.stop.fareZone, at.stop.root.fareZone), visit: visits[station],
			board: at.board && i < len(s.rows)-1, alight: at.alight && i > 0,
		}
		if i > 0 {
			p.calls[i].metres = p.calls[i-1].metres + s.rows[i-1].stop.metresTo(at.stop)
		}
		visits[station]++
		if len(station.calls) == 0 {
			f.stations = append(f.stations, station)
		}
		station.calls = append(station.calls, patternCall{p, int32(index), int32(i)})
	}
	return p
}

func (f *feed) addTrips(s *schedule, p *pattern) {
	times, number := s.times(p.calls), slug(s.number)
	add := func(name string, shift int32) {
		trip := &Trip{number: s.number, pattern: p, service: s.service, zone: f.Zone, times: times, shift: shift}
		trip.slug, trip.tripID = number, digest(name)
		p.trips, f.trips, f.bySlug[number] = append(p.trips, trip), append(f.trips, trip), append(f.bySlug[number], trip)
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
