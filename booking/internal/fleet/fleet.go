// Package fleet gives trains the cars, places and prices that GTFS leaves out.
//
// A Fleet never changes once loaded. A place is named by its car's number and its label, and by nothing else outside memory.
package fleet

import (
	"fmt"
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

	formations []*Formation
	byNumber   sync.Map // train number to *Formation, so that a search matches no patterns
}

// Formation is the cars of one kind of train.
type Formation struct {
	// Classes go from the cheapest to the dearest, with standing last.
	Classes []*Class
	Cars    []Car

	numbers *regexp.Regexp // nil matches any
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

// Formation returns the first formation whose numbers match, or nil if the train is not on sale.
func (f *Fleet) Formation(number string) *Formation {
	if known, ok := f.byNumber.Load(number); ok {
		return known.(*Formation)
	}
	for _, formation := range f.formations {
		if formation.numbers == nil || formation.numbers.MatchString(number) {
			f.byNumber.Store(number, formation)
			return formation
		}
	}
	return nil
}

// Warnings names the timetable's trains that have no formation.
func (f *Fleet) Warnings(t *timetable.Timetable) []string {
	missing := slices.DeleteFunc(t.Numbers(), func(number string) bool { return f.Formation(number) != nil })
	if len(missing) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("no [[trains]] of the fleet file matches %s (%d in all), so they are not on sale; a last [[trains]] without numbers matches any",
		strings.Join(missing[:min(len(missing), 5)], ", "), len(missing))}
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

// Price is one passenger's price: from the feed's fare if it has one, which may be in another currency, or else by distance.
func (c *Class) Price(ride timetable.Ride) timetable.Money {
	if fare, ok := ride.Fare(); ok {
		fare.Amount = (fare.Amount*c.tariff.farePercent + 50) / 100
		return fare
	}
	kilometres := max((ride.Metres()+500)/1000, 1)
	return timetable.Money{Amount: max(kilometres*c.tariff.perKM, c.tariff.minimum), Currency: c.currency}
}
