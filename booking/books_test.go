package booking_test

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/booking/internal/payments/stripetest"
	"github.com/stanchion/stanchion/internal/testenv"
)

type total struct {
	Channel, Currency                string
	Charged, Refunded, Fees, Settled money
}

type books struct {
	Closed           bool
	Totals, Channels []total
}

// books gives each of a day's totals as charged, refunded, fees and settled.
func (s *site) books(date string) string {
	s.t.Helper()
	day := as[books](s, testSecret, 200, "GET /v1/books?date="+date, "")
	text := map[bool]string{false: "open", true: "closed"}[day.Closed]
	for _, t := range append(day.Totals, day.Channels...) {
		text += fmt.Sprintf("; %s %d %d %d %d", strings.TrimSpace(t.Channel+" "+t.Currency),
			t.Charged.Amount, t.Refunded.Amount, t.Fees.Amount, t.Settled.Amount)
	}
	return text
}

func (s *site) movements(date string) [][]string {
	s.t.Helper()
	status, text := s.admin("GET /v1/books.csv?date="+date, testSecret, "")
	equal(s.t, text, status, 200)
	return must(csv.NewReader(strings.NewReader(text)).ReadAll())[1:]
}

// checkAgainst compares the books, as rows and as totals, with Stripe's own. The test may have run past midnight.
func (s *site) checkAgainst(stripe *stripetest.Server) (sum total) {
	s.t.Helper()
	s.awaitSettled()
	ours := map[string]stripetest.Record{}
	for days := -2; days <= 2; days++ {
		date := time.Now().AddDate(0, 0, days).Format(time.DateOnly)
		for _, row := range s.movements(date) {
			amount, record := must(strconv.ParseInt(strings.Replace(row[2], ".", "", 1), 10, 64)), ours[row[4]]
			record.Charged += amount * map[string]int64{"charge": 1}[row[1]]
			record.Refunded += amount * map[string]int64{"refund": 1, "refund_failed": -1}[row[1]]
			ours[row[4]] = record
		}
		for _, t := range as[books](s, testSecret, 200, "GET /v1/books?date="+date, "").Totals {
			sum.Charged.Amount += t.Charged.Amount
			sum.Refunded.Amount += t.Refunded.Amount
			sum.Fees.Amount += t.Fees.Amount
			sum.Settled.Amount += t.Settled.Amount
		}
	}
	delete(ours, "") // Fees, and other channels' money.
	equal(s.t, "each payment", fmt.Sprint(ours), fmt.Sprint(stripe.Records()))
	var charged int64
	for record := range maps.Values(stripe.Records()) {
		charged += record.Charged
	}
	equal(s.t, "charged", sum.Charged.Amount, charged)
	equal(s.t, "refunded", sum.Refunded.Amount, stripe.Refunded())
	return sum
}

func TestBooksEqualTheProvidersRecords(t *testing.T) {
	for _, currency := range []string{"CNY", "KWD"} { // Stripe drops the last digit of a dinar's three.
		t.Run(currency, func(t *testing.T) {
			b, stripe, _ := openStripeSite(t)
			fleet := strings.Replace(smallFleet, "CNY", currency, 1)
			equal(t, "fleet", os.WriteFile(b.config.Fleet, []byte(fleet), 0o600), nil)
			b.config.RefundFees = "0h=7%"
			b.restart()
			moveMoney(t, b, stripe)
		})
	}
}

func moveMoney(t *testing.T, b *buyer, stripe *stripetest.Server) {
	date := time.Now().AddDate(0, 0, 12).Format(time.DateOnly)
	ride := b.train("G1", date).Ride
	tell := func(events ...[]byte) {
		for _, event := range events {
			equal(t, "callback", b.callBack(event, stripetest.WebhookSecret), "204")
		}
	}
	open := func(body object) (o answer, page string) {
		o = b.order("201 held", body)
		return o, b.about(o, "200", "POST /pay", nil).PayURL
	}
	doubled, page := open(form(ride, "E10000000", "E20000000"))
	paid := stripe.Pay(page)
	tell(paid, paid, stripe.PayAgain(page))
	_, page = open(form(ride, "E30000000"))
	tell(stripe.Event(page, "checkout.session.async_payment_failed", "unpaid"))
	late, page := open(form(ride, "E40000000"))
	paid = stripe.Pay(page)
	b.about(late, "200 cancelled", "POST /cancel", nil)
	tell(paid)
	b.sell(201, "counter", strings.Replace(saleOf("r1", "E50000000"), travelDay, date, 1))
	there, page := open(form(ride, "E60000000"))
	tell(stripe.Pay(page))
	dearer := b.exchange("201 held", there, exchangeForm(there, ride, "class", "first"))
	tell(stripe.Pay(b.about(dearer, "200", "POST /pay", nil).PayURL))
	b.exchange("201 paid", dearer, exchangeForm(dearer, ride, "class", "second"))
	fee := b.quoteFee(doubled, 0)
	b.about(doubled, "200 part_refunded", "POST /refund", object{"tickets": []string{doubled.Tickets[0].ID}})
	equal(t, "fees", b.checkAgainst(stripe).Fees.Amount, fee)
	equal(t, "payments and refunds", fmt.Sprint(len(stripe.Records()), fee > 0, stripe.Refunded() > 0), "5 true true")

	tell(stripe.SettleRefunds("failed")...)
	equal(t, "once they have all failed", b.checkAgainst(stripe).Refunded.Amount, 0)
	b.staff(200, "POST /v1/refunds/"+late.Order+"-refund-1/settle", "")
	b.staff(200, "POST /v1/refunds/"+doubled.Order+"-refund-2/retry", "")
	b.restart()
	equal(t, "paid by hand", b.checkAgainst(stripe).Settled.Amount, late.Total.Amount)
}

