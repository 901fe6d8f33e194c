// Package fleet gives trains the cars, places and prices that GTFS leaves out.
//
// A Fleet never changes once loaded. Outside memory, a place is named only by its car's number and its label.
package fleet

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// Standing is the class that has places but no seats.
const Standing = "standing"

// Fleet is one loaded fleet file.
type Fleet struct {
	// Currency is that of prices by distance.
	Currency string
	// Classes lists the name of every class that some train has, sorted.
	Classes []string
	// Levels lists the berth levels of every class, sorted.
	Levels []string
	// Types are the passengers who do not pay the full fare, sorted by name.
	Types []*PassengerType
	// Digest is a SHA-256 of the text of the file and of its fare tables.
	Digest [32]byte

	formations []*Formation
	tables     []*fareTable
	builtin    bool
	byLabel    sync.Map // timetable.Label to *Formation, so that a search matches no patterns
}

// Formation is the cars of one kind of train.
type Formation struct {
	// Classes go from the cheapest to the dearest, with standing last.
	Classes []*Class
	Cars    []Car

	numbers *regexp.Regexp   // nil matches any
	modes   []timetable.Mode // nil matches any
	places  map[placeName]placeIndex
}

// Car is what a car map is drawn from. Each row has a place for every letter of Layout, on every one of Levels if any.
type Car struct {
	Number int      `json:"car"`
	Class  string   `json:"class"`
	Rows   int      `json:"rows"`
	Layout string   `json:"layout"`
	Levels []string `json:"levels,omitempty"`
}

// Class is one class of one formation.
type Class struct {
	Name   string
	Places int
	// Seats go by car, row, level and letter, so that neighbours are next to each other. Standing has none.
	Seats []Seat

	tariff   tariff
	fares    *fareTable // nil if its trains have none
	currency string
}

// Seat is a seat or a berth.
type Seat struct {
	Car, Row      int
	Letter, Level string
	Label         string // "12A", or "3A-lower" for a berth
	Side          int    // how many aisles lie before it in its row
}

type placeName struct {
	car   int
	label string
}

type placeIndex struct{ class, seat int }

// For returns the first formation that matches a run's number and mode, or nil if the run is not on sale.
func (f *Fleet) For(run timetable.Run) *Formation {
	return f.match(timetable.Label{Number: run.Number(), Mode: run.Mode()})
}

// Formation is For, for the train that has a number.
func (f *Fleet) Formation(number string) *Formation {
	return f.match(timetable.Label{Number: number, Mode: timetable.Train})
}

func (f *Fleet) match(label timetable.Label) *Formation {
	if known, ok := f.byLabel.Load(label); ok {
		return known.(*Formation)
	}
	for _, formation := range f.formations {
		numberFits := formation.numbers == nil || formation.numbers.MatchString(label.Number)
		if numberFits && (formation.modes == nil || slices.Contains(formation.modes, label.Mode)) {
			f.byLabel.Store(label, formation)
			return formation
		}
	}
	return nil
}

// Illustrative reports whether some prices are the built-in fleet's, which no railway has set.
func (f *Fleet) Illustrative(t *timetable.Timetable) bool { return f.builtin && !t.HasFares() }

// Warnings lists where the fleet does not suit a timetable.
func (f *Fleet) Warnings(t *timetable.Timetable) (warnings []string) {
	var unsold []string
	soldAsTrains := map[timetable.Mode][]string{}
	for _, label := range t.Labels() {
		if formation := f.match(label); formation == nil {
			unsold = append(unsold, label.Number)
		} else if label.Mode != timetable.Train && formation.modes == nil {
			soldAsTrains[label.Mode] = append(soldAsTrains[label.Mode], label.Number)
		}
	}
	if len(unsold) > 0 {
		warnings = append(warnings, fmt.Sprintf("no [[trains]] of the fleet file matches %s, so they are not on sale; "+
			"a last [[trains]] without numbers or modes matches any", someOf(unsold)))
	}
	for _, mode := range slices.Sorted(maps.Keys(soldAsTrains)) {
		warnings = append(warnings, fmt.Sprintf("%s go by %s, but get the seats of a train; "+
			"in a fleet file, start with a [[trains]] that has modes = [%[2]q]", someOf(soldAsTrains[mode]), mode))
	}
	for _, table := range f.tables {
		warnings = append(warnings, table.warnings(t)...)
	}
	if f.Illustrative(t) && !t.Builtin {
		warnings = append(warnings, "the feed lacks fares, so prices are illustrative, and in "+f.Currency+
			"; give --fleet a file with your own currency and prices")
	}
	return warnings
}

func someOf(numbers []string) string {
	return fmt.Sprintf("%s (%d in all)", strings.Join(numbers[:min(len(numbers), 5)], ", "), len(numbers))
}

// Class returns the class of that name, or nil.
func (f *Formation) Class(name string) *Class {
	for _, class := range f.Classes {
		if class.Name == name {
			return class
		}
	}
	return nil
}

// Find locates a seat as Classes[class].Seats[seat].
func (f *Formation) Find(car int, label string) (class, seat int, ok bool) {
	at, ok := f.places[placeName{car, label}]
	return at.class, at.seat, ok
}
