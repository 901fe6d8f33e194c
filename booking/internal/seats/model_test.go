package seats

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stanchion/stanchion/booking/internal/fleet"
)

// model is the rules written naively, for one class: a flag for each seat and leg, and every choice tried.
type model struct {
	seats []fleet.Seat
	sold  [][]bool
	kept  map[int]bool
}

func (m *model) free(from, to int) (free []int) {
	for seat := range m.seats {
		if !m.kept[m.seats[seat].Car] && !slices.Contains(m.sold[seat][from:to], true) {
			free = append(free, seat)
		}
	}
	return free
}

func (m *model) slack(seat, from, to int) int {
	slack := 0
	for leg := from - 1; leg >= 0 && !m.sold[seat][leg]; leg-- {
		slack++
	}
	for leg := to; leg < len(m.sold[seat]) && !m.sold[seat][leg]; leg++ {
		slack++
	}
	return slack
}

// cost is the letters missed, how far apart the party sits, and the slack. Less is better, in that order.
func (m *model) cost(chosen []int, wants []Want, slack []int) (cost [3]int) {
	for i, seat := range chosen {
		if wants[i].Letter != "" && wants[i].Letter != m.seats[seat].Letter {
			cost[0]++
		}
		cost[2] += slack[seat]
	}
	first, last := slices.Min(chosen), slices.Max(chosen)
	switch a, b := &m.seats[first], &m.seats[last]; {
	case a.Car != b.Car:
		cost[1] = 4
	case a.Row != b.Row:
		cost[1] = 3
	case last-first >= len(chosen):
		cost[1] = 2
	case a.Side != b.Side:
		cost[1] = 1
	}
	return cost
}

func (m *model) leastCost(chosen, free []int, wants []Want, slack []int) [3]int {
	if len(chosen) == len(wants) {
		return m.cost(chosen, wants, slack)
	}
	least := [3]int{len(wants) + 1}
	for _, seat := range free {
		if !slices.Contains(chosen, seat) {
			if cost := m.leastCost(append(chosen, seat), free, wants, slack); slices.Compare(cost[:], least[:]) < 0 {
				least = cost
			}
		}
	}
	return least
}

// fewestSeats is the fewest seats in which one passenger can make a ride.
func (m *model) fewestSeats(from, to int) int {
	fewest := slices.Repeat([]int{to + 1}, to+1)
	fewest[from] = 0
	for start := from; start < to; start++ {
		for _, seat := range m.free(start, start+1) {
			for leg := start; leg < to && !m.sold[seat][leg]; leg++ {
				fewest[leg+1] = min(fewest[leg+1], fewest[start]+1)
			}
		}
	}
	return fewest[to]
}

func (m *model) mark(t *testing.T, s Seat, sold bool) int {
	seat := slices.IndexFunc(m.seats, func(f fleet.Seat) bool { return f.Car == s.Car && f.Label == s.Label })
	for leg := s.From; leg < s.To; leg++ {
		if m.sold[seat][leg] == sold || sold && m.kept[s.Car] {
			t.Fatalf("%v was not on sale on leg %d", s, leg)
		}
		m.sold[seat][leg] = sold
	}
	return seat
}

type trial struct {
	*model
	train  *Train
	random *rand.Rand
	legs   int
	live   []Seat
	seen   map[string]int
}

func TestAllocatorAgreesWithANaiveModel(t *testing.T) {
	seen := map[string]int{}
	for seed := range 24 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			cars, rows := 1+random.IntN(3), []int{1, 2, 3, 9}[seed%4]
			f := formation(t, fmt.Sprintf(`{ class = "second", count = %d, rows = %d, layout = %q }`,
				cars, rows, []string{"ABC DF", "AC DF", "A CF"}[random.IntN(3)]), 0)
			legs := cmp.Or([]int{129, 1, 64, 0, 5, 0, 12}[seed%7], 1+random.IntN(129))
			tr := trial{
				model: &model{seats: f.Classes[0].Seats, kept: map[int]bool{}}, train: New(f,
					legs), random: random, legs: legs, seen: seen,
			}
			for range tr.seats {
				tr.sold = append(tr.sold, make([]bool, legs))
			}
			for range 60 + 2*len(tr.seats) {
				tr.step(t, cars)
			}
			for len(tr.live) > 0 {
				tr.cancel(t)
			}
			for car := 1; car <= cars; car++ {
				tr.keep(t, car, false)
			}
			if got, fresh := tr.train.classes[0], New(f, legs).classes[0]; !slices.Equal(got.sold, fresh.sold) ||
				!slices.Equal(got.free, fresh.free) {
				t.Error("with everything cancelled, the train is not as new")
			}
		})
	}
	for _, outcome := range []string{"refused", "changed", "apart 0", "apart 1", "apart 2", "apart 3", "apart 4"} {
		if seen[outcome] == 0 && !t.Failed() {
			t.Errorf("no order was %s: %v", outcome, seen)
		}
	}
}

