package booking_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/database/databasetest"
	"github.com/stanchion/stanchion/booking/upkeep"
	"github.com/stanchion/stanchion/internal/testenv"
)

const pastRun = "/v1/runs/" + travelDay + "_G1"

// past is a site on which a member and a guest have travelled, and the member has one more journey ahead.
type past struct {
	*site
	days                    atomic.Int64
	traveller, guest        *buyer
	paid, cancelled, guests answer
	ahead                   answer
}

func openPast(t *testing.T, where database.Config, retentionDays int) *past {
	t.Setenv("STANCHION_DATA_KEY", testSecret)
	p, start := new(past), must(time.Parse(time.RFC3339, "2026-03-01T09:00:00+08:00"))
	p.site = openSite(t, func(c *booking.Config) {
		c.SetClock(func() time.Time { return start.AddDate(0, 0, int(p.days.Load())) })
		if c.Postgres, c.RetentionDays = where.Postgres, retentionDays; where.Dir != "" {
			c.Data = where.Dir
		}
	})
	p.traveller, p.guest = p.member("liwei", "E1000001"), p.buyer()
	ride := p.guest.train("G1", travelDay).Ride
	p.cancelled = p.traveller.order("201 held", form(ride, "E1000001"))
	p.traveller.about(p.cancelled, "200 cancelled", "POST /cancel", nil)
	p.paid = p.traveller.order("201 held", form(ride, "E1000001"))
	p.guests = p.guest.order("201 held", form(ride, "E2000002"))
	p.ahead = p.traveller.order("201 held", form(p.guest.train("G1", "2026-03-15").Ride, "E1000001"))
	for _, o := range []answer{p.paid, p.guests, p.ahead} {
		p.guest.payInSandbox(o)
	}
	p.staffSees("POST "+pastRun+"/keep", `{"cars": [1]}`)
	p.days.Store(6) // The morning after.
	return p
}

func (s *site) staffSees(route, body string) string {
	s.t.Helper()
	status, text := s.admin(route, testSecret, body)
	if status != 200 {
		s.t.Fatalf("%s: %d %s", route, status, text)
	}
	return text
}

func (s *site) gauge(name string) string {
	return regexp.MustCompile(`(?m)^stanchion_booking_` + regexp.QuoteMeta(name) + ` (.*)`).
		FindStringSubmatch(s.staffSees("GET /metrics", ""))[1]
}

func (s *site) awaitGauge(name, want string) {
	s.t.Helper()
	testenv.Eventually(s.t, name+" is "+want, func() bool { return s.gauge(name) == want })
}

// archive moves the clock past the day of travel, and waits for the checkpoint that follows.
func (p *past) archive() {
	p.days.Store(8)
	p.awaitGauge("orders_in_memory", "1")
	testenv.Eventually(p.t, "a checkpoint", func() bool { return p.gauge("checkpoint_row") != "0" })
}

// answers is all that buyers and staff can ask about the day of travel.
func (p *past) answers() string {
	first := p.traveller.expect("200", "GET /api/orders?limit=2", nil)
	equal(p.t, "the first page", len(first.Orders), 2)
	return string(must(json.Marshal([]any{
		first, p.traveller.expect("200", "GET /api/orders?after="+first.Next, nil),
		p.traveller.expect("200", "GET /api/orders?state=cancelled", nil),
		p.traveller.expect("200", "GET /api/tickets", nil), p.guest.about(p.guests, "200 paid", "GET", nil),
		p.staffSees("GET /v1/orders/"+p.cancelled.Order, ""), p.staffSees("GET /v1/runs?date="+travelDay, ""),
		p.staffSees("POST /v1/orders/find", `{"document": "E1000001"}`),
		p.staffSees("GET "+pastRun+"/passengers.csv", ""), p.staffSees("GET "+pastRun+"/load", ""),
		p.gauge(`orders{state="paid"}`),
	})))
}

func (s *site) whileStopped(do func()) {
	s.shutDown()
	do()
	s.Backend = must(booking.Start(s.t.Context(), s.config))
}

// The cases share a server, since starting PostgreSQL takes longer than they do.
func TestArchive(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, fresh func(*testing.T) database.Config) {
		run := func(name string, test func(*testing.T, database.Config)) {
			t.Run(name, func(t *testing.T) { test(t, fresh(t)) })
		}
		run("orders open as before whatever becomes of the checkpoint", ordersOpenAsBefore)
		run("retention erases passengers and keeps the amounts", retentionErases)
		if fresh(t).Postgres != "" {
			run("orders can still change and followers see it", ordersStillChange)
			run("it survives rekey, backup, restore and migration", survivesUpkeep)
		}
	})
}

func ordersOpenAsBefore(t *testing.T, where database.Config) {
	p, db := openPast(t, where, 0), databasetest.Open(t, where)
	want := p.answers()
	p.archive()
	equal(t, "from the archive", p.answers(), want)
	for _, damage := range [][]string{
		nil,
		{`DELETE FROM checkpoint`}, // As after a crash while the first one was written.
		{`UPDATE checkpoint SET body = substr(body, 2)`, `DELETE FROM archive_orders`, `DELETE FROM archive_facts`},
	} {
		p.whileStopped(func() {
			for _, statement := range damage {
				must(db.ExecContext(t.Context(), statement))
			}
		})
		p.archive()
		equal(t, fmt.Sprint("after ", damage), p.answers(), want)
		warned := strings.Contains(string(must(os.ReadFile(p.log))), "the checkpoint cannot be used")
		equal(t, "a warning", warned, len(damage) > 1)
	}
}

