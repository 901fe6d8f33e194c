package order

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"testing"
	"time"
)

var departure = time.Date(2026, 3, 20, 9, 0, 0, 0, time.UTC)

// ride takes two hours, and is named for where it starts.
func ride(from, to string, hour int) *Ride {
	departs := departure.Add(time.Duration(hour) * time.Hour)
	return &Ride{
		ID: from, From: Call{Station: from, Time: departs}, To: Call{Station: to, Time: departs.Add(2 * time.Hour)},
	}
}

func hold() *Order {
	return &Order{
		State: Held, Currency: "CNY", Notify: true,
		Rides:   []*Ride{ride("A", "B", 0), ride("B", "C", 5)},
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
	if paid.State != Paid || paid.HasRefund(Owed) || pay(t, paid, "a") != paid {
		t.Fatalf("a charge and its copy gave %+v", paid)
	}
	for before, state := range map[*Order]State{
		paid: Paid, hold().End(Expired): Expired, hold().End(Cancelled): Cancelled,
	} {
		after := pay(t, pay(t, before, "b"), "b")
		if after.State != state || !reflect.DeepEqual(after.Refunds,
			[]Refund{{Charge: "b", Amount: 3099, State: Owed}}) || before.HasRefund(Owed) {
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
		192 * time.Hour: 0, 192*time.Hour - 1: 54,
		48 * time.Hour: 54, 48*time.Hour - 1: 109,
		24 * time.Hour: 109, 24*time.Hour - 1: 219,
		1: 219,
	} {
		now := departure.Add(-notice)
		quote, err := paid.Quote([]int{0}, fees, now)
		refunded := paid.Refund([]int{0}, fees, now)
		if err != nil || quote != (Quote{fee, 1099 - fee}) || refunded.RefundedAmount() != quote.Refund ||
			refunded.State != PartRefunded {
			t.Errorf("%v before: quote %+v, %v, refunded %d; want a fee of %d", notice,
				quote, err, refunded.RefundedAmount(), fee)
		}
		if _, err := refunded.Quote([]int{0}, fees, now); !errors.Is(err, WrongState) {
			t.Errorf("a second refund gave %v", err)
		}
	}
	if _, err := paid.Quote([]int{0}, fees, departure); !errors.Is(err, Departed) {
		t.Errorf("a refund at departure gave %v", err)
	}
}

func TestLostRunRefundsWhatCannotBeUsedAndLeavesTheRestFreeOfFees(t *testing.T) {
	fees := Fees{{0, 20}}
	for name, c := range map[string]struct {
		second *Ride
		lost   string
		hour   int
		ended  string
	}{
		"the first train of a connection":  {ride("B", "C", 5), "A", -1, "[0 1]"},
		"the second train of a connection": {ride("B", "C", 5), "B", -1, "[1]"},
		"the second, during the first":     {ride("B", "C", 5), "B", 1, "[1]"},
		"the first, on its way":            {ride("B", "C", 5), "A", 1, "[0 1]"},
		"the first, once it has arrived":   {ride("B", "C", 5), "A", 2, "[]"},
		"the train back, days later":       {ride("B", "A", 72), "B", -1, "[1]"},
		"the train out, back that day":     {ride("B", "A", 5), "A", -1, "[0]"},
		"the first, before days at B":      {ride("B", "C", 72), "A", -1, "[0]"},
	} {
		paid := pay(t, hold(), "a")
		paid.Rides[1] = c.second
		onRun := func(ride *Ride) bool { return ride.ID == c.lost }
		since := departure.Add(time.Duration(c.hour) * time.Hour)
		after := paid.LoseRun(onRun, since)
		ended := after.TicketsWhere(func(i int) bool { return after.Tickets[i].Reason != "" })
		var price int64
		for _, i := range ended {
			price += after.Tickets[i].Price
			want := map[bool]Refusal{true: RunCancelled, false: ConnectionLost}[onRun(after.RideOf(i))]
			if got := after.Tickets[i].Reason; got != want {
				t.Errorf("%s: ticket %d ended as %s, want %s", name, i, got, want)
			}
		}
		if fmt.Sprint(ended) != c.ended || after.RefundedAmount() != price || after.LoseRun(onRun, since) != after {
			t.Errorf("%s: tickets %v ended for %d, want %s once", name, ended, after.RefundedAmount(), c.ended)
		}
		if ended == nil {
			continue
		}
		if got := NoticesOf(paid, after); !reflect.DeepEqual(got, []Notice{{RunCancellation, ended}}) {
			t.Errorf("%s: the buyer is told %v", name, got)
		}
		if quote, err := after.Quote(after.TicketsWhere(after.Live), fees, departure.Add(-1)); quote.Fee != 0 ||
			err != nil {
			t.Errorf("%s: the rest is quoted %+v, %v", name, quote, err)
		}
	}
}

func TestRefundOutlastsTheDepartureOnlyWhenTheRailwayIsTheCause(t *testing.T) {
	earlier, withdrawn := pay(t, hold(), "a"), pay(t, hold(), "a")
	earlier.Retime(0, departure.Add(-time.Hour), departure)
	withdrawn.Tickets[0].Change = Withdrawn
	for _, c := range []struct {
		o     *Order
		after time.Duration
		want  error
	}{{earlier, -1, nil}, {earlier, 0, Departed}, {withdrawn, math.MaxInt64, nil}} {
		quote, err := c.o.Quote([]int{0}, Fees{{0, 20}}, departure.Add(c.after))
		if !errors.Is(err, c.want) || quote.Fee != 0 {
			t.Errorf("%s, %v after the sold time: %+v, %v", c.o.Tickets[0].Change, c.after, quote, err)
		}
	}
}

func TestEachNoticeIsTrueOfTheChangeAndNamesOnlyItsTickets(t *testing.T) {
	waiting, paid := hold(), pay(t, hold(), "a")
	waiting.State = Waitlisted
	half, changed := paid.Refund([]int{0}, nil, departure), paid.Clone()
	changed.Tickets[0].Change, changed.Tickets[1].Change = Reseated, NoSeat
	both := []int{0, 1}
	for name, c := range map[string]struct {
		before, after *Order
		want          []Notice
	}{
		"a hold runs out":       {hold(), hold().End(Expired), []Notice{{HoldExpiry, both}}},
		"no seat came free":     {waiting, waiting.End(Expired), []Notice{{WaitlistExpiry, both}}},
		"the buyer cancels":     {waiting, waiting.End(Cancelled), []Notice{{Cancellation, both}}},
		"a second charge":       {paid, pay(t, paid, "b"), []Notice{{ChargeReturn, nil}}},
		"a late charge":         {hold().End(Expired), pay(t, hold().End(Expired), "b"), []Notice{{ChargeReturn, nil}}},
		"a second refund":       {half, half.Refund([]int{1}, nil, departure), []Notice{{TicketRefund, []int{1}}}},
		"one ticket is revoked": {paid, paid.EndTickets([]int{1}, Revoked), []Notice{{Revocation, []int{1}}}},
		"a hold loses a train":  {hold(), hold().EndTickets([]int{1}, RunCancelled), []Notice{{RunCancellation, both}}},
		"a car is removed":      {paid, changed, []Notice{{TrainChange, []int{0}}, {TicketUnusable, []int{1}}}},
		"nothing to tell":       {changed, changed.Clone(), nil},
	} {
		if got := NoticesOf(c.before, c.after); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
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
	for _, seed := range []string{
		"7312000417", "000417", "07312000417", "+1000417", "1_000417", "99999999999999999999999000417",
	} {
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
			if fee := fees.on(100, step.notice); fee != step.percent || fee < 0 ||
				fee > 100 || i == len(fees)-1 && step.notice != 0 {
				t.Fatalf("%q gives %+v", text, fees)
			}
		}
	})
}
