package seats

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/booking/internal/fleet"
)

func formation(t testing.TB, cars string, standing int) *fleet.Formation {
	t.Helper()
	f, err := fleet.Read(strings.NewReader(fmt.Sprintf(`currency = "CNY"
		classes.second = { per_km = 1 }
		classes.first = { per_km = 2 }
		classes.sleeper = { per_km = 3, levels = ["lower", "upper"] }
		trains = [{ cars = [%s], standing = %d }]`, cars, standing)))
	if err != nil {
		t.Fatal(err)
	}
	return f.Formation("1")
}

// smallTrain has four legs; cars 1 and 2 are second class, 3 is first and 4 a sleeper.
func smallTrain(t testing.TB) *Train {
	return New(formation(t, `{ class = "second", count = 2, rows = 2, layout = "ABC DF" },
		{ class = "first", rows = 1, layout = "A F" }, { class = "sleeper", rows = 2, layout = "AB" }`, 2), 4)
}

func show(places [][]Seat) string {
	var passengers []string
	for _, seats := range places {
		var parts []string
		for _, s := range seats {
			parts = append(parts, fmt.Sprintf("%d/%s", s.Car, s.Label))
		}
		passengers = append(passengers, strings.Join(parts, ">"))
	}
	return strings.Join(passengers, " ")
}

// leaveOnly sells all of second class but for entries such as "1/2A", or "1/2A:1-3" for a seat free between two stops.
func leaveOnly(t *testing.T, train *Train, free string) {
	t.Helper()
	for _, s := range train.class("second").Seats {
		if err := train.Take(Seat{"second", s.Car, s.Label, 0, 4}); err != nil {
			t.Fatal(err)
		}
	}
	for entry := range strings.FieldsSeq(free) {
		s := Seat{Class: "second"}
		if _, err := fmt.Sscanf(strings.Replace(entry+":0-4", ":", " ", 1), "%d/%s %d-%d",
			&s.Car, &s.Label, &s.From, &s.To); err != nil {
			t.Fatal(err)
		}
		train.Release(s)
	}
}

func TestPartiesAreSeated(t *testing.T) {
	for name, c := range map[string]struct{ free, letters, want string }{
		"side by side in a later car":      {"1/1A 1/1C 1/1D 2/2D 2/2F", "..", "2/2D 2/2F"},
		"across the aisle":                 {"1/1A 1/1F 1/2A 2/1C 2/1D", "..", "2/1C 2/1D"},
		"in one row":                       {"1/1F 1/2A 2/1A 2/1F", "..", "2/1A 2/1F"},
		"in one car":                       {"1/2F 2/1A 2/2C", "..", "2/1A 2/2C"},
		"across cars":                      {"1/2F 2/1A", "..", "1/2F 2/1A"},
		"all or none":                      {"1/2F 2/1A:2-4", "..", ""},
		"the tightest fit":                 {"1/1A 1/1B:0-3 2/2F:1-3", ".", "2/2F"},
		"the tightest pair":                {"1/1A 1/1B 1/2A:1-4 1/2B 2/1A:1-3", "..", "1/2A 1/2B"},
		"a letter before a tighter fit":    {"1/1A:1-3 2/1F", "F", "2/1F"},
		"letters side by side":             {"1/1A 1/1B 1/1F 1/2D 1/2F", "F.", "1/2F 1/2D"},
		"letters before sitting together":  {"1/1A 1/1B 1/2A", "AA", "1/1A 1/2A"},
		"a letter that is gone":            {"1/1A 1/1B", "FA", "1/1B 1/1A"},
		"a change of seat":                 {"1/1A:0-2 2/2F:2-4 1/1B:2-3", ".", "1/1A>1/1B"},
		"only those who must change do so": {"1/1A:0-2 1/1B:2-4 2/2F", "..", "2/2F 1/1A>1/1B"},
	} {
		train := smallTrain(t)
		leaveOnly(t, train, c.free)
		var wants []Want
		for letter := range strings.SplitSeq(c.letters, "") {
			wants = append(wants, Want{Class: "second", Letter: strings.Trim(letter, ".")})
		}
		if got, _ := train.Choose(1, 3, wants, true); show(got) != c.want {
			t.Errorf("%s: got %q, want %q", name, show(got), c.want)
		}
		if _, ok := train.Choose(1, 3, wants, false); ok && strings.Contains(c.want, ">") {
			t.Errorf("%s: seats were changed unasked", name)
		}
	}
}

