package booking_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/payments/stripetest"
	"github.com/stanchion/stanchion/internal/testenv"
)

var (
	yearDays     = flag.Int("days", 0, "simulate so many days of a railway, from 90")
	yearSeed     = flag.Uint64("seed", 1, "the seed of the simulated buyers' choices")
	yearPostgres = flag.Bool("postgres", false, "simulate the railway's days on PostgreSQL")
)

const (
	// bookAhead is the most days before their journey that buyers order.
	bookAhead = 12
	// plainBuyers is how many of a day's buyers do nothing but buy, and buyersAtOnce how many of all are busy together.
	plainBuyers  = 20
	buyersAtOnce = 4
	// firstArchived is a day by which the first journeys are over.
	firstArchived = 9
)

// year is a railway on VIA Rail's feed, its buyers, and what they have been told.
type year struct {
	t       *testing.T
	node    yearNode
	process *testenv.Process
	stripe  *stripetest.Server
	client  *http.Client
	random  *rand.Rand
	// stops has the stations of each train, by its number.
	stops        map[string][]string
	editions     int
	first, today time.Time

	// These are as of the last day that was closed.
	closed        map[string]string
	booked        map[string]stripetest.Record
	moved         stripetest.Record
	fees          int64
	heaps, starts []uint64

	// mutex guards the rest while buyers are busy.
	mutex  sync.Mutex
	orders []*receipt
	// untaken is the earlier days' orders that no buyer has come back to today.
	untaken []*receipt
	later   []func()
	takings takings
	counts  map[string]int
}

// troubles is what a day has besides its buyers.
type troubles struct {
	// crashIn is a table, in whose change the backend dies that night.
	crashIn                            string
	crash, newTimetable, failingRefund bool
}

func openYear(t *testing.T, postgres string, retentionDays int) *year {
	y := &year{
		t: t, stripe: stripetest.Start(t), random: rand.New(rand.NewPCG(*yearSeed, 0)),
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: buyersAtOnce}, Timeout: testenv.Patience},
		first:  time.Date(2026, time.February, 26, 0, 0, 0, 0, must(time.LoadLocation("America/Toronto"))),
		stops:  map[string][]string{}, closed: map[string]string{}, booked: map[string]stripetest.Record{},
		counts: map[string]int{},
	}
	c := booking.Defaults()
	c.Listen, c.AdminListen, c.NoGateway = testenv.FreeAddress(t), testenv.FreeAddress(t), true
	c.Data, c.Postgres, c.RetentionDays = t.TempDir(), postgres, retentionDays
	c.Timetable, c.Fleet = t.TempDir(), filepath.Join(t.TempDir(), "fleet.toml")
	c.Payments, c.StripeURL = "stripe", y.stripe.URL
	y.node, y.today = yearNode{c, testenv.FreeAddress(t), y.first}, y.first
	must(0, os.CopyFS(c.Timetable, os.DirFS(testenv.Feed(t, "viarail"))))
	y.publish(0)
	y.start()
	return y
}

func (y *year) locked(do func()) {
	y.mutex.Lock()
	defer y.mutex.Unlock()
	do()
}

func (y *year) count(what string)          { y.locked(func() { y.counts[what]++ }) }
func (y *year) keep(o *receipt)            { y.locked(func() { y.orders = append(y.orders, o) }) }
func (y *year) note(change func(*takings)) { y.locked(func() { change(&y.takings) }) }
func (y *year) afterHoldsEnd(do func())    { y.locked(func() { y.later = append(y.later, do) }) }

// ahead lists the orders whose trains have yet to leave.
func (y *year) ahead() []*receipt {
	return y.leavingAfter(y.node.Now)
}

func (y *year) leavingAfter(at time.Time) []*receipt {
	return slices.DeleteFunc(slices.Clone(y.orders), func(o *receipt) bool { return !o.Tickets[0].Departs.After(at) })
}

