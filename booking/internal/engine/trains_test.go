package engine

import (
	"errors"
	"maps"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
)

func laterT1(t *testing.T) Trains {
	later := maps.Clone(trains)
	later["T1"] = "A9 C11 E13"
	return Trains{feed(t, "new", later), cars(1, "AB")}
}

func TestPreviewListsWhatAReloadThenChanges(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		retimed, dropped := r.pay(r.buy("held", "T1 A E", "ann")), r.pay(r.buy("held", "T1 B D", "bob"))
		r.pay(r.buy("held", "T2 A E", "cat"))
		newer, before := laterT1(t), r.Position()
		foreseen := r.Preview(newer)
		if r.Position() != before || len(foreseen) != 2 || len(r.Displaced()) != 0 {
			t.Fatalf("the preview has %d tickets, or has changed something", len(foreseen))
		}
		r.SetTrains(newer)
		_ = r.AwaitReview(t.Context())
		for i, want := range []struct {
			number order.Number
			change order.Change
		}{{retimed.Number, order.Retimed}, {dropped.Number, order.StopDropped}} {
			for _, got := range []*order.Order{foreseen[i].Order, r.Displaced()[i].Order} {
				if got.Number != want.number || got.Tickets[0].Change != want.change {
					t.Errorf("order %s is %q, want %+v", got.Number, got.Tickets[0].Change, want)
				}
			}
		}
	})
}

func TestRequestsOnTheirWayDuringAReloadMeetTheNewTrains(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		r.pay(r.buy("held", "T1 A E", "ann"))
		ride, request := r.ride("T1 A E"), r.request("T1 A E", "bob")
		class := r.config.Fleet.For(ride.Run).Classes[0]
		r.SetTrains(laterT1(t))
		if left, _ := r.Remaining(ride, class); left != 1 {
			t.Errorf("a search finds %d places", left)
		}
		held := r.submit("held", request)
		_ = r.AwaitReview(t.Context())
		if departs := must(r.Order(held.Number)).Rides[0].From.Time; departs.Sub(ride.Departs()) != time.Hour {
			t.Errorf("the order leaves at %s", departs)
		}
		if changed, err := r.CancelRun(t.Context(), ride.Run, time.Now()); changed != 2 {
			t.Errorf("cancelling the run changed %d orders: %v", changed, err)
		}
	})
}

func TestNodeWithOlderTrainsDoesNotTakeOver(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		r.config.Advertise = "http://node.test"
		r.restart()
		follower, newer := must(Open(t.Context(), r.config)), laterT1(t)
		r.SetTrains(newer)
		_ = r.AwaitReview(t.Context())
		if err := follower.TakeOver(t.Context()); !errors.Is(err, ErrOutdated) || !follower.Position().Foreign {
			t.Fatalf("taking over gave %v", err)
		}
		follower.SetTrains(newer)
		if err := follower.TakeOver(t.Context()); err != nil || follower.Position().Foreign {
			t.Fatalf("with the new trains, taking over gave %v", err)
		}
	})
}
