package timetable

import (
	"cmp"
	"math"
	"time"
)

// stop is a row of stops.txt.
type stop struct {
	position
	located          bool
	line             int
	own              *Station // what the row says; trains use it only if the row has no parent
	root             *stop
	parent, fareZone string
}

type position struct{ latitude, longitude float64 }

// maxParents is the depth of GTFS's hierarchy: a boarding area is on a platform, which is in a station.
const maxParents = 2

func (f *feed) readStops() error {
	seen := ids{}
	var inOrder []*stop
	err := f.read(table{name: "stops.txt", columns: []string{"stop_id", "stop_name"}, each: func(r *row) {
		if !seen.isNew(r, "stop_id") {
			return
		}
		if s := f.readStop(r); r.err == nil {
			f.stops[s.own.ID], inOrder = s, append(inOrder, s)
		}
	}})
	if err != nil {
		return err
	}
	for _, s := range inOrder {
		if s.parent != "" && f.stops[s.parent] == nil {
			f.dropParent(s, "is not in stops.txt, or is skipped there")
		}
	}
	for _, s := range inOrder {
		if f.rootOf(s) == nil {
			f.dropParent(s, "does not lead to a station without a parent")
		}
	}
	for _, s := range inOrder {
		s.root = f.rootOf(s)
		if !s.located {
			s.position, s.located = s.root.position, s.root.located
		}
		f.byStopID[s.own.ID] = s.root.own
	}
	return nil
}

func (f *feed) readStop(r *row) *stop {
	id := r.text("stop_id")
	s := &stop{line: r.line, parent: r.text("parent_station"), fareZone: r.text("zone_id")}
	s.own = &Station{
		ID: id, Name: cmp.Or(r.text("stop_name"), id), Names: map[string]string{},
		Zone: f.zone(r, "stop_timezone"), digest: digest(id),
	}
	s.own.spelling = []string{Fold(s.own.Name)}
	if code := Fold(r.text("stop_code")); code != "" {
		s.own.spelling = append(s.own.spelling, code)
	}
	var hasLatitude, hasLongitude bool
	s.latitude, hasLatitude = r.decimal("stop_lat", -90, 90)
	s.longitude, hasLongitude = r.decimal("stop_lon", -180, 180)
	s.located = hasLatitude && hasLongitude
	return s
}

// rootOf follows a stop's parents to its station. It is nil if they go on for too long, as in a loop.
func (f *feed) rootOf(s *stop) *stop {
	for range maxParents + 1 {
		if s.parent == "" {
			return s
		}
		s = f.stops[s.parent]
	}
	return nil
}

func (f *feed) dropParent(s *stop, cause string) {
	fault := lineError("stops.txt", s.line, "parent_station %.60q %s", s.parent, cause)
	f.faults.add("stops.txt", fault, "the stop is its own station")
	s.parent = ""
}

// metresTo is the great-circle distance.
func (p position) metresTo(other position) int64 {
	const earthRadiusMetres, radians = 6_371_000, math.Pi / 180
	north := math.Sin((other.latitude - p.latitude) * radians / 2)
	east := math.Sin((other.longitude - p.longitude) * radians / 2)
	h := north*north + math.Cos(p.latitude*radians)*math.Cos(other.latitude*radians)*east*east
	return int64(math.Round(2 * earthRadiusMetres * math.Asin(math.Sqrt(min(h, 1)))))
}

// readTransfers keeps the rules that hold for all trains. Platforms are merged into stations, so of several rules the
// longest time holds, and a ban holds only if it names the stations themselves.
func (f *feed) readTransfers() error {
	const forbidden, lastType = 3, 5
	return f.read(table{name: "transfers.txt", need: dispensable, each: func(r *row) {
		kind := r.number("transfer_type", lastType)
		limitedTo := r.text("from_route_id") + r.text("to_route_id") + r.text("from_trip_id") + r.text("to_trip_id")
		if kind > forbidden || limitedTo != "" {
			return
		}
		from, to := lookUp(r, "from_stop_id", f.stops, "stops.txt"), lookUp(r, "to_stop_id", f.stops, "stops.txt")
		minimum := time.Duration(r.number("min_transfer_time", daySeconds)) * time.Second
		if r.err != nil || kind == forbidden && (from != from.root || to != to.root) {
			return
		}
		pair := [2]*Station{from.root.own, to.root.own}
		rule, listed := f.changes[pair]
		if !listed && pair[0] != pair[1] {
			pair[0].linked = append(pair[0].linked, pair[1])
		}
		f.changes[pair] = change{max(rule.minimum, minimum), rule.forbidden || kind == forbidden}
	}})
}
