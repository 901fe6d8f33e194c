package timetable

import (
	"cmp"
	"math"
	"time"
)

// stop is a row of stops.txt.
type stop struct {
	line                int
	own                 *Station // what the row says; trains use it only if the row has no parent
	root                *stop
	parent, fareZone    string
	latitude, longitude float64
	located             bool
}

// maxParents is the depth of GTFS's hierarchy: a boarding area is on a platform, which is in a station.
const maxParents = 2

func (f *feed) readStops() error {
	seen := ids{}
	var inOrder []*stop
	err := table{name: "stops.txt", columns: []string{"stop_id", "stop_name"}, each: func(r *row) {
		if !seen.isNew(r, "stop_id") {
			return
		}
		id := r.text("stop_id")
		s := &stop{line: r.line, parent: r.text("parent_station"), fareZone: r.text("zone_id")}
		s.own = &Station{ID: id, Name: cmp.Or(r.text("stop_name"), id), Zone: f.zone(r, "stop_timezone"), digest: digest(id)}
		s.own.spelling = []string{fold(s.own.Name)}
		if code := fold(r.text("stop_code")); code != "" {
			s.own.spelling = append(s.own.spelling, code)
		}
		var hasLatitude, hasLongitude bool
		s.latitude, hasLatitude = r.decimal("stop_lat", -90, 90)
		s.longitude, hasLongitude = r.decimal("stop_lon", -180, 180)
		s.located = hasLatitude && hasLongitude
		f.stops[id], inOrder = s, append(inOrder, s)
	}}.read(f.files)
	if err != nil {
		return err
	}
	for _, s := range inOrder {
		s.root = s
		for depth := 0; s.root.parent != ""; depth++ {
			if depth == maxParents {
				return lineError("stops.txt", s.line, "parent_station %.60q does not lead to a station without a parent", s.parent)
			}
			parent := f.stops[s.root.parent]
			if parent == nil {
				return lineError("stops.txt", s.root.line, "parent_station %.60q is not in stops.txt", s.root.parent)
			}
			s.root = parent
		}
		if !s.located {
			s.latitude, s.longitude, s.located = s.root.latitude, s.root.longitude, s.root.located
		}
		f.byStopID[s.own.ID] = s.root.own
	}
	return nil
}

// metresTo is the great-circle distance.
func (s *stop) metresTo(other *stop) int64 {
	const earthRadiusMetres, radians = 6_371_000, math.Pi / 180
	north := math.Sin((other.latitude - s.latitude) * radians / 2)
	east := math.Sin((other.longitude - s.longitude) * radians / 2)
	h := north*north + math.Cos(s.latitude*radians)*math.Cos(other.latitude*radians)*east*east
	return int64(math.Round(2 * earthRadiusMetres * math.Asin(math.Sqrt(min(h, 1)))))
}

func (f *feed) readTranslations() error {
	byName := map[string][]*stop{}
	for _, s := range f.stops {
		byName[s.own.Name] = append(byName[s.own.Name], s)
	}
	return table{name: "translations.txt", optional: true, each: func(r *row) {
		language, name := r.text("language"), r.text("translation")
		if r.text("table_name") != "stops" || r.text("field_name") != "stop_name" || name == "" {
			return
		}
		named, byID := byName[r.text("field_value")], f.stops[r.text("record_id")]
		if byID != nil {
			named = []*stop{byID}
		}
		for _, s := range named {
			if s.own.Names == nil {
				s.own.Names = map[string]string{}
			}
			if byID != nil || s.own.Names[language] == "" { // A translation by id outranks one by value.
				s.own.Names[language] = name
			}
			s.own.spelling = append(s.own.spelling, fold(name))
		}
	}}.read(f.files)
}

// readTransfers keeps the rules that hold for all trains. Platforms are merged into stations, so of several rules the
// longest time holds, and a ban holds only if it names the stations themselves.
func (f *feed) readTransfers() error {
	const forbidden, lastType = 3, 5
	return table{name: "transfers.txt", optional: true, each: func(r *row) {
		kind := r.number("transfer_type", lastType)
		if kind > forbidden || r.text("from_route_id")+r.text("to_route_id")+r.text("from_trip_id")+r.text("to_trip_id") != "" {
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
	}}.read(f.files)
}
