package engine

import (
	"encoding/binary"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

func TestReplayHasEveryRowOfALongLedger(t *testing.T) {
	withEngine(t, "AB", func(t *testing.T, r *fixture) {
		for range replayBatch {
			r.cancel(r.buy("held", "T1 A E", "ann"))
		}
		last := r.buy("held", "T1 A C", "ann")
		r.restart()
		r.expect("held", last)
		r.expectFree("T1 A E", 1, 1, 2, 2)
		if cancelled := r.state.states[order.Cancelled]; cancelled != replayBatch || len(r.state.deadlines) != 1 {
			t.Fatalf("%d cancelled orders and %d deadlines came back", cancelled, len(r.state.deadlines))
		}
	})
}

// BenchmarkRestart replays a SQLite ledger of paid orders, which take three rows each, on the built-in line.
func BenchmarkRestart(b *testing.B) {
	for _, orders := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(orders), func(b *testing.B) {
			dir := b.TempDir()
			db := must(database.Open(b.Context(), database.Config{Dir: dir}))
			defer db.Close()
			config := Config{
				Ledger: ledger.NewSQLite(db, database.Path(dir)), Timetable: must(timetable.Load("")),
				Fleet: must(fleet.Load("")),
				Terms: Terms{Hold: time.Hour, MaxUnpaid: 1}, Now: time.Now, Log: slog.New(slog.DiscardHandler),
			}
			sellOut(b, config, orders)
			for b.Loop() {
				if paid := must(Open(b.Context(), config)).state.states[order.Paid]; paid != orders {
					b.Fatalf("%d orders came back", paid)
				}
			}
		})
	}
}

func sellOut(b *testing.B, config Config, orders int) {
	e, n := must(Open(b.Context(), config)), uint64(0)
	for date := timetable.DateOf(time.Now()) + 2; n < uint64(orders); date++ {
		for _, run := range config.Timetable.Runs(date) {
			ride, class := run.Whole(), config.Fleet.For(run).Classes[0]
			sold := &order.Ride{
				ID: ride.ID(), Number: ride.Number(),
				From: order.Call{Station: ride.Origin().ID, Name: ride.Origin().Name, Time: ride.Departs()},
				To:   order.Call{Station: ride.Destination().ID, Name: ride.Destination().Name, Time: ride.Arrives()},
			}
			e.draft.begin(time.Now())
			for range min(class.Places, orders-int(n)) {
				n++
				o := &order.Order{
					Number: order.Number{ID: n}, Buyer: n, Currency: "CNY",
					Session: "00000000-0000-0000-0000-000000000000", Rides: []*order.Ride{sold},
					Tickets:  []order.Ticket{{Class: class.Name, Price: 55300}},
					Personal: &order.Personal{Documents: make([]order.Hash, 1), Sealed: make([]byte, 64)},
				}
				binary.BigEndian.PutUint64(o.Key[:], n)
				o.Personal.Documents[0] = o.Key
				o = e.draft.place(Request{Order: o}).Clone()
				o.Checkout = order.Checkout{ID: fmt.Sprint("checkout ", n), URL: fmt.Sprint("https://pay.test/", n)}
				e.draft.put(o)
				e.draft.put(must(o.Pay(order.Payment{Charge: o.Checkout.ID, Amount: o.Total(), Currency: o.Currency})))
			}
			if err := e.commit(b.Context(), e.draft.rows); err != nil {
				b.Fatal(err)
			}
		}
	}
}
