package order

import (
	"slices"
	"time"
)

// Payment is a charge that the provider has confirmed.
type Payment struct {
	Charge   string
	Amount   int64
	Currency string
}

// Pay records a charge, and returns o itself if it has done so before.
// Only a hold becomes paid: a second charge, or one for an order that has ended, is owed back in full.
func (o *Order) Pay(payment Payment) (*Order, error) {
	switch {
	case o.State == Rejected || o.State == Waitlisted:
		return nil, WrongState // Neither has ever had a payment page.
	case payment.Amount != o.Total():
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
		next.Refunds = append(next.Refunds, Refund{Charge: payment.Charge, Amount: payment.Amount})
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
		if !now.Before(o.departure(i)) {
			return Quote{}, Departed
		}
		fee := fees.on(o.Tickets[i].Price, o.departure(i).Sub(now))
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
		ticket.Refunded, ticket.Fee = true, fees.on(ticket.Price, o.departure(i).Sub(now))
		amount += ticket.Price - ticket.Fee
	}
	if amount > 0 {
		next.Refunds = append(next.Refunds, Refund{Charge: o.Charges[0], Amount: amount})
	}
	next.State = Refunded
	if slices.ContainsFunc(next.Tickets, func(t Ticket) bool { return !t.Refunded }) {
		next.State = PartRefunded
	}
	return next
}

// End closes an unpaid order as Cancelled or Expired.
func (o *Order) End(state State) *Order {
	next := o.Clone()
	next.State, next.Checkout.URL = state, "" // The page is still to be closed, by its id.
	return next
}

// LoseRun is what the cancellation of a run does to the order: the tickets whose ride is lost, and those on a connecting
// train that has not left, are refunded without a fee. It returns o itself if nobody was to travel on the run.
func (o *Order) LoseRun(lost func(*Ride) bool, now time.Time) *Order {
	var next *Order
	if o.Unpaid() {
		next = o.End(Cancelled)
	} else {
		var tickets []int
		affected := false
		for i, ticket := range o.Tickets {
			onRun := lost(o.Rides[ticket.Ride])
			if o.TicketState(i) == Paid && (onRun || now.Before(o.departure(i))) {
				tickets, affected = append(tickets, i), affected || onRun
			}
		}
		if !affected {
			return o
		}
		next = o.Refund(tickets, nil, now)
	}
	next.Reason = RunCancelled
	return next
}

func (o *Order) departure(ticket int) time.Time { return o.Rides[o.Tickets[ticket].Ride].From.Time }