func ordersStillChange(t *testing.T, where database.Config) {
	p := openPast(t, where, 0)
	follower := openSite(t, func(c *booking.Config) { c.Postgres = where.Postgres })
	p.archive()
	follower.awaitGauge("orders_in_memory", "1")
	equal(t, "at the follower", follower.buyer().about(p.guests, "200 paid", "GET", nil).Tickets[0].Passenger,
		p.guests.Tickets[0].Passenger)

	follower.staffSees("POST /v1/orders/"+p.guests.Order+"/revoke", "")
	testenv.Eventually(t, "the refund", func() bool {
		return strings.Contains(follower.staffSees("GET /v1/orders/"+p.guests.Order, ""), `"sent":true`)
	})
	cancelled := follower.staffSees("POST "+pastRun+"/cancel", `{"since": "2026-03-01T00:00:00Z"}`)
	for _, want := range []string{`"orders_changed":1`, `"kept_cars":[1]`, `"refunded":2`} {
		equal(t, want+" in "+cancelled, strings.Contains(cancelled, want), true)
	}
	for _, node := range []*site{p.site, follower} {
		node.awaitGauge(`orders{state="refunded"}`, "2")
		equal(t, "paid orders", node.gauge(`orders{state="paid"}`), "1")
		found := node.staffSees("POST /v1/orders/find", `{"document": "E2000002"}`)
		equal(t, "the passenger in "+found, strings.Contains(found, "Li Wei"), true)
	}
}

func retentionErases(t *testing.T, where database.Config) {
	p, db := openPast(t, where, 5), databasetest.Open(t, where)
	count := func(query string) (n int) {
		if err := db.Read.QueryRowContext(t.Context(), "SELECT count(*) FROM "+query).Scan(&n); err != nil {
			t.Fatal(err)
		}
		return n
	}
	const withPassengers = `ledger WHERE personal IS NOT NULL OR documents IS NOT NULL`
	p.archive()
	books := p.staffSees("GET /v1/books?date=2026-03-01", "")
	equal(t, "rows with passengers within the period", count(withPassengers), 4)
	if db.Postgres {
		testenv.Eventually(t, "the look-up tables", func() bool { return count("passenger_orders") == 4 })
	}
	p.days.Store(11)
	testenv.Eventually(t, "the erasure", func() bool { return count(withPassengers) == 1 })
	equal(t, "documents in the archive", count("archive_passengers"), 0)
	if db.Postgres {
		equal(t, "documents in the look-up tables", count("passenger_orders"), 1)
	}
	for range 2 {
		o := p.guest.about(p.guests, "200 paid", "GET", nil)
		equal(t, "the passenger", o.Tickets[0].Passenger+o.Tickets[0].Document, "")
		equal(t, "the total", o.Total, p.guests.Total)
		equal(t, "the books", p.staffSees("GET /v1/books?date=2026-03-01", ""), books)
		equal(t, "tickets ahead", len(p.traveller.expect("200", "GET /api/tickets", nil).Tickets), 1)
		p.whileStopped(func() { must(db.ExecContext(t.Context(), `DELETE FROM checkpoint`)) })
	}
}

func TestDeletingAnAccountErasesItsArchivedOrders(t *testing.T) {
	p := openPast(t, database.Config{}, 0)
	p.archive()
	p.traveller.expect("204", "DELETE /api/account", object{"current_password": "correct horse battery"})
	p.restart()
	for _, o := range []answer{p.paid, p.cancelled} {
		equal(t, "a name", strings.Contains(p.staffSees("GET /v1/orders/"+o.Order, ""), "Li Wei"), false)
	}
}

func survivesUpkeep(t *testing.T, target database.Config) {
	p, ctx := openPast(t, database.Config{}, 0), t.Context()
	want := p.answers()
	p.archive()
	p.whileStopped(func() {
		t.Setenv("STANCHION_DATA_KEY_PREVIOUS", testSecret)
		t.Setenv("STANCHION_DATA_KEY", testSecret+"-new")
		old, backup := upkeep.Storage{Data: p.config.Data}, filepath.Join(t.TempDir(), "backup.db")
		must(old.Rekey(ctx))
		t.Setenv("STANCHION_DATA_KEY_PREVIOUS", "")
		p.config.Data, p.config.Postgres = t.TempDir(), target.Postgres
		must(0, old.Backup(ctx, backup))
		must(0, upkeep.Storage{Data: p.config.Data}.Restore(ctx, backup))
		must(upkeep.Storage{Data: p.config.Data, Postgres: target.Postgres}.Migrate(ctx))
	})
	equal(t, "afterwards", p.answers(), want)
	equal(t, "a full replay", strings.Contains(string(must(os.ReadFile(p.log))), "checkpoint cannot"), false)
}