func TestClosedDayNeverChanges(t *testing.T) {
	b := openSite(t, func(c *booking.Config) { c.Now = "2026-03-01T23:30:00+08:00" }).buyer()
	at := func(now string) {
		b.config.Now = now
		b.restart()
	}
	ride := b.train("G1", travelDay).Ride
	o := b.order("201 held", form(ride, "E12345678"))
	price := b.payInSandbox(o).Total.Amount
	first := fmt.Sprintf("CNY %d 0 0 0", price)
	equal(t, "today", b.books(""), "open; "+first)
	equal(t, "yesterday and tomorrow", b.books("2026-02-28")+" "+b.books("2026-03-02"), "closed open")
	b.staff(422, "GET /v1/books?date=1+March", "", `"field":"date"`)

	at("2026-03-02T00:10:00+08:00") // It is still the first in UTC.
	equal(t, "with nothing sold since", b.books("2026-03-01"), "closed; "+first)
	rows := fmt.Sprint(b.movements("2026-03-01"))
	equal(t, rows, strings.Contains(rows, "+08:00 charge 534.98 CNY sandbox"), true)

	at("2026-03-01T23:50:00+08:00") // The clock has been set back.
	fee := b.quoteFee(o, 0)
	b.about(o, "200 refunded", "POST /refund", object{"tickets": []string{o.Tickets[0].ID}})
	b.awaitSettled()
	b.payInSandbox(b.order("201 held", form(ride, "E22345678")))
	second := fmt.Sprintf("CNY %d %d %d 0", price, price-fee, fee)
	equal(t, "the next day", b.books("2026-03-02"), "open; "+second)

	for _, now := range []string{"2026-04-20T12:00:00+08:00", "2026-03-02T12:00:00+08:00"} { // The run is long over.
		at(now)
		equal(t, "at "+now, b.books("2026-03-01")+" "+b.books("2026-03-02"), "closed; "+first+" closed; "+second)
		equal(t, "its rows", fmt.Sprint(b.movements("2026-03-01")), rows)
	}
}

func TestChangeToAnArchivedOrderIsBookedOnceOnItsOwnDay(t *testing.T) {
	b := openSite(t, nil).buyer()
	o := b.order("201 held", form(b.train("G1", travelDay).Ride, "E12345678"))
	price := b.payInSandbox(o).Total.Amount
	b.config.Now = "2026-04-20T12:00:00+08:00"
	b.restart()
	testenv.Eventually(t, "the order to be archived", func() bool {
		_, metrics := b.admin("GET /metrics", testSecret, "")
		return strings.Contains(metrics, "orders_in_memory 0")
	})
	b.staff(200, "POST /v1/orders/"+o.Order+"/revoke", "")
	b.awaitSettled()
	equal(t, "the sale", b.books("2026-03-01"), fmt.Sprintf("closed; CNY %d 0 0 0", price))
	equal(t, "the refund", b.books("2026-04-20"), fmt.Sprintf("open; CNY 0 %d 0 0", price))
}

func TestSalesOfTheFirstReleaseAreBookedOnTheDayOfTheirOrder(t *testing.T) {
	data := t.TempDir()
	equal(t, "copying", os.CopyFS(data, os.DirFS("../e2e/testdata/releases/0.1.0/data")), nil)
	s := openSite(t, func(c *booking.Config) { c.Data, c.Fleet, c.Now = data, "", "2030-01-11T12:00:00+08:00" })
	equal(t, "the day", s.books("2030-01-10"), "closed; CNY 106996 50824 2674 0")
	equal(t, "the next", s.books(""), "open")
}
