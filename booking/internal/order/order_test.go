package order

import (
	"errors"
	"reflect"
	"testing"
	"time"
)

var departure = time.Date(2026, 3, 20, 9, 0, 0, 0, time.UTC)

func hold() *Order {
	return &Order{
		State: Held, Currency: "CNY", Notify: true,
		Rides:   []*Ride{{ID: "first", From: Call{Time: departure}}, {ID: "second", From: Call{Time: departure.Add(5 * time.Hour)}}},
		Tickets: []Ticket{{Ride: 0, Price: 1099}, {Ride: 1, Price: 2000}},
	}
}

func pay(t *testing.T, o *Order, charge string) *Order {
	t.Helper()
	paid, err := o.Pay(Payment{Charge: charge, Amount: 3099, Currency: "CNY"})
	if err != nil {
		t.Fatal(err)
	}
	return paid
}

func TestChargeIsCheckedForAmountThenCurrency(t *testing.T) {
	for payment, want := range map[Payment]Refusal{{"a", 1, "USD"}: WrongAmount, {"a", 3099, "USD"}: WrongCurrency} {
		if _, err := hold().Pay(payment); !errors.Is(err, want) {
			t.Errorf("%+v: got %v, want %v", payment, err, want)
		}
	}
}

func TestOnlyOneChargeIsKept(t *testing.T) {
	paid := pay(t, hold(), "a")
	if paid.State != Paid || paid.Owes() || pay(t, paid, "a") != paid {
		t.Fatalf("a charge and its copy gave %+v", paid)
	}
	for before, state := range map[*Order]State{paid: Paid, hold().End(Expired): Expired, hold().End(Cancelled): Cancelled} {
		after := pay(t, pay(t, before, "b"), "b")
		if after.State != state || !reflect.DeepEqual(after.Refunds, []Refund{{Charge: "b", Amount: 3099}}) || before.Owes() {
			t.Errorf("a charge on a %s order gave %+v", state, after)
		}
	}
}

func TestFeeRisesTowardsDeparture(t *testing.T) {
	fees, err := ParseFees("24h=10%, 0h = 20, 192h=0%,48h=5%")
	if err != nil {
		t.Fatal(err)
	}
	paid := pay(t, hold(), "a")
	for notice, fee := range map[time.Duration]int64{
		192 * time.Hour: 0, 192*time.Hour - 1: 54, 48 * time.Hour: 54, 48*time.Hour - 1: 109, 24 * time.Hour: 109, 24*time.Hour - 1: 219, 1: 219,
	} {
		now := departure.Add(-notice)
		quote, err := paid.Quote([]int{0}, fees, now)
		refunded := paid.Refund([]int{0}, fees, now)
		if err != nil || quote != (Quote{fee, 1099 - fee}) || refunded.RefundedAmount() != quote.Refund || refunded.State != PartRefunded {
			t.Errorf("%v before: quote %+v, %v, refunded %d; want a fee of %d", notice, quote, err, refunded.RefundedAmount(), fee)
		}
		if _, err := refunded.Quote([]int{0}, fees, now); !errors.Is(err, WrongState) {
			t.Errorf("a second refund gave %v", err)
		}
	}
	if _, err := paid.Quote([]int{0}, fees, departure); !errors.Is(err, Departed) {
		t.Errorf("a refund at departure gave %v", err)
	}
}

func TestLostRunRefundsTheJourneyButNotARideTaken(t *testing.T) {
	second := func(ride *Ride) bool { return ride.ID == "second" }
	paid := pay(t, hold(), "a")
	for now, want := range map[time.Time]int64{departure.Add(-time.Hour): 3099, departure.Add(time.Hour): 2000} {
		lost := paid.LoseRun(second, now)
		if notice, _ := NoticeOf(paid, lost); lost.RefundedAmount() != want || notice != Cancellation || lost.LoseRun(second, now) != lost {
			t.Errorf("at %v: got %+v and notice %q, want %d back once", now, lost, notice, want)
		}
	}
}

func TestIDsRiseWhateverTheClockDoes(t *testing.T) {
	var last uint64
	for i := range 20_000 {
		epoch := uint64(1021 + i/5000) // It wraps.
		id := NextID(last, epoch, departure.Add(-time.Duration(i/7000)*time.Hour))
		if id <= last || id>>countBits%(1<<epochBits) != epoch%(1<<epochBits) {
			t.Fatalf("id %d follows %d in epoch %d", id, last, epoch)
		}
		last = id
	}
}

func FuzzParseNumber(f *testing.F) {
	for _, seed := range []string{"7312000417", "000417", "07312000417", "+1000417", "1_000417", "99999999999999999999999000417"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if number, ok := ParseNumber(text); ok && number.String() != text {
			t.Fatalf("%q is read as %v", text, number)
		}
	})
}

func FuzzParseFees(f *testing.F) {
	for _, seed := range []string{"48h=5%,0h=20%", "", "0h=101%", "0h=-1", "1h=5", "0h=1,0s=2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		fees, err := ParseFees(text)
		if err != nil {
			return
		}
		for i, step := range fees {
			if fee := fees.on(100, step.notice); fee != step.percent || fee < 0 || fee > 100 || i == len(fees)-1 && step.notice != 0 {
				t.Fatalf("%q gives %+v", text, fees)
			}
		}
	})
}