func TestOneOrderMixesClasses(t *testing.T) {
	wants := []Want{
		{Class: "second"}, {Class: "sleeper", Level: "upper"}, {Class: fleet.Standing},
		{Class: "second"}, {Class: "first", Letter: "F"},
	}
	if got, _ := smallTrain(t).Choose(0, 4, wants, false); show(got) != "1/1A 4/1A-upper 0/ 1/1B 3/1F" {
		t.Errorf("got %s", show(got))
	}
	if _, ok := smallTrain(t).Choose(0, 4, append(wants, Want{Class: "business"}), true); ok {
		t.Error("a class that the train lacks was sold")
	}
}

func TestPlacesSoldUnderAnotherFleetAreReportedAndNotResold(t *testing.T) {
	train := smallTrain(t)
	first, twice, standing := Seat{"first", 3, "1A", 0, 3}, Seat{"first", 3, "1A", 2,
		4}, Seat{fleet.Standing, 0, "", 0, 4}
	for i, c := range []struct {
		seat Seat
		want error
	}{
		{first, nil}, {twice, ErrOversold}, {Seat{"second", 3, "1F", 0, 4}, ErrOtherClass},
		{Seat{"second", 9, "1A", 0, 4}, ErrNoSuchSeat},
		{standing, nil}, {standing, nil}, {standing, ErrOversold},
	} {
		if err := train.Take(c.seat); !errors.Is(err, c.want) {
			t.Errorf("sale %d: got %v, want %v", i, err, c.want)
		}
	}
	train.Release(first)
	train.Release(standing)
	if got := slices.Concat(train.Free("first"), train.Free(fleet.Standing)); !slices.Equal(got,
		[]int{1, 1, 0, 0, 0, 0, 0, 0}) {
		t.Errorf("free places are %v", got)
	}
}

func TestKeptCarIsOffSaleAndItsSalesStand(t *testing.T) {
	train, sold := smallTrain(t), Seat{"second", 1, "1A", 0, 2}
	if err := errors.Join(train.Take(sold), train.Keep(1, true)); err != nil {
		t.Fatal(err)
	}
	if got, _ := train.Choose(2, 4, []Want{{Class: "second"}}, false); show(got) != "2/1A" ||
		train.Free("second")[3] != 10 {
		t.Errorf("got %s, with %v free", show(got), train.Free("second"))
	}
	if err := train.Keep(1, false); err != nil || !slices.Equal(train.Free("second"), []int{19, 19, 20, 20}) {
		t.Errorf("released, %v are free: %v", train.Free("second"), err)
	}
	if err := train.Keep(5, true); !errors.Is(err, ErrNoSuchCar) {
		t.Errorf("keeping car 5 gives %v", err)
	}
}

// BenchmarkSellOut sells trains of 20 stops to buyers of random rides, and reports the time for one order.
func BenchmarkSellOut(b *testing.B) {
	for _, c := range []struct{ cars, party int }{{10, 1}, {10, 3}, {100, 1}, {100, 3}} {
		b.Run(fmt.Sprintf("%d seats, party of %d", c.cars*100, c.party), func(b *testing.B) {
			f := formation(b, fmt.Sprintf(`{ class = "second", count = %d, rows = 20, layout = "ABC DF" }`, c.cars), 0)
			train, wants := New(f, 19), slices.Repeat([]Want{{Class: "second"}}, c.party)
			for i := 0; b.Loop(); i++ {
				from := i * 7 % 19
				places, ok := train.Choose(from, from+1+i/19%(19-from), wants, false)
				if !ok {
					train = New(f, 19)
				}
				for _, seats := range places {
					_ = train.Take(seats[0])
				}
			}
		})
	}
}
