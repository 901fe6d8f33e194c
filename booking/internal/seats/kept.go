package seats

import (
	"math/bits"
	"slices"
	"strings"
)

// Place names a seat, on whichever legs.
type Place struct {
	Car   int
	Label string
}

// PlaceOf takes a label as someone typed it, such as 12a or 3A-Lower.
func PlaceOf(car int, typed string) Place {
	seat, level, isBerth := strings.Cut(strings.TrimSpace(typed), "-")
	if seat = strings.ToUpper(seat); isBerth {
		seat += "-" + strings.ToLower(level)
	}
	return Place{car, seat}
}

// locate returns nil for a place that the train lacks, and otherwise where the place's bit is.
func (t *Train) locate(place Place) (c *inventory, word int, bit uint64) {
	class, index, ok := t.formation.Find(place.Car, place.Label)
	if !ok {
		return nil, 0, 0
	}
	return &t.classes[class], index / wordBits, 1 << (index % wordBits)
}

// InClass returns those of some places that the train has in a class.
func (t *Train) InClass(class string, places []Place) []Place {
	return slices.DeleteFunc(slices.Clone(places), func(place Place) bool {
		c, _, _ := t.locate(place)
		return c == nil || c != t.class(class)
	})
}

// KeepPlaces is Keep for single seats. It passes over one that the train lacks.
func (t *Train) KeepPlaces(places []Place, kept bool) {
	for _, place := range places {
		c, word, bit := t.locate(place)
		if c == nil || kept == (c.open[word]&bit == 0) {
			continue
		}
		c.open[word] ^= bit
		change := 1
		if kept {
			change = -1
		}
		for leg, sold := range c.legsOf(word) {
			if sold&bit == 0 {
				c.free[leg] += change
			}
		}
	}
}

// Unsold reports whether the train has a place, on sale or kept, that nobody has on any leg of a ride.
func (t *Train) Unsold(place Place, from, to int) bool {
	c, word, bit := t.locate(place)
	return c != nil && !slices.ContainsFunc(c.legsOf(word)[from:to], func(sold uint64) bool { return sold&bit != 0 })
}

// OnSale lists the seats of a class that are on sale throughout a ride, from the front of the train.
func (t *Train) OnSale(class string, from, to int) (places []Place) {
	c := t.class(class)
	if c == nil {
		return nil
	}
	for word := range c.open {
		for free := c.freeIn(word, from, to); free != 0; free &= free - 1 {
			seat := &c.Seats[word*wordBits+bits.TrailingZeros64(free)]
			places = append(places, Place{seat.Car, seat.Label})
		}
	}
	return places
}

// ChooseKept is Choose among some kept places, for a party of one class. It seats as many as there is room for, from
// the first passenger on, and nobody changes seats.
func (t *Train) ChooseKept(kept []Place, from, to int, party []Want) [][]Seat {
	class := t.class(party[0].Class)
	if class == nil {
		return nil
	}
	among := *class
	among.open = make([]uint64, len(class.open))
	for _, place := range kept {
		if c, word, bit := t.locate(place); c == class {
			among.open[word] |= bit
		}
	}
	if party = party[:min(len(party), among.countFree(from, to))]; len(party) == 0 {
		return nil
	}
	return among.withoutChanges(from, to, party)
}
