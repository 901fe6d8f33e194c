package booking_test

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/payments/stripetest"
	"github.com/stanchion/stanchion/internal/testenv"
)

// The checks know only what buyers were told, what the provider has recorded, and the published feed.

// mostGrowth is how far a later measure may exceed the highest of the first third.
const mostGrowth = 1.25

// takings is the money of one day that the provider does not know of, as buyers and the counter were told it.
type takings struct{ fees, counterCharged, counterRefunded, counterFees int64 }

func (y *year) check(err error) {
	y.t.Helper()
	if err != nil {
		y.t.Fatal(err)
	}
}

func (y *year) awaitRefunds() {
	testenv.Eventually(y.t, "the refunds to be sent", func() bool {
		var metrics string
		y.staff(&metrics, "GET /metrics", nil)
		return strings.Contains(metrics, "refunds_owed 0")
	})
}

// readBooks returns a day's totals and its movements, and both as they were sent.
func (y *year) readBooks(date string) (totals books, movements [][]string, text string) {
	var summary, table string
	y.staff(&totals, "GET /v1/books?date="+date, nil)
	y.staff(&summary, "GET /v1/books?date="+date, nil)
	y.staff(&table, "GET /v1/books.csv?date="+date, nil)
	return totals, must(csv.NewReader(strings.NewReader(table)).ReadAll())[1:], summary + table
}

// checkBooks compares the day that has just ended with what the provider has recorded since the last one, payment by
// payment. It also checks that the provider has kept the price of each valid ticket, the fees, and nothing else.
func (y *year) checkBooks(date string) error {
	totals, movements, text := y.readBooks(date)
	y.closed[date] = text
	for _, row := range movements {
		kind, cents, id := row[1], must(strconv.ParseInt(strings.Replace(row[2], ".", "", 1), 10, 64)), row[4]
		if record := y.booked[id]; id != "" {
			record.Charged += cents * map[string]int64{"charge": 1}[kind]
			record.Refunded += cents * map[string]int64{"refund": 1, "refund_failed": -1}[kind]
			y.booked[id] = record
		}
	}
	records, before, day := y.stripe.Records(), y.moved, y.takings
	y.moved, y.takings, y.fees = stripetest.Record{}, takings{}, y.fees+day.fees
	for id, record := range records {
		if y.booked[id] != record {
			return fmt.Errorf("on %s the books have %+v of %s, and the provider %+v", date, y.booked[id], id, record)
		}
		y.moved.Charged += record.Charged
		y.moved.Refunded += record.Refunded
	}
	if len(y.booked) != len(records) {
		return fmt.Errorf("on %s the books have a payment that the provider lacks", date)
	}
	want := fmt.Sprint(true, []int64{y.moved.Charged - before.Charged, y.moved.Refunded - before.Refunded, day.fees},
		[]int64{day.counterCharged, day.counterRefunded, day.counterFees})
	if got := fmt.Sprint(totals.Closed, sumTotals(totals.Totals), sumTotals(totals.Channels)); got != want {
		return fmt.Errorf("on %s the books' totals are %s, and should be %s", date, got, want)
	}
	earned := y.fees
	for _, o := range y.orders {
		for _, ticket := range o.Tickets {
			if ticket.State == "paid" && !o.atCounter {
				earned += ticket.Price.Amount
			}
		}
	}
	if kept := y.moved.Charged - y.moved.Refunded; kept != earned {
		return fmt.Errorf("by %s buyers have paid %d, for tickets and fees of %d", date, kept, earned)
	}
	return nil
}

func sumTotals(totals []total) []int64 {
	sum := make([]int64, 3)
	for _, t := range totals {
		sum[0], sum[1], sum[2] = sum[0]+t.Charged.Amount, sum[1]+t.Refunded.Amount, sum[2]+t.Fees.Amount
	}
	return sum
}

