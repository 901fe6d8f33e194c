package engine

import (
	"errors"
	"testing"
	"time"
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
		paid, held, waiting := r.pay(r.buy("held", "T1 A E,T3 E F", "ann")), r.buy("held",
			"T1 A E", "bob"), r.wait("T1 A E", "cat")
		other := r.pay(r.buy("held", "T3 E F", "dan"))
		for _, want := range []int{3, 0} {
			if changed := must(r.CancelRun(t.Context(), r.ride("T1 A E").Run, time.Now())); changed != want {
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
