package engine

import (
	"math"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
)

func (r *fixture) exchange(want string, old *order.Order, rides string) *order.Order {
	r.t.Helper()
	request := r.request(rides, string(old.Personal.Sealed))
	request.Order.Exchange, request.MaxFee = &order.Exchange{From: old.Number, Tickets: []int{0}}, math.MaxInt64
	return r.submit(want, request)
}

func withExchanges(t *testing.T, test func(*testing.T, *fixture)) {
	withEngine(t, "A", func(t *testing.T, r *fixture) {
		r.config.Terms.MaxExchanges = 1
		r.restart()
		test(t, r)
	})
}

func TestExchangedSeatGoesToTheWaitlist(t *testing.T) {
	withExchanges(t, func(_ *testing.T, r *fixture) {
		old := r.pay(r.buy("held", "T1 A E", "ann"))
		waiting := r.wait("T1 A B", "bob")
		r.expect("paid exchanged held", r.exchange("paid", old, "T2 A E"), old, waiting)
		r.expectFree("T1 A E", 0, 1, 1, 1)
		r.expectFree("T2 A E", 0)
	})
}

func TestUnpaidExchangeEndsWhenTheOldTrainLeaves(t *testing.T) {
	withExchanges(t, func(_ *testing.T, r *fixture) {
		old := r.pay(r.buy("held", "T1 A B", "ann"))
		r.stopFor(time.Until(r.ride("T1 A B").Departs()) - time.Minute)
		o := r.exchange("held", old, "T1 C E")
		r.exchange("exchange_pending", old, "T3 E F")
		time.Sleep(time.Minute)
		r.expect("expired paid", o, old)
		r.exchange("departed", old, "T1 C E")
	})
}

func TestCancellingTheOldRunEndsAnUnpaidExchange(t *testing.T) {
	withExchanges(t, func(t *testing.T, r *fixture) {
		old := r.pay(r.buy("held", "T2 A E", "ann"))
		o := r.exchange("held", old, "T1 A E")
		must(r.CancelRun(t.Context(), r.ride("T2 A E").Run, time.Now()))
		r.expect("cancelled refunded", o, old)
		r.expectFree("T1 A E", 1, 1, 1, 1)
		if must(r.Order(old.Number)).AwaitsExchange() {
			t.Error("the refunded ticket still waits for its exchange")
		}
	})
}
