package seats

import (
	"math/bits"
	"slices"
)

// withChanges seats a party with the fewest changes in all. Every leg must have room for it. Going along the ride,
// whoever has to move takes the seat that stays free the longest, and no other choice gets anyone further.
func (c *inventory) withChanges(from, to int, party []Want) [][]Seat {
	places := make([][]Seat, len(party))
	sitting := slices.Repeat([]int{-1}, len(party))
	reached := slices.Repeat([]int{from}, len(party))
	for stop := from; stop < to; stop = slices.Min(reached) {
		i := slices.Index(reached, stop)
		near := sitting[i]
		if near < 0 && i > 0 {
			near = sitting[i-1]
		}
		sitting[i], reached[i] = c.furthest(stop, to, sitting, near, &party[i])
		places[i] = append(places[i], c.seat(sitting[i], stop, reached[i]))
	}
	return places
}

// furthest finds the seat, apart from those in use, that is free from a stop for the longest, and the stop that it
// reaches. Among equals it meets the most wishes, and then is closest to the seat near.
func (c *inventory) furthest(from, to int, inUse []int, near int, want *Want) (seat, reach int) {
	seat, reach = -1, from
	distance := func(seat int) int { return max(seat-near, near-seat) }
	for word := range c.open {
		free := c.freeIn(word, from, from+1)
		for _, used := range inUse {
			if used >= 0 && used/wordBits == word {
				free &^= 1 << (used % wordBits)
			}
		}
		legs, stop := c.legsOf(word), from
		for ; stop < to && free&^legs[stop] != 0; stop++ {
			free &^= legs[stop]
		}
		for ; free != 0 && stop >= reach; free &= free - 1 {
			next := word*wordBits + bits.TrailingZeros64(free)
			if stop == reach {
				gain := want.met(&c.Seats[next]) - want.met(&c.Seats[seat])
				if gain < 0 || gain == 0 && distance(next) >= distance(seat) {
					continue
				}
			}
			seat, reach = next, stop
		}
	}
	return seat, reach
}
