package order

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// replacement is a priced hold for some tickets of old, on a ride some hours after the usual departure.
func replacement(old *Order, tickets []int, hours int, fees Fees, now time.Time, prices ...int64) *Order {
	o := &Order{
		State: Held, Currency: "CNY", Rides: []*Ride{ride("A", "B", hours)}, Exchange: &Exchange{Tickets: tickets},
	}
	for _, price := range prices {
		o.Tickets = append(o.Tickets, Ticket{Price: price})
	}
	o.PriceExchange(old, fees, now)
	return o
}

func TestExchangeReturnsNoMoreThanARefundWould(t *testing.T) {
	fees, now := Fees{{48 * time.Hour, 0}, {0, 20}}, departure.Add(-time.Hour)
	for price, want := range map[int64]string{3000: "1000 0 0 400", 500: "0 1500 0 400", 100: "0 1600 300 100"} {
		o := replacement(pay(t, hold(), "a"), []int{1}, 1000, fees, now, price)
		if got := fmt.Sprint(o.Due(), o.Surplus(), o.Exchange.Fee, o.fee(0, fees, now)); got != want {
			t.Errorf("for %d: due, surplus, fee and later fee are %s, want %s", price, got, want)
		}
	}
}

func TestRailwayKeepsNoFeeThatAnExchangeTookOver(t *testing.T) {
	old := pay(t, hold(), "a")
	o, _ := replacement(old, []int{1}, 1000, Fees{{0, 20}}, departure, 2000).CompleteExchange(old)
	if got := o.EndTickets([]int{0}, RunCancelled).RefundedAmount(); o.Tickets[0].MinFee != 400 || got != 2000 {
		t.Errorf("of a ticket with a least fee of %d, %d is refunded", o.Tickets[0].MinFee, got)
	}
}

func TestSecondChargeOfAnExchangeLeavesItsCreditAlone(t *testing.T) {
	old := pay(t, hold(), "a")
	o, _ := replacement(old, []int{1}, 1000, nil, departure, 2500).Pay(Payment{"b", 500, "CNY"})
	o, _ = o.CompleteExchange(old)
	o, _ = o.Pay(Payment{"c", 500, "CNY"})
	o = o.Refund([]int{0}, nil, departure)
	got := ""
	for _, refund := range o.Refunds {
		got += fmt.Sprintln(refund.Charge, refund.Amount, o.ReturnsCharge(refund))
	}
	if got != "c 500 true\na 2000 false\nb 500 false\n" {
		t.Errorf("the refunds are\n%s", got)
	}
}

func TestChainsOfExchangesBalanceChargeByCharge(t *testing.T) {
	fees, now := Fees{{48 * time.Hour, 0}, {0, 20}}, departure.Add(-time.Hour)
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		orders := []*Order{pay(t, hold(), "0")}
		for step := 1; step < 15; step++ {
			at := random.IntN(len(orders))
			old := orders[at]
			tickets := old.TicketsWhere(func(i int) bool { return old.Live(i) && random.IntN(3) > 0 })
			if len(tickets) == 0 {
				continue
			} else if random.IntN(5) == 0 {
				orders[at] = old.Refund(tickets, fees, now)
				continue
			}
			o := replacement(old, tickets, random.IntN(100), fees, now, random.Int64N(3000), random.Int64N(300))
			if o.Due() > 0 {
				o, _ = o.Pay(Payment{Charge: fmt.Sprint(step), Amount: o.Due(), Currency: "CNY"})
			}
			o, orders[at] = o.CompleteExchange(old)
			orders = append(orders, o)
		}
		checkBalance(t, seed, orders)
	}
}

func checkBalance(t *testing.T, seed uint64, orders []*Order) {
	left, balance := map[string]int64{}, int64(0)
	for _, o := range orders {
		for _, charge := range o.Charges {
			left[charge], balance = o.Due(), balance+o.Due()
		}
		for _, refund := range o.Refunds {
			if left[refund.Charge] -= refund.Amount; left[refund.Charge] < 0 || refund.Amount <= 0 {
				t.Fatalf("seed %d: %+v overdraws its charge", seed, refund)
			}
		}
		balance -= o.RefundedAmount()
		for i, ticket := range o.Tickets {
			if balance -= ticket.Fee; o.Live(i) {
				balance -= ticket.Price
			}
			if max(ticket.Fee, ticket.MinFee) > ticket.Price {
				t.Fatalf("seed %d: the fee of %+v is above its price", seed, ticket)
			}
		}
	}
	if balance != 0 {
		t.Fatalf("seed %d: the money is out by %d", seed, balance)
	}
}
