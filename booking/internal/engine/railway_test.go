package engine

import (
	"errors"
	"maps"
	"testing"
)

func TestKeptCarsAreNotSoldUntilReleased(t *testing.T) {
	withEngine(t, "A", func(t *testing.T, r *fixture) {
		r.config.Fleet = cars(2, "A")
		r.restart()
		run := r.ride("T1 A E").Run
		if err := r.KeepCars(t.Context(), run, []int{3}, true); !errors.Is(err, UnknownCarError(3)) {
			t.Fatalf("keeping a car that is not there gave %v", err)
		}
		if err := r.KeepCars(t.Context(), run, []int{1}, true); err != nil {
			t.Fatal(err)
		}
		r.restart()
		if car := r.buy("held", "T1 A E", "ann").Tickets[0].Seats[0].Car; car != 2 {
			t.Fatalf("sold a seat in car %d", car)
		}
		waiting := r.wait("T1 A E", "bob")
		if err := r.KeepCars(t.Context(), run, []int{1}, false); err != nil {
			t.Fatal(err)
		}
		r.expect("held", waiting)
	})
}

func TestCancelledRunRefundsEveryoneInFullOnce(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		paid, held, waiting := r.pay(r.buy("held", "T1 A E,T3 E F", "ann")), r.buy("held", "T1 A E", "bob"), r.wait("T1 A E", "cat")
		other := r.pay(r.buy("held", "T3 E F", "dan"))
		for _, want := range []int{3, 0} {
			if changed := must(r.CancelRun(t.Context(), r.ride("T1 A E").Run)); changed != want {
				t.Fatalf("%d orders changed, want %d", changed, want)
			}
			r.restart()
			r.expect("refunded cancelled cancelled paid", paid, held, waiting, other)
			if owing := r.Owing(10); len(owing) != 1 || owing[0].RefundedAmount() != paid.Total() {
				t.Fatalf("owing %+v", owing)
			}
		}
		r.buy("not_on_sale", "T1 A E", "eve")
	})
}

func TestNewerTimetableOrFleetNeverResellsASeat(t *testing.T) {
	for name, change := range map[string]struct{ stops, layout, cause string }{
		"new trip ids and an added stop": {"F7 A8 B9 C10 D11 E12", "A", ""},
		"new times":                      {"A8 B9 C10 D12 E13", "A", "the run has new times"},
		"a stop gone":                    {"A8 B9 C10 E12", "A", "the run no longer calls at both stations"},
		"the run gone":                   {"", "A", "the timetable no longer has this run"},
		"the seat gone":                  {trains["T1"], "F", "the train no longer has this place"},
	} {
		t.Run(name, func(t *testing.T) {
			withEngine(t, "A", func(t *testing.T, r *fixture) {
				sold := r.pay(r.buy("held", "T1 B D", "ann"))
				original, newer := r.config, maps.Clone(trains)
				if newer["T1"] = change.stops; change.stops == "" {
					delete(newer, "T1")
				}
				r.config.Timetable, r.config.Fleet = feed(t, "new", newer), cars(1, change.layout)
				r.restart()
				if now := must(r.Order(sold.Number)); now.Tickets[0].Seats[0] != sold.Tickets[0].Seats[0] || !now.Occupies(0) {
					t.Fatalf("the ticket became %+v", now.Tickets[0])
				}
				cause := ""
				for _, displaced := range r.Displaced() {
					cause += displaced.Cause
				}
				if cause != change.cause {
					t.Errorf("reported %q, want %q", cause, change.cause)
				}
				if change.stops != "" && change.layout == "A" {
					r.buy("sold_out", "T1 C E", "bob")
					r.cancel(r.buy("held", "T1 A B", "bob"))
				}
				if must(r.Revoke(t.Context(), sold.Number)).RefundedAmount() != sold.Total() || len(r.Displaced()) > 0 {
					t.Error("revoking the order did not settle it")
				}
				r.config = original
				r.restart()
				r.expectFree("T1 A E", 1, 1, 1, 1)
			})
		})
	}
}