func (tr *trial) step(t *testing.T, cars int) {
	switch roll := tr.random.IntN(100); {
	case roll < 4:
		tr.keep(t, 1+tr.random.IntN(cars), roll == 0)
	case roll < 30 && len(tr.live) > 0:
		tr.cancel(t)
	default:
		tr.order(t)
	}
}

func (tr *trial) keep(t *testing.T, car int, kept bool) {
	if tr.kept[car] = kept; tr.train.Keep(car, kept) != nil {
		t.Fatalf("car %d cannot be kept", car)
	}
}

func (tr *trial) cancel(t *testing.T) {
	i := tr.random.IntN(len(tr.live))
	tr.mark(t, tr.live[i], false)
	tr.train.Release(tr.live[i])
	tr.live = slices.Delete(tr.live, i, i+1)
}

func (tr *trial) order(t *testing.T) {
	from := tr.random.IntN(tr.legs)
	to := from + 1 + tr.random.IntN(tr.legs-from)
	free, room := tr.free(from, to), len(tr.seats)
	for leg := from; leg < to; leg++ {
		room = min(room, len(tr.free(leg, leg+1)))
	}
	if whole, withChange := tr.train.Remaining("second", from, to); whole != len(free) || withChange != room {
		t.Fatalf("%d to %d has %d and %d left, want %d and %d", from, to, whole, withChange, len(free), room)
	}

	size := 1 + tr.random.IntN(3)
	if len(free) > 16 { // Trying every seating of three would take too long.
		size = min(size, 2)
	}
	wants := make([]Want, size)
	for i := range wants {
		wants[i] = Want{Class: "second", Letter: []string{"", "", "", "", "A", "F"}[tr.random.IntN(6)]}
	}
	allowChange := tr.random.IntN(2) == 0
	places, ok := tr.train.Choose(from, to, wants, allowChange)
	switch {
	case ok != (len(free) >= size || allowChange && room >= size):
		t.Fatalf("a party of %d with %d whole and %d changing places: served is %t", size, len(free), room, ok)
	case !ok:
		tr.seen["refused"]++
	case len(free) < size:
		tr.seen["changed"]++
		if want := tr.fewestSeats(from, to); size == 1 && len(places[0]) != want {
			t.Fatalf("%s, but %d seats would do", show(places), want)
		}
		tr.take(t, places, from, to)
	default:
		slack := make([]int, len(tr.seats))
		for _, seat := range free {
			slack[seat] = tr.slack(seat, from, to)
		}
		want := tr.leastCost(make([]int, 0, size), free, wants, slack)
		if got := tr.cost(tr.take(t, places, from, to), wants, slack); got != want {
			t.Fatalf("%v got %s at a cost of %v, want %v", wants, show(places), got, want)
		}
		tr.seen[fmt.Sprint("apart ", want[1])]++
	}
}

// take sells the places, each passenger's of which must cover the ride.
func (tr *trial) take(t *testing.T, places [][]Seat, from, to int) (chosen []int) {
	for _, seats := range places {
		reached := from
		for _, s := range seats {
			if err := tr.train.Take(s); err != nil || s.From != reached {
				t.Fatalf("%v after stop %d: %v", s, reached, err)
			}
			chosen, tr.live, reached = append(chosen, tr.mark(t, s, true)), append(tr.live, s), s.To
		}
		if reached != to {
			t.Fatalf("%v ends before stop %d", seats, to)
		}
	}
	return chosen
}
