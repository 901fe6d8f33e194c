package engine

import (
	"bytes"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
)

func TestNobodySeesADecisionBeforeItIsDurable(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		disk := make(chan struct{})
		r.ledger.set(func() (bool, bool) { <-disk; return sound() })
		o := r.buy("queued", "T1 A E", "ann")
		r.expect("queued", o)
		ride := r.ride("T1 A E")
		if left, _ := r.Remaining(ride, r.config.Fleet.Formation("T1").Class("second")); left != 2 ||
			len(r.TicketsOfRun(ride.Run)) != 0 {
			t.Errorf("%d seats show as left before the commit", left)
		}
		close(disk)
		r.expect("held", o)
	})
}

func TestFullQueueIsRefusedAtOnce(t *testing.T) {
	withEngine(t, "A", func(t *testing.T, r *fixture) {
		disk := make(chan struct{})
		defer close(disk)
		r.ledger.set(func() (bool, bool) { <-disk; return sound() })
		r.buy("queued", "T1 A E", "ann")
		for range maxQueue {
			r.intake.queue <- &job{done: make(chan struct{}), decide: func(*draft) (*order.Order, error) {
				return nil, nil
			}}
		}
		started := time.Now()
		if r.buy(ErrBusy.Error(), "T2 A E", "bob"); time.Since(started) != 0 {
			t.Error("the refusal waited")
		}
		r.expectFree("T2 A E", 1)
	})
}

func TestCommitThatFailedAndWasNotStoredChangesNothing(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		held := r.buy("held", "T1 A E", "ann")
		r.ledger.set(func() (bool, bool) { return false, true })
		r.buy(ErrUnavailable.Error(), "T1 A E", "bob")
		if _, err := r.Cancel(t.Context(), held.Number); !errors.Is(err, ErrUnavailable) {
			t.Fatalf("cancelling gave %v", err)
		}
		time.Sleep(11 * time.Minute)
		r.expect("held", held)
		r.expectFree("T1 A E", 1, 1, 1, 1)

		r.ledger.set(sound)
		time.Sleep(time.Second)
		r.expect("expired", held)
		r.buy("held", "T1 A E", "ann bob")
	})
}

func TestCommitThatFailedButWasStoredCounts(t *testing.T) {
	withEngine(t, "AB", func(_ *testing.T, r *fixture) {
		r.ledger.set(func() (bool, bool) { return true, true })
		r.buy("held", "T1 A E", "ann")
		r.ledger.readFails.Store(true)
		unsure := r.buy("queued", "T1 A E", "bob")
		time.Sleep(time.Minute)
		r.expect("queued", unsure)
		r.ledger.readFails.Store(false)
		time.Sleep(time.Second)
		r.expect("held", unsure)
		r.checkSeats("T1 A E", 2)
	})
}

func TestOrderIsUnknownOnlyWhenItNeverHappened(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		r.ledger.readFails.Store(true)
		r.ledger.set(func() (bool, bool) { return false, true })
		lost := r.buy("queued", "T1 A E", "ann")
		if err := r.stop(); !errors.Is(err, ErrUncertain) {
			t.Fatalf("stopping gave %v", err)
		}
		r.expect(ErrNotWriter.Error(), lost)
		r.ledger.readFails.Store(false)
		r.ledger.set(sound)
		r.stop = func() error { return nil }
		// The moment at which lost was numbered.
		r.config.Now = func() time.Time { return time.Now().Add(-time.Second) }
		r.restart()
		r.buy("held", "T1 A E", "bob")
		r.expect("unknown_order", lost)
	})
}

func TestDeposedWriterCommitsNothing(t *testing.T) {
	withEngine(t, "A", func(t *testing.T, r *fixture) {
		old, stopOld := r.Engine, r.stop
		r.stop, r.config.Advertise = func() error { return nil }, "second"
		r.restart()
		sold := r.buy("held", "T1 A E", "ann")
		if _, err := old.Place(t.Context(), r.request("T1 A E", "bob"), time.Second); !errors.Is(err, ErrUnavailable) {
			t.Fatalf("the old writer answered %v", err)
		}
		if err := stopOld(); !errors.Is(err, ErrDeposed) {
			t.Fatalf("the old writer stopped with %v", err)
		}
		r.pay(sold)
		if err := old.CatchUp(t.Context()); err != nil {
			t.Fatal(err)
		}
		at := old.Position()
		got := fmt.Sprintln(outcome(old.Order(sold.Number)), at.Seq, at.Epoch, at.Writer, at.Writing)
		if got != "paid 5 2 second false\n" {
			t.Fatalf("as a follower it has %s", got)
		}
	})
}

func TestMissingRowStopsTheStart(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		r.pay(r.buy("held", "T1 A E", "ann"))
		r.ledger.rows = append(r.ledger.rows[:1], r.ledger.rows[2:]...)
		if _, err := Open(t.Context(),
			r.config); fmt.Sprint(err) != "row 2 is missing: restore the database from a backup" {
			t.Fatalf("got %v", err)
		}
	})
}

func TestNoticesAreOwedUntilTheOutboxHasThem(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		r.pay(r.buy("held", "T1 A E", "ann"))
		r.cancel(r.buy("held", "T1 A E", "bob"))
		if err := r.Notified(t.Context(), r.Notices(1)[0].Seq); err != nil {
			t.Fatal(err)
		}
		r.restart()
		if owed := r.Notices(10); len(owed) != 1 || owed[0].Kind != order.Cancellation {
			t.Fatalf("owed after a restart: %+v", owed)
		}
	})
}

func TestErasedOrdersKeepTheirSeatsAndTheirDocumentsOnlyUntilTheJourneyEnds(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		var orders []*order.Order
		for _, name := range []string{"ann", "bob"} {
			request := r.request("T1 A E", name)
			request.Order.Account = 5
			orders = append(orders, r.submit("held", request))
		}
		r.pay(orders[0])
		if err := r.Erase(t.Context(), 5); err != nil {
			t.Fatal(err)
		}
		for _, row := range r.ledger.rows {
			if row.Personal != nil {
				t.Errorf("row %d still has names", row.Seq)
			}
		}
		for range 2 {
			r.buy("passenger_conflict", "T1 A B", "ann")
			r.cancel(r.buy("held", "T1 A B", "bob"))
			r.restart()
		}
		r.stopFor(time.Until(r.ride("T1 A E").Arrives()) - time.Second)
		if len(must(r.TicketsOf(t.Context(), document("ann")))) != 1 {
			t.Error("the document was erased before the journey ended")
		}
		time.Sleep(time.Second)
		r.expect("paid", orders[0])
		for _, row := range r.ledger.rows {
			if bytes.Contains(row.Documents, []byte("ann")) {
				t.Errorf("row %d still has personal data", row.Seq)
			}
		}
		for range 2 {
			r.expect("paid cancelled", orders...)
			r.expectFree("T1 A E", 1, 1, 1, 1)
			if must(r.Order(orders[0].Number)).Personal != nil ||
				len(r.CurrentOrdersOf(5))+len(must(r.TicketsOf(t.Context(), document("ann")))) > 0 {
				t.Error("the order can still be traced")
			}
			r.restart()
		}
	})
}
