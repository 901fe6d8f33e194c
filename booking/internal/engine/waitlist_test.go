package engine

import (
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
)

// ranked asks for one passenger's choices, the best first, or else for the waitlist.
func (r *fixture) ranked(passenger string, choices ...string) Request {
	request := r.request(choices[0], passenger)
	for i, rides := range choices[1:] {
		other := r.request(rides, passenger)
		choice := order.Choice{Rank: i + 1, Rides: other.Order.Rides, Tickets: other.Order.Tickets}
		request.Order.Alternatives = append(request.Order.Alternatives, choice)
		request.Rides = append(request.Rides, other.Rides...)
	}
	request.Waitlist = true
	return request
}

func TestWaitlistTakesAlternativesInTurn(t *testing.T) {
	withEngine(t, "A", func(t *testing.T, r *fixture) {
		direct, feeder := r.buy("held", "T2 A E", "ann"), r.buy("held", "T1 A E", "bob")
		earlier := r.submit("waitlisted", r.ranked("cat", "T2 A E", "T1 A E,T3 E F"))
		later := r.wait("T1 A B", "dan")
		r.restart()
		r.cancel(feeder)
		r.expect("held waitlisted", earlier, later)
		r.expectFree("T3 E F", 0)
		r.cancel(direct)
		r.expectFree("T2 A E", 1)
		r.restart()
		r.checkSeats("T1 A E", 1)
		r.checkSeats("T3 E F", 1)
		if listed := r.TicketsOfRun(r.ride("T2 A E").Run); len(listed) != 1 {
			t.Errorf("the first choice's run lists %d tickets, want only the cancelled one", len(listed))
		}
	})
}

func TestWaitlistedOrderOutlivesItsFirstChoices(t *testing.T) {
	withEngine(t, "A", func(t *testing.T, r *fixture) {
		r.pay(r.buy("held", "T1 A E", "ann"))
		r.pay(r.buy("held", "T2 A E", "bob"))
		last := r.pay(r.buy("held", "T3 E F", "cat"))
		o := r.submit("waitlisted", r.ranked("dan", "T2 A E", "T1 A E", "T3 E F"))
		leaving := r.submit("waitlisted", r.ranked("eve", "T2 A E", "T3 E F"))
		r.cancel(leaving)
		must(r.CancelRun(t.Context(), r.ride("T2 A E").Run, time.Now()))
		r.expect("waitlisted cancelled", o, leaving)
		r.stopFor(time.Until(r.ride("T1 A E").Departs()))
		r.expect("waitlisted", o)
		must(r.Revoke(t.Context(), last.Number, []int{0}))
		if got := must(r.Order(o.Number)); got.State != order.Held || got.Rank != 2 || got.Disrupted() {
			t.Errorf("got %+v, want a plain hold of the last choice", got)
		}
	})
}

func TestTicketOfAChoiceThatHasGoneIsRefused(t *testing.T) {
	withEngine(t, "A", func(t *testing.T, r *fixture) {
		r.buy("held", "T1 A E", "ann")
		direct := r.buy("held", "T2 A E", "bob")
		o := r.submit("waitlisted", r.ranked("cat", "T1 A E,T3 E F", "T2 A E"))
		r.cancel(direct)
		refund := outcome(r.Refund(t.Context(), o.Number, []int{1}, 0))
		revoke := outcome(r.Revoke(t.Context(), o.Number, []int{1}))
		if refund != "wrong_state" || revoke != "held" {
			t.Errorf("a refund gives %s, and revoking %s", refund, revoke)
		}
	})
}

func TestConflictIsNotHiddenByAnAlternative(t *testing.T) {
	withEngine(t, "AB", func(_ *testing.T, r *fixture) {
		r.buy("held", "T1 A E", "ann")
		r.submit("passenger_conflict", r.ranked("ann", "T2 A E", "T3 E F"))
	})
}
