package timetable

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// GTFS has no cities, and many feeds give each direction a stop of its own. So both are told from names and distances.
// Grouping changes only what a search covers: a ride keeps its own stations, and so its id.
const (
	maxTwinMetres = 1000
	maxCityMetres = 30_000
	cityPrefix    = "city:"
)

// commonWords begin the names of many places, so the name of a city goes on after them.
var commonWords = strings.Fields(`a aux bad central club de del den der des du east el estacion fort gare grand gross
	il klein l la lac lake las le les los mont monte mount neu new north nova novo of old pont port porto puerto
	riviere s saint sainte san sankt sant santa santo sao south st station stazione ste the upper lower villa west`)

// covered lists the stations that a search for s includes.
func (s *Station) covered() []*Station {
	if s.group == nil {
		return []*Station{s}
	}
	return s.group
}

func (s *Station) covers(other *Station) bool { return s == other || slices.Contains(s.group, other) }

// joinTwins makes one listed station of neighbours that have one name. Each of their ids finds the trains of all.
func (f *feed) joinTwins() {
	unlisted := map[*Station]bool{}
	for _, twins := range neighbours(f.stations, maxTwinMetres, func(s *Station) string { return Fold(s.Name) }) {
		listed := twins[0]
		for _, twin := range twins[1:] {
			unlisted[twin] = true
			listed.trains += twin.trains
			listed.spelling = append(listed.spelling, twin.spelling...)
			maps.Copy(twin.Names, listed.Names)
			maps.Copy(listed.Names, twin.Names)
		}
		for _, twin := range twins {
			twin.group, twin.Names = twins, listed.Names
		}
	}
	f.stations = slices.DeleteFunc(f.stations, func(s *Station) bool { return unlisted[s] })
}

// findCities adds a city for railway stations that are near each other, and whose names begin with the same place.
func (f *feed) findCities() {
	railway := slices.DeleteFunc(slices.Clone(f.stations), func(s *Station) bool {
		return !slices.ContainsFunc(s.calls, func(c patternCall) bool { return c.pattern.mode == Train })
	})
	for _, stations := range neighbours(railway, maxCityMetres, func(s *Station) string { return placeOf(s.Name) }) {
		city := &Station{ID: cityPrefix + stations[0].ID, City: true, Zone: stations[0].Zone}
		city.Name = sharedStart(stations, func(s *Station) string { return s.Name })
		city.spelling, city.Names = []string{Fold(city.Name)}, map[string]string{}
		for language := range stations[0].Names {
			if name := sharedStart(stations, func(s *Station) string { return s.Names[language] }); name != "" {
				city.Names[language], city.spelling = name, append(city.spelling, Fold(name))
			}
		}
		for _, station := range stations {
			city.group = append(city.group, station.covered()...)
			city.trains += station.trains
			// A saved search still finds the city when another of its stations has become the busiest.
			f.byStopID[cityPrefix+station.ID] = cmp.Or(f.byStopID[cityPrefix+station.ID], city)
		}
		f.cities = append(f.cities, city)
	}
	slices.SortFunc(f.cities, busiestFirst)
}

// neighbours returns the sets of two or more stations that have one key and lie close together, each busiest first.
func neighbours(stations []*Station, maxMetres int64, key func(*Station) string) (sets [][]*Station) {
	stations = slices.Clone(stations)
	slices.SortStableFunc(stations, func(a, b *Station) int { return cmp.Compare(a.latitude, b.latitude) })
	open := map[string][]int{} // By key, the sets that are not too far south to grow.
	for _, s := range stations {
		k := key(s)
		if k == "" {
			continue
		}
		open[k] = slices.DeleteFunc(open[k], func(set int) bool {
			return s.metresTo(position{sets[set][0].latitude, s.longitude}) > maxMetres
		})
		near := slices.IndexFunc(open[k], func(set int) bool { return s.metresTo(sets[set][0].position) <= maxMetres })
		if near < 0 {
			open[k], sets = append(open[k], len(sets)), append(sets, []*Station{s})
		} else {
			sets[open[k][near]] = append(sets[open[k][near]], s)
		}
	}
	sets = slices.DeleteFunc(sets, func(set []*Station) bool { return len(set) < 2 })
	for _, set := range sets {
		slices.SortFunc(set, busiestFirst)
	}
	return sets
}

// word is a folded word of a name, and the length of the name up to its end.
type word struct {
	text string
	end  int
}

// wordsOf splits a name. A Chinese character is a word of its own.
func wordsOf(name string) (words []word) {
	start := 0
	endWord := func(end int) {
		if text := Fold(name[start:end]); text != "" {
			words = append(words, word{text, end})
		}
		start = end
	}
	for i, r := range name {
		if !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) {
			endWord(i)
		} else if unicode.Is(unicode.Han, r) {
			endWord(i + len(string(r)))
		}
	}
	endWord(len(name))
	return words
}

// placeOf is the start of a name that may be a city: "paris", "saint etienne" or "北 京". It is empty if there is none.
func placeOf(name string) string {
	var place []string
	for i, w := range wordsOf(name) {
		place = append(place, w.text)
		firstCharacter := i == 0 && unicode.Is(unicode.Han, []rune(w.text)[0])
		if !firstCharacter && !slices.Contains(commonWords, w.text) {
			return strings.Join(place, " ")
		}
	}
	return ""
}

// sharedStart is the words that begin the name of every station, as the first station spells them.
func sharedStart(stations []*Station, name func(*Station) string) string {
	shared := wordsOf(name(stations[0]))
	for _, other := range stations[1:] {
		words, same := wordsOf(name(other)), 0
		for same < min(len(shared), len(words)) && shared[same].text == words[same].text {
			same++
		}
		shared = shared[:same]
	}
	for len(shared) > 0 && slices.Contains(commonWords, shared[len(shared)-1].text) {
		shared = shared[:len(shared)-1]
	}
	if len(shared) == 0 {
		return ""
	}
	return name(stations[0])[:shared[len(shared)-1].end]
}
