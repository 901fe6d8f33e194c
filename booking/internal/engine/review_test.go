package engine

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
)

// changeT1 restarts with other stops for T1, or without it.
func (r *fixture) changeT1(stops string) {
	newer := maps.Clone(trains)
	if newer["T1"] = stops; stops == "" {
		delete(newer, "T1")
	}
	r.config.Timetable = feed(r.t, "new", newer)
	r.restart()
}

// expectTickets checks the change and the usable seats of every ticket of some orders.
func (r *fixture) expectTickets(want string, orders ...*order.Order) {
	r.t.Helper()
	var got []string
	for _, o := range orders {
		for _, ticket := range must(r.Order(o.Number)).Tickets {
			text := string(ticket.Change)
			for _, seat := range ticket.UsableSeats() {
				text += fmt.Sprintf(" %d/%s", seat.Car, seat.Label)
			}
			got = append(got, strings.TrimSpace(text))
		}
	}
	if strings.Join(got, ", ") != want {
		r.t.Fatalf("the tickets are %q, want %s", got, want)
	}
}

// expectNotices checks the kinds of notice since the last call.
func (r *fixture) expectNotices(want ...order.NoticeKind) {
	r.t.Helper()
	var got []order.NoticeKind
	for _, notice := range r.Notices(100) {
		got = append(got, notice.Kind)
	}
	if err := r.Notified(r.t.Context(), r.Position().Seq); err != nil || !slices.Equal(got, want) {
		r.t.Fatalf("the notices are %v, want %v; %v", got, want, err)
	}
}

func TestNewerTimetableOrFleetIsToldOnceAndNeverResellsASeat(t *testing.T) {
	changed, unusable := []order.NoticeKind{order.TrainChange}, []order.NoticeKind{order.TicketUnusable}
	for name, c := range map[string]struct {
		stops, layout, ticket string
		told                  []order.NoticeKind
	}{
		"new trip ids and an added stop": {"F7 A8 B9 C10 D11 E12", "A", "1/1A", nil},
		"new times":                      {"A8 B9 C10 D12 E13", "A", "retimed 1/1A", changed},
		"a stop gone":                    {"A8 B9 C10 E12", "A", "stop_dropped", unusable},
		"the run gone":                   {"", "A", "withdrawn", unusable},
		"the seat gone":                  {trains["T1"], "F", "reseated 1/1F", changed},
	} {
		t.Run(name, func(t *testing.T) {
			withEngine(t, "A", func(t *testing.T, r *fixture) {
				r.stopFor(8 * 24 * time.Hour) // Refunds now cost a fee.
				sold, original := r.pay(r.buy("held", "T1 B D", "ann")), r.config
				r.expectNotices(order.Confirmation)
				r.config.Fleet = cars(1, c.layout)
				r.changeT1(c.stops)
				r.restart()
				r.expectTickets(c.ticket, sold)
				r.expectNotices(c.told...)
				if len(r.Displaced()) != len(c.told) {
					t.Errorf("staff are shown %d tickets", len(r.Displaced()))
				}
				if c.stops != "" {
					r.buy("sold_out", "T1 C E", "bob")
					r.cancel(r.buy("held", "T1 A B", "bob"))
				}
				back := must(r.Refund(t.Context(), sold.Number, []int{0}, math.MaxInt64)).RefundedAmount()
				if free := back == sold.Total(); free != (c.told != nil) || len(r.Displaced()) > 0 {
					t.Errorf("%d of %d came back, and %d tickets are still shown",
						back, sold.Total(), len(r.Displaced()))
				}
				r.config = original
				r.restart()
				r.expectFree("T1 A E", 1, 1, 1, 1)
			})
		})
	}
}

func TestRemovedCarIsReseatedWhereThereIsRoomAndNeverOversold(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		r.config.Fleet = cars(2, "AB")
		r.restart()
		leaves, short := r.pay(r.buy("held", "T1 A E", "ann")), r.pay(r.buy("held", "T1 B E", "bob"))
		pair := r.pay(r.buy("held", "T1 A E", "cat dan"))
		must(r.Refund(t.Context(), leaves.Number, []int{0}, math.MaxInt64))
		r.config.Fleet = cars(1, "AB")
		r.restart()
		r.expectTickets("1/1B, reseated 1/1A, no_seat", short, pair)
		r.expectFree("T1 A E", 0, 0, 0, 0) // Seat 1B is empty from A to B, but dan needs it.
		r.buy("sold_out", "T1 A B", "eve")

		waiting := r.wait("T1 A E", "eve")
		must(r.Refund(t.Context(), short.Number, []int{0}, math.MaxInt64))
		r.expectTickets("reseated 1/1A, reseated 1/1B", pair)
		r.expect("waitlisted", waiting)
		r.restart()
		r.checkSeats("T1 A E", 2)
	})
}

func TestWrongTimetableIsUndoneByTheRightOne(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		paid, held := r.pay(r.buy("held", "T1 A E", "ann")), r.buy("held", "T1 A E", "bob")
		r.changeT1("")
		r.expect("paid cancelled", paid, held)
		r.changeT1(trains["T1"])
		r.expectTickets("restored 1/1A", paid)
		r.expectNotices(order.Confirmation, order.TicketUnusable, order.RunCancellation, order.TrainChange)
		r.expectFree("T1 A E", 1, 1, 1, 1)
	})
}

func TestFeedWithoutPastRunsLeavesTheirTicketsAlone(t *testing.T) {
	withEngine(t, "A", func(t *testing.T, r *fixture) {
		paid := r.pay(r.buy("held", "T1 A E", "ann"))
		r.stopFor(10 * 24 * time.Hour)
		r.changeT1("")
		r.expectTickets("1/1A", paid)
		lost := r.LostRuns(travelDay)
		if len(lost) != 1 || len(lost[0].Tickets) != 1 ||
			must(r.CancelLostRun(t.Context(), lost[0].Key, time.Now())) != 0 {
			t.Fatalf("the past run is %+v, or cancelling it refunded a journey that is over", lost)
		}
	})
}

func TestEarlierTrainEndsItsWaitlistEarlier(t *testing.T) {
	withEngine(t, "A", func(_ *testing.T, r *fixture) {
		r.pay(r.buy("held", "T1 A E", "ann"))
		waiting := r.wait("T1 A E", "bob")
		r.stopFor(time.Until(r.ride("T1 A E").Departs()) - 2*time.Hour)
		r.changeT1("A7 B8 C9 D10 E11")
		r.expect("waitlisted", waiting)
		time.Sleep(55 * time.Minute)
		r.expect("expired", waiting)
	})
}

func TestReviewThatCannotBeStoredIsTriedAgain(t *testing.T) {
	withEngine(t, "A", func(_ *testing.T, r *fixture) {
		paid, commits := r.pay(r.buy("held", "T1 A E", "ann")), 0
		// The first takes over.
		r.ledger.set(func() (stored, fails bool) { commits++; return commits != 2, commits == 2 })
		r.config.Fleet = cars(1, "F")
		r.restart()
		r.expectTickets("1/1A", paid)
		time.Sleep(time.Second)
		r.expect("paid", paid)
		r.expectTickets("reseated 1/1F", paid)
	})
}
