package timetable

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Station is a GTFS stop, the parent station of several, or a city.
type Station struct {
	ID   string         `json:"id"`
	Name string         `json:"name"`
	Zone *time.Location `json:"-"`
	// Names holds the feed's translations of Name, by language tag.
	Names map[string]string `json:"names,omitempty"`
	// City marks what stands for several stations in a search. No train calls at it.
	City bool `json:"city,omitempty"`

	position
	group    []*Station // a city's stations, or a station and its twins; nil for any other
	digest   string
	spelling []string // folded names and codes
	calls    []patternCall
	linked   []*Station // others that transfers.txt lets passengers walk to
	trains   int
}

// patternCall is a pattern's call at a station. A station keeps them in order of pattern, then of stop.
type patternCall struct {
	pattern *pattern
	index   int32 // the pattern's, kept here so that a search need not follow the pointer
	stop    int32
}

// Station finds a station by its stop_id, or by that of one of its platforms. It also finds a city.
func (t *Timetable) Station(id string) (*Station, bool) {
	station, ok := t.byStopID[id]
	return station, ok
}

// Stations lists every station, and no city. The caller must not change it.
func (t *Timetable) Stations() []*Station { return t.stations }

// Spellings lists the Fold of all that the station may be called: its id, its twins' ids, and its names and codes.
func (s *Station) Spellings() []string {
	spellings := []string{Fold(s.ID)}
	for _, twin := range s.group {
		spellings = append(spellings, Fold(twin.ID))
	}
	return append(spellings, s.spelling...)
}

// FindStations returns up to limit stations whose name, translation or code holds every word of the query, whatever the
// case, accents and punctuation. Whole names come first, then beginnings of names, then of words; cities and then
// busier stations lead among equals. An empty query matches all stations, and no city.
func (t *Timetable) FindStations(query string, limit int) []*Station {
	folded := Fold(query)
	if folded == "" && strings.TrimSpace(query) != "" {
		return []*Station{}
	}
	words := strings.Fields(folded)
	var ranked [noMatch + 1][]*Station
	candidates := t.stations
	if folded != "" {
		candidates = slices.Concat(t.cities, t.stations)
	}
	for _, station := range candidates {
		rank := noMatch
		for _, spelling := range station.spelling {
			rank = min(rank, matchRank(spelling, folded, words))
		}
		if rank != noMatch && len(ranked[rank]) < limit {
			ranked[rank] = append(ranked[rank], station)
		}
	}
	found := []*Station{}
	for _, stations := range ranked {
		found = append(found, stations[:min(len(stations), limit-len(found))]...)
	}
	return found
}

const (
	wholeName = iota
	startOfName
	startOfWord
	anywhere
	noMatch
)

func matchRank(spelling, query string, words []string) int {
	for _, word := range words {
		if !strings.Contains(spelling, word) {
			return noMatch
		}
	}
	switch {
	case spelling == query:
		return wholeName
	case strings.HasPrefix(spelling, query):
		return startOfName
	case strings.Contains(spelling, " "+words[0]):
		return startOfWord
	}
	return anywhere
}

// plainLetters covers the letters that Unicode does not decompose, and apostrophes, which people leave out.
var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "æ", "ae", "œ", "oe", "'", "", "’", "")

// Fold drops the case, accents and punctuation of a station's name.
func Fold(text string) string {
	text = plainLetters.Replace(cases.Fold().String(norm.NFKD.String(text)))
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case unicode.IsLetter(r), unicode.IsNumber(r), unicode.IsMark(r):
			return r
		}
		return ' '
	}, text)
	return strings.Join(strings.Fields(text), " ")
}