func (y *year) checkClosedDays() error {
	for _, date := range slices.Sorted(maps.Keys(y.closed)) {
		if _, _, text := y.readBooks(date); text != y.closed[date] {
			return fmt.Errorf("the closed books of %s have changed from\n%s\nto\n%s", date, y.closed[date], text)
		}
	}
	return nil
}

// checkSeats finds each ticket's legs among the stops of the published feed.
func (y *year) checkSeats(orders []*receipt) error {
	type leg struct {
		run, seat  string
		car, index int
	}
	sold := map[leg]string{}
	for _, o := range orders {
		for _, ticket := range o.paidTickets() {
			stops, legs := y.stops[ticket.Number], 0
			for _, seat := range ticket.Seats {
				for i := slices.Index(stops, seat.From); i < slices.Index(stops, seat.To); i++ {
					at := leg{runOf(ticket.Ride), seat.Seat, seat.Car, i}
					if other, taken := sold[at]; taken {
						return fmt.Errorf("%+v is sold twice, to %s and %s", at, other, ticket.ID)
					}
					sold[at] = ticket.ID
					legs++
				}
			}
			if legs == 0 || legs != slices.Index(stops, ticket.To.ID)-slices.Index(stops, ticket.From.ID) {
				return fmt.Errorf("ticket %+v has no seat for some of its way", ticket)
			}
		}
	}
	return nil
}

// checkOrders opens each order, and compares it with its receipt, which it then brings up to date.
func (y *year) checkOrders(orders []*receipt) error {
	for _, o := range orders {
		seen := y.look(o)
		if !y.honours(seen, *o) {
			return fmt.Errorf("an order has been lost or changed: it was %+v, and is %+v", *o, seen)
		}
		*o = seen
	}
	return nil
}

// honours allows a hold to lapse, a new timetable to change a seat if it says so, and retention to erase a name.
func (y *year) honours(now, was receipt) bool {
	if was.State == "held" || was.State == "waitlisted" {
		return now.Total == was.Total && slices.Contains([]string{was.State, "held", "expired"}, now.State)
	}
	sameTicket := func(now, was receiptTicket) bool {
		sameSeats := now.Change != "" || slices.Equal(now.Seats, was.Seats)
		sameName := now.Passenger == was.Passenger || now.Passenger == "" && y.pastRetention(was, y.node.Now)
		return sameSeats && sameName && now.State == was.State && now.Price == was.Price &&
			now.Class == was.Class && now.Type == was.Type && now.Ride == was.Ride
	}
	return now.State == was.State && slices.EqualFunc(now.Tickets, was.Tickets, sameTicket)
}

func (y *year) pastRetention(ticket receiptTicket, at time.Time) bool {
	return ticket.Ride < at.AddDate(0, 0, -y.node.Config.RetentionDays).Format(time.DateOnly)
}

// awaitErasure waits for the night's work, which goes on beside the simulation.
func (y *year) awaitErasure() {
	for _, o := range y.orders {
		if !y.pastRetention(o.Tickets[0], y.today) {
			continue
		}
		if o.Tickets[0].Passenger != "" {
			erased := func() bool { return y.look(o).Tickets[0].Passenger == "" }
			testenv.Eventually(y.t, "the erasure of "+o.Order, erased)
		}
		y.count("orders erased")
	}
}

// checkFlat compares the measures with the highest of their first third, by when as many orders leave as come.
func checkFlat(what string, measures []uint64) error {
	early := slices.Max(measures[:cmp.Or(len(measures)/3, 1)])
	if highest := slices.Max(measures); float64(highest) > mostGrowth*float64(early) {
		return fmt.Errorf("%s has grown from %d to %d: %d", what, early, highest, measures)
	}
	return nil
}

// leastOfThrees leaves out the odd start during which the night's archiving has already begun.
func leastOfThrees(measures []uint64) (least []uint64) {
	for i := 3; i <= len(measures); i++ {
		least = append(least, slices.Min(measures[i-3:i]))
	}
	return least
}