// takeEarlier gives a buyer an order of an earlier day that has a suitable paid ticket, or else a new one.
func (y *year) takeEarlier(r *rand.Rand, suits func(receiptTicket) bool) (o *receipt) {
	y.locked(func() {
		i := slices.IndexFunc(y.untaken, func(o *receipt) bool { return slices.ContainsFunc(o.paidTickets(), suits) })
		if i >= 0 {
			o, y.untaken = y.untaken[i], y.untaken[i+1:]
		}
	})
	if o == nil {
		return y.pay(y.hold(r, bookAhead))
	}
	return o
}

// live goes through a day, from its first second to its last, and closes its books.
func (y *year) live(day int, has troubles) {
	y.today = y.first.AddDate(0, 0, day)
	if has.crashIn != "" {
		y.crashWhileWriting(has.crashIn)
		y.restart()
	} else {
		must(0, y.setClock(0, 0, 0))
	}
	y.pay(y.hold(y.random, 1))
	must(0, y.setClock(9, 0, 0))
	y.rush(has.crash)
	must(0, y.setClock(10, 0, 0))
	for _, do := range y.later {
		do()
	}
	y.later = nil
	if has.newTimetable {
		y.newTimetable()
	}
	if has.failingRefund {
		y.refundFails(y.random)
	}
	must(0, y.setClock(23, 59, 59))
	y.buys(y.random)
	y.check(y.closeDay())
	if has.crash || has.crashIn != "" || has.newTimetable {
		y.check(y.checkOrders(y.ahead()))
	}
	y.check(y.checkOrders([]*receipt{pickOne(y.random, y.orders...), pickOne(y.random, y.orders...)}))
	y.check(y.checkSeats(y.leavingAfter(y.today.AddDate(0, 0, -5))))
	y.heaps = append(y.heaps, y.usage().HeapBytes)
}

// rush lets the day's buyers in. A crash comes while some of them wait for an answer.
func (y *year) rush(crash bool) {
	y.untaken = y.ahead()
	y.random.Shuffle(len(y.untaken), func(i, j int) { y.untaken[i], y.untaken[j] = y.untaken[j], y.untaken[i] })
	buyers := append([]func(*rand.Rand){
		y.paysTwice, y.refunds, y.exchanges, y.paysLate, y.failsToPay, y.waits, y.buysAtCounter, y.buysAtCounter,
	}, slices.Repeat([]func(*rand.Rand){y.buys}, plainBuyers)...)
	crashAt := 1 + y.random.IntN(len(buyers)-plainBuyers+buyersAtOnce)
	turns := make(chan struct{}, buyersAtOnce)
	var busy sync.WaitGroup
	for i, buyer := range buyers {
		r := rand.New(rand.NewPCG(y.random.Uint64(), 0))
		turns <- struct{}{}
		busy.Go(func() {
			defer func() { <-turns }()
			buyer(r)
		})
		if crash && i == crashAt {
			y.process.Kill()
			y.count("crashes while selling")
			y.restart()
		}
	}
	if busy.Wait(); y.t.Failed() {
		y.t.FailNow()
	}
}

func (y *year) restart() {
	y.start()
	used := y.usage()
	y.starts = append(y.starts, used.StartAllocations)
	y.t.Logf("%s: a start took %v of CPU and %d allocations", y.today.Format(time.DateOnly),
		used.StartCPU.Round(time.Millisecond), used.StartAllocations)
}

func (y *year) closeDay() error {
	y.awaitRefunds()
	must(0, y.setClock(24, 0, 0))
	return y.checkBooks(y.today.Format(time.DateOnly))
}

// audit checks everything again, from the first day.
func (y *year) audit() {
	y.check(y.checkOrders(y.orders))
	y.check(y.checkSeats(y.orders))
	y.check(y.checkClosedDays())
	y.awaitErasure()
	y.t.Logf("%d days, %d orders, %d payments: %d cents charged and %d refunded",
		len(y.closed), len(y.orders), len(y.booked), y.moved.Charged, y.moved.Refunded)
	for _, what := range slices.Sorted(maps.Keys(y.counts)) {
		y.t.Log(y.counts[what], what)
	}
	for month := range slices.Chunk(y.heaps, 30) {
		y.t.Logf("the heap in %d days: %.2f to %.2f MB", len(month),
			float64(slices.Min(month))/1e6, float64(slices.Max(month))/1e6)
	}
	for _, what := range []string{"sales of an alternative", "sales with a discount", "orders erased"} {
		equal(y.t, "there were "+what, y.counts[what] > 0, true)
	}
}

