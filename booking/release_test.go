package booking_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/internal/testenv"
)

const firstRelease = "../e2e/testdata/releases/0.1.0/data"

func TestOrdersOfTheFirstReleaseAreExchangedRefundedArchivedAndBooked(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) {
		useFirstRelease(t, func(c *booking.Config) { must(0, os.CopyFS(c.Data, os.DirFS(firstRelease))) })
	})
	t.Run("postgres", func(t *testing.T) {
		server := testenv.StartPostgres(t)
		url, dump := server.NewDatabase(t), "../e2e/testdata/postgres/0.1.0.sql"
		must(exec.Command(server.Tool("psql"), "-Xv", "ON_ERROR_STOP=1", "-f", dump, url).Output())
		t.Setenv("STANCHION_DATA_KEY_FILE", filepath.Join(firstRelease, "data_key"))
		useFirstRelease(t, func(c *booking.Config) { c.Postgres = url })
	})
}

// useFirstRelease finds three orders of 534.98 for the 13th: one paid, one held, and one refunded less 5%.
func useFirstRelease(t *testing.T, storage func(*booking.Config)) {
	paid := answer{Order: "3974307791731953664171029", Token: "HH16rb6rnfSgxE44nrFK8w"}
	held := answer{Order: "3974307791748730880691125", Token: "JnpSZ-imQmaYJwVJtwm-9w"}
	refunded := answer{Order: "3974307791757119488892273", Token: "LHWzSIZneevwS-1g5X3Rrw"}
	var days atomic.Int64
	b := openSite(t, func(c *booking.Config) {
		c.SetClock(func() time.Time { return time.Date(2030, 1, 10+int(days.Load()), 0, 10, 0, 0, time.UTC) })
		c.Fleet, c.RetentionDays = "", 30
		storage(c)
	}).buyer()
	ticket := b.payInSandbox(held).Tickets[0]

	days.Store(1)
	b.about(held, "200 refunded", "POST /refund", object{"tickets": []string{ticket.ID}})
	old := b.about(paid, "200 paid", "GET", nil)
	equal(t, "it has a barcode", old.Tickets[0].Barcode != "", true)
	upgrade := b.exchange("201 held", paid, exchangeForm(old, b.train("G1", "2030-01-14").Ride, "class", "first"))
	b.payInSandbox(upgrade)
	b.about(upgrade, "200 refunded", "POST /refund", object{"tickets": []string{upgrade.Tickets[0].ID}})
	b.awaitSettled()

	check := func(passenger string) {
		t.Helper()
		equal(t, "the release's day", b.books("2030-01-10"), "closed; CNY 160494 50824 2674 0")
		equal(t, "the next", b.books("2030-01-11"), "closed; CNY 36053 132351 10698 0")
		equal(t, "the passenger", b.about(paid, "200 exchanged", "GET", nil).Tickets[0].Passenger, passenger)
		equal(t, "the release's refund", b.about(refunded, "200 refunded", "GET", nil).Refunded.Amount, 50824)
		b.about(held, "200 refunded", "GET", nil)
	}
	days.Store(10)
	b.awaitGauge("orders_in_memory", "0")
	testenv.Eventually(t, "a checkpoint", func() bool { return b.gauge("checkpoint_row") != "0" })
	b.restart()
	check("L* Wei")

	days.Store(40)
	testenv.Eventually(t, "the erasure", func() bool {
		return !strings.Contains(b.staffSees("GET /v1/orders/"+paid.Order, ""), "Li Wei")
	})
	check("")
}
