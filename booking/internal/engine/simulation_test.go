package engine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
)

// simulation is buyers and a payment provider, who keep their own record of the money.
type simulation struct {
	*fixture
	random *rand.Rand
	orders []*order.Order
	// unconfirmed are the charges whose callback has not been acknowledged.
	unconfirmed map[order.Payment]order.Number
	taken       map[string]int64
	returned    map[string]order.Refund
}

func TestMoneyAddsUpThroughFaultsAndRestarts(t *testing.T) {
	var fees, refunds, exchanged, alternatives int64
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			withEngine(t, "ABC DF", func(_ *testing.T, r *fixture) {
				r.config.Terms.MaxExchanges = 3
				r.restart()
				m := &simulation{
					fixture: r, random: rand.New(rand.NewPCG(seed, 1)),
					unconfirmed: map[order.Payment]order.Number{},
					taken:       map[string]int64{}, returned: map[string]order.Refund{},
				}
				disk := rand.New(rand.NewPCG(seed, 2))
				r.ledger.set(func() (stored, fails bool) { roll := disk.IntN(12); return roll != 0, roll <= 1 })
				for step := range 300 {
					m.step(step)
					synctest.Wait()
					r.checkSeats("T1 A E", 5)
					r.checkSeats("T2 A E", 5)
				}
				r.ledger.set(sound)
				r.restart()
				m.settle()
				fees, refunds = fees+m.audit(), refunds+int64(len(m.returned))
				for _, placed := range m.orders {
					o := must(m.Order(placed.Number))
					exchanged += int64(len(o.TicketsWhere(func(i int) bool { return o.Tickets[i].Exchanged })))
					alternatives += int64(o.Rank)
				}
			})
		})
	}
	if fees == 0 || refunds < 50 || exchanged < 20 || alternatives < 20 {
		t.Errorf("the simulation is too quiet to show anything: %d in fees, %d refunds, %d exchanges, %d alternatives",
			fees, refunds, exchanged, alternatives)
	}
}

// step ignores refusals, as buyers must.
func (m *simulation) step(step int) {
	ctx := m.t.Context()
	roll := m.random.IntN(100)
	if roll < 35 || len(m.orders) == 0 {
		rides := randomRide(m.random)
		if rides[len(rides)-1] == 'E' && m.random.IntN(2) == 0 {
			rides += ",T3 E F"
		}
		request := m.request(rides, []string{
			fmt.Sprint("p", step%40), fmt.Sprint("a", step, " b", step),
		}[m.random.IntN(2)])
		request.Waitlist, request.Order.AllowSeatChange = m.random.IntN(5) == 0, m.random.IntN(2) == 0
		if m.random.IntN(3) == 0 {
			request = m.ranked(fmt.Sprint("r", step), rides, "T2 A E", randomRide(m.random))
		}
		m.place(request)
		return
	}
	o := must(m.Order(m.orders[max(len(m.orders)-1-m.random.IntN(6), 0)].Number))
	switch {
	case roll < 55 && o.State != order.Waitlisted && o.Due() > 0:
		payment := order.Payment{Charge: fmt.Sprint("charge ", step), Amount: o.Due(), Currency: "CNY"}
		m.taken[payment.Charge], m.unconfirmed[payment] = payment.Amount, o.Number
		m.callBack(payment, o.Number)
	case roll < 60:
		_, _ = m.Cancel(ctx, o.Number)
	case roll < 68:
		m.exchangeAny()
	case roll < 85:
		o = m.orders[m.random.IntN(len(m.orders))]
		_, _ = m.Refund(ctx, o.Number, []int{m.random.IntN(len(o.Tickets))}, math.MaxInt64)
	case roll < 90:
		m.sendRefunds()
	case roll < 93:
		time.Sleep(time.Duration(m.random.IntN(400)) * time.Second)
	case roll < 99:
		_ = m.stop()
		time.Sleep(time.Duration(m.random.IntN(2)*m.random.IntN(30)) * time.Hour)
		m.restart()
	case step > 200:
		_, _ = m.CancelRun(ctx, m.ride("T3 E F").Run, time.Now())
	}
}

func (m *simulation) place(request Request) {
	if o, err := m.Place(m.t.Context(), request, time.Minute); err == nil && o.State != order.Rejected {
		m.orders = append(m.orders, o)
	}
}

// exchangeAny exchanges the first ticket of the first order, from some point on, in which that is paid.
func (m *simulation) exchangeAny() {
	for _, placed := range m.orders[m.random.IntN(len(m.orders)):] {
		if old := must(m.Order(placed.Number)); old.TicketState(0) == order.Paid {
			passenger := strings.Fields(string(old.Personal.Sealed))[0]
			request := m.ranked(passenger, randomRide(m.random), "T2 A E")
			request.Order.Exchange = &order.Exchange{From: old.Number, Tickets: []int{0}}
			request.Waitlist, request.MaxFee = false, math.MaxInt64
			m.place(request)
			return
		}
	}
}

// callBack sends several copies.
func (m *simulation) callBack(payment order.Payment, number order.Number) {
	for range 3 {
		if _, err := m.Pay(m.t.Context(), number, payment); err == nil {
			delete(m.unconfirmed, payment)
		}
	}
}

func (m *simulation) sendRefunds() {
	var senders sync.WaitGroup
	for _, o := range m.Owing(math.MaxInt) {
		for i, refund := range o.Refunds {
			if refund.State == order.Owed {
				m.returned[fmt.Sprint(o.Number, i)] = refund
				senders.Go(func() { _, _ = m.SwapRefund(m.t.Context(), o.Number, i, refund, refund.In(order.Sent)) })
			}
		}
	}
	senders.Wait()
}

func (m *simulation) settle() {
	for payment, number := range m.unconfirmed {
		m.callBack(payment, number)
	}
	m.sendRefunds()
	if len(m.unconfirmed)+len(m.Owing(1)) > 0 {
		m.t.Fatal("the simulation does not settle")
	}
}

func (m *simulation) audit() (fees int64) {
	for id, refund := range m.returned {
		if m.taken[refund.Charge] -= refund.Amount; m.taken[refund.Charge] < 0 {
			m.t.Errorf("refund %s returns more than was charged", id)
		}
	}
	var kept, live int64
	for _, amount := range m.taken {
		kept += amount
	}
	for _, placed := range m.orders {
		o := must(m.Order(placed.Number))
		for i, ticket := range o.Tickets {
			if fees += ticket.Fee; o.TicketState(i) == order.Paid {
				live += ticket.Price
			}
		}
	}
	if kept != live+fees {
		m.t.Errorf("the provider kept %d, for %d in live tickets and %d in fees", kept, live, fees)
	}
	return fees
}