func TestAYearOfARailway(t *testing.T) {
	if *yearDays == 0 {
		t.Skip("make year runs this")
	}
	postgres := ""
	if *yearPostgres {
		postgres = testenv.StartPostgres(t).NewDatabase(t)
	}
	y := openYear(t, postgres, 30)
	for day := range *yearDays {
		has := troubles{newTimetable: day%45 == 17, failingRefund: day%10 == 3}
		// One process lives through the middle of the year, since a crash would hide a leak.
		if calm := day > *yearDays/3 && day < *yearDays*5/6; !calm && day > firstArchived {
			has.crash = day%4 == 0
			has.crashIn = map[int]string{2: "checkpoint", 7: "archive_orders"}[day%10]
		}
		y.live(day, has)
	}
	y.audit()
	y.check(checkFlat("the heap", y.heaps))
	y.check(checkFlat("a start's work", leastOfThrees(y.starts)))
}

func TestAFewDaysOfARailway(t *testing.T) {
	y := openYear(t, "", 6)
	y.live(0, troubles{crash: true})
	y.live(1, troubles{newTimetable: true})
	y.live(firstArchived, troubles{crashIn: "checkpoint", failingRefund: true})
	y.live(firstArchived+1, troubles{crashIn: "archive_orders", crash: true})
	y.audit()
	y.plantFaults()
}

// plantFaults shows that each check can fail.
func (y *year) plantFaults() {
	finds := func(want string, err error) {
		if !strings.Contains(fmt.Sprint(err), want) {
			y.t.Fatalf("a planted fault should give %q, and gave %v", want, err)
		}
	}
	sound := y.usage().HeapBytes
	must(0, y.control("/leak"))
	finds("has grown", checkFlat("the heap", []uint64{sound, y.usage().HeapBytes}))

	y.today = y.today.AddDate(0, 0, 1)
	var o *receipt
	for o == nil {
		o = y.holdBusinessClass(y.random, y.findJourney(y.random, bookAhead).Ride)
	}
	y.stripe.PayAgain(y.paymentPage(o)) // Booking never hears of this one.
	y.pay(o)
	finds("and the provider", y.closeDay())

	y.process.Kill()
	y.replaceRowsFrom(o)
	y.restart()
	finds("has grown", checkFlat("a start's work", []uint64{slices.Min(y.starts), y.usage().StartAllocations}))
	finds("have changed", y.checkClosedDays())
	finds("lost or changed", y.checkOrders([]*receipt{o}))
	y.pay(y.holdBusinessClass(y.random, o.Tickets[0].Ride))
	finds("sold twice", y.checkSeats(y.orders))
}

// replaceRowsFrom makes the ledger lose an order and all that followed it, and gain many rows that say nothing.
func (y *year) replaceRowsFrom(o *receipt) {
	ctx, data := y.t.Context(), y.node.Config.Data
	db := must(database.Open(ctx, database.Config{Dir: data}))
	defer db.Close()
	stored := ledger.NewSQLite(db, database.Path(data))
	var decoder ledger.Decoder
	var first ledger.Fact
	must(0, stored.Read(ctx, 0, func(row ledger.Row) error {
		entry, err := decoder.Decode(row)
		if first.Seq == 0 && entry.Order != nil && entry.Order.Number.String() == o.Order {
			first = ledger.Fact{Seq: row.Seq, Entry: entry}
		}
		return err
	}))
	must(db.ExecContext(ctx, `DELETE FROM ledger WHERE seq >= $1`, int64(first.Seq)))
	rows := make([]ledger.Row, 8000)
	for i := range rows {
		rows[i] = ledger.Encode(first.Seq+uint64(i), ledger.Entry{Notified: 1, Booked: first.Booked})
	}
	must(0, stored.Append(ctx, rows))
}
