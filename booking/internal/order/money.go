package order

import (
	"slices"
	"strconv"
	"time"
)

// Payment is a charge that the provider has confirmed.
type Payment struct {
	Charge   string
	Amount   int64
	Currency string
}

// RefundState is how far a refund has got.
type RefundState string

// The states of a refund.
const (
	// Owed is to be sent to the provider, as often as it takes to get an answer.
	Owed RefundState = "owed"
	// Sent has been accepted by the provider.
	Sent RefundState = "sent"
	// Failed waits for staff, because the provider cannot return the money as things are.
	Failed RefundState = "failed"
	// Settled has been paid some other way, by the word of staff.
	Settled RefundState = "settled"
)

// Refund is money to give back from one charge.
type Refund struct {
	Charge string
	Amount int64
	State  RefundState
	// Problem is the provider's code for a failure, and Detail its reason.
	Problem, Detail string
	// Attempt counts how often staff have had it tried again.
	Attempt int
}

// In returns the refund in another state, without what was wrong with it.
func (r Refund) In(state RefundState) Refund {
	r.State, r.Problem, r.Detail = state, "", ""
	return r
}

// RefundID names refund i for ever, to the provider and to staff.
func (o *Order) RefundID(i int) string { return o.Number.String() + "-refund-" + strconv.Itoa(i+1) }

// FindRefund returns the position of the refund with an id.
func (o *Order) FindRefund(id string) (i int, ok bool) {
	for i := range o.Refunds {
		if o.RefundID(i) == id {
			return i, true
		}
	}
	return 0, false
}

// Done reports whether the money is no longer the railway's to return.
func (r Refund) Done() bool { return r.State == Sent || r.State == Settled }

// ReturnsCharge reports whether a refund gives back a late or second charge, and not the price of tickets.
func (o *Order) ReturnsCharge(refund Refund) bool {
	return o.State == Cancelled || o.State == Expired || slices.Index(o.Charges, refund.Charge) > 0
}

// Pay records a charge, and returns o itself if it has done so before.
// Only a hold becomes paid: a second charge, or one for an order that has ended, is owed back in full.
func (o *Order) Pay(payment Payment) (*Order, error) {
	switch {
	case o.State == Rejected || o.State == Waitlisted:
		return nil, WrongState // Neither has ever had a payment page.
	case payment.Amount != o.Due():
		return nil, WrongAmount
	case payment.Currency != o.Currency:
		return nil, WrongCurrency
	case slices.Contains(o.Charges, payment.Charge):
		return o, nil
	}
	next := o.Clone()
	next.Charges = append(next.Charges, payment.Charge)
	if o.State == Held {
		next.State, next.Checkout = Paid, Checkout{}
	} else {
		next.Refunds = append(next.Refunds, Refund{Charge: payment.Charge, Amount: payment.Amount, State: Owed})
	}
	return next, nil
}

// Quote is what refunding some tickets would come to.
type Quote struct{ Fee, Refund int64 }

// Quote prices the refund of the tickets at the given positions, which must be distinct.
func (o *Order) Quote(tickets []int, fees Fees, now time.Time) (Quote, error) {
	var quote Quote
	for _, i := range tickets {
		if o.TicketState(i) != Paid {
			return Quote{}, WrongState
		}
		if o.tooLateToRefund(i, now) {
			return Quote{}, Departed
		}
		fee := o.fee(i, fees, now)
		quote.Fee += fee
		quote.Refund += o.Tickets[i].Price - fee
	}
	return quote, nil
}

// Refund gives up paid tickets, and owes their price less the fee. It does not look at the departure: Quote does.
func (o *Order) Refund(tickets []int, fees Fees, now time.Time) *Order {
	next := o.Clone()
	var amount int64
	for _, i := range tickets {
		ticket := &next.Tickets[i]
		ticket.Refunded, ticket.Fee = true, o.fee(i, fees, now)
		amount += ticket.Price - ticket.Fee
	}
	next.owe(amount)
	next.State = next.stateOfTickets()
	return next
}

// stateOfTickets is the state of an order that has been paid.
func (o *Order) stateOfTickets() State {
	refunded := slices.ContainsFunc(o.Tickets, func(t Ticket) bool { return t.Refunded })
	valid := slices.ContainsFunc(o.Tickets, func(t Ticket) bool { return !t.Refunded && !t.Exchanged })
	switch {
	case valid && refunded:
		return PartRefunded
	case valid:
		return Paid
	case slices.ContainsFunc(o.Tickets, func(t Ticket) bool { return t.Exchanged }):
		return Exchanged
	}
	return Refunded
}

// End closes an unpaid order as Cancelled or Expired.
func (o *Order) End(state State) *Order {
	next := o.Clone()
	next.State, next.Checkout.URL = state, "" // The page is still to be closed, by its id.
	next.Alternatives = nil
	return next
}

func (o *Order) fee(i int, fees Fees, now time.Time) int64 {
	if o.Disrupted() {
		return 0
	}
	return max(fees.on(o.Tickets[i].Price, o.RideOf(i).From.Time.Sub(now)), o.Tickets[i].MinFee)
}

// tooLateToRefund is never true of a ticket that cannot be used. Someone whose train now leaves earlier has until the
// time that they were sold.
func (o *Order) tooLateToRefund(i int, now time.Time) bool {
	departure := o.RideOf(i).From
	return o.Tickets[i].Change.Usable() && !now.Before(departure.Time) && !now.Before(departure.Sold)
}
