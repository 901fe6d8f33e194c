// Package order is what the railway remembers of a sale, and the rules by which it changes. No I/O, no clock.
//
// An Order is never changed in place: each rule returns a changed copy, so any goroutine may keep and read one.
// At every step, the charges less the refunds equal the price of the paid tickets plus the fees kept.
package order

import (
	"slices"
	"time"
)

// State is where an order, or one of its tickets, stands.
type State string

// The states. Queued is the only one that is never stored.
const (
	Queued       State = "queued"
	Rejected     State = "rejected"
	Waitlisted   State = "waitlisted"
	Held         State = "held"
	Paid         State = "paid"
	Cancelled    State = "cancelled"
	Expired      State = "expired"
	PartRefunded State = "part_refunded"
	Refunded     State = "refunded"
)

// States lists every state.
var States = []State{Queued, Rejected, Waitlisted, Held, Paid, Cancelled, Expired, PartRefunded, Refunded}

// Hash stands for a document without revealing it.
type Hash [16]byte

// Order is one purchase: every passenger on every ride.
type Order struct {
	Number Number
	// Key is the buyer's idempotency key, and Digest a keyed hash of what was sent with it.
	Key    [16]byte
	Digest uint64
	State  State
	// Reason says why the order was rejected, or that its run was cancelled.
	Reason Refusal
	// Account is zero for a guest.
	Account int64
	// Buyer is whom the limit on unpaid orders counts against.
	Buyer uint64
	// Session is the waiting-room session in which the order was placed.
	Session string
	// Deadline, in Unix milliseconds, ends a hold or a place on the waitlist.
	Deadline        int64
	Currency        string
	AllowSeatChange bool
	// Notify means that the buyer left a contact.
	Notify  bool
	Rides   []*Ride
	Tickets []Ticket
	// Checkout is the provider's payment page, from when the buyer asks for one until the hold ends: its address is long.
	Checkout Checkout
	// Charges are the provider's payments. When the order has been paid, the first is the one that paid it.
	Charges []string
	Refunds []Refund
	// Personal is nil for a rejected order, and once erased.
	Personal *Personal
}

// Personal is everything in an order that tells who travels. It is stored apart, so that it can be erased.
type Personal struct {
	// Documents has one hash for each passenger.
	Documents []Hash
	// Sealed is the encrypted names, documents and contact.
	Sealed []byte
	// Row is the ledger row that holds this, or zero until one does.
	Row uint64
}

// Ride is a ride as it was sold. It says enough to show the ticket even if a later timetable lacks the train.
type Ride struct {
	ID       string
	Number   string
	From, To Call
}

// Call is where and when a ride starts or ends.
type Call struct {
	Station, Name string
	// Time is in the station's zone.
	Time time.Time
}

// Ticket is one passenger on one ride.
type Ticket struct {
	// Ride and Passenger are positions in the order's rides and passengers.
	Ride, Passenger int
	Class           string
	// Letter and Berth are what the passenger asked for.
	Letter, Berth string
	Price         int64
	Refunded      bool
	// Fee is what the railway kept of a refunded ticket.
	Fee int64
	// Holder is the account of the passenger, once they have claimed the ticket.
	Holder int64
	Seats  []Seat
}

// Seat is a place on the train for all or part of a ride. A standing place has no car and no label.
type Seat struct {
	Car   int
	Label string
	// Part is the id of the ride for which the seat is taken, between the stations From and To.
	Part, From, To string
}

// Checkout is a payment page at the provider.
type Checkout struct{ ID, URL string }

// Refund is money to give back from one charge. It is owed until Sent.
type Refund struct {
	Charge string
	Amount int64
	Sent   bool
}

// Total is the price of all the tickets, refunded or not.
func (o *Order) Total() int64 {
	var total int64
	for i := range o.Tickets {
		total += o.Tickets[i].Price
	}
	return total
}

// RefundedAmount is what has been granted back, whether sent yet or not.
func (o *Order) RefundedAmount() int64 {
	var total int64
	for _, refund := range o.Refunds {
		total += refund.Amount
	}
	return total
}

// Owes reports whether a refund is still to be sent.
func (o *Order) Owes() bool {
	return slices.ContainsFunc(o.Refunds, func(r Refund) bool { return !r.Sent })
}

// Unpaid reports whether the order is a hold or on the waitlist, and so has a deadline.
func (o *Order) Unpaid() bool { return o.State == Held || o.State == Waitlisted }

// TicketState is the state of ticket i.
func (o *Order) TicketState(i int) State {
	switch {
	case o.Tickets[i].Refunded:
		return Refunded
	case o.State == PartRefunded:
		return Paid
	}
	return o.State
}

// Occupies reports whether ticket i keeps its seats from anyone else.
func (o *Order) Occupies(i int) bool {
	state := o.TicketState(i)
	return state == Held || state == Paid
}

// Document returns the document of ticket i's passenger, unless it has been erased.
func (o *Order) Document(i int) (Hash, bool) {
	if o.Personal == nil {
		return Hash{}, false
	}
	return o.Personal.Documents[o.Tickets[i].Passenger], true
}

// Clone returns a copy whose fields, tickets, charges and refunds may be changed.
func (o *Order) Clone() *Order {
	next := *o
	next.Tickets, next.Charges, next.Refunds = slices.Clone(o.Tickets), slices.Clone(o.Charges), slices.Clone(o.Refunds)
	return &next
}
