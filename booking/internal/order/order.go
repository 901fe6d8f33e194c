// Package order is what the railway remembers of a sale, and the rules by which it changes. No I/O, no clock.
//
// An Order is never changed in place: each rule returns a changed copy, so any goroutine may keep and read one.
// At every step, the charges less the refunds equal the price of the paid tickets plus the fees kept. Where tickets
// have been exchanged, that holds for the earlier and later orders together.
package order

import (
	"slices"
	"strings"
	"time"
)

// State is where an order, or one of its tickets, stands.
type State string

// The states. Queued and Rejected orders are not stored, though release 0.1.0 stored the rejected ones.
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
	Exchanged    State = "exchanged"
)

// States lists every state.
var States = []State{Queued, Rejected, Waitlisted, Held, Paid, Cancelled, Expired, PartRefunded, Refunded, Exchanged}

// Hash stands for a document without revealing it.
type Hash [16]byte

// Order is one purchase: every passenger on every ride.
type Order struct {
	Number Number
	// Key is the buyer's idempotency key, and Digest a keyed hash of what was sent with it.
	Key    [16]byte
	Digest uint64
	State  State
	// Reason says why the order was rejected, or why the railway last ended some of its tickets.
	Reason Refusal
	// Account is zero for a guest.
	Account int64
	// Buyer is whom the limit on unpaid orders counts against, as it does against Session.
	Buyer uint64
	// Session is the waiting-room session in which the order was placed.
	Session string
	// Deadline, in Unix milliseconds, ends a hold or a place on the waitlist, or erases the documents that Erase kept.
	Deadline        int64
	Currency        string
	AllowSeatChange bool
	// Notify means that the buyer left a contact.
	Notify  bool
	Rides   []*Ride
	Tickets []Ticket
	// Rank says which Choice the rides and tickets are. Alternatives are the worse ones, until the order has seats.
	Rank         int
	Alternatives []Choice
	// Exchange is nil unless the order replaces earlier tickets.
	Exchange *Exchange
	// Checkout is the provider's payment page, from when the buyer asks for one until the hold ends: its address is
	// long.
	Checkout Checkout
	// Charges are the provider's payments, each of the amount Due. If one paid the order, it is the first.
	Charges []string
	Refunds []Refund
	// Personal is nil for a rejected order, and once erased.
	Personal *Personal
}

// Personal is everything in an order that tells who travels. It is stored apart, so that it can be erased.
type Personal struct {
	// Documents has one hash for each passenger.
	Documents []Hash
	// Sealed is the encrypted names, documents and contact. It is nil once the buyer has deleted their account.
	Sealed []byte
	// Row is the ledger row that holds this, or zero until one does.
	Row uint64
}

// Ride is a ride as its passengers were last told. It says enough to show the ticket if a later timetable lacks it.
type Ride struct {
	ID       string
	Number   string
	From, To Call
}

// RunKey is the key that the ride's run had when the ride was sold.
func (r *Ride) RunKey() string {
	key, _, _ := strings.Cut(r.ID, ".")
	return key
}

// Call is where and when a ride starts or ends.
type Call struct {
	Station, Name string
	// Time is in the station's zone.
	Time time.Time
	// Sold is the time that the ticket was sold with, if a newer timetable has moved it, and otherwise zero.
	Sold time.Time
}

// Ticket is one passenger on one ride.
type Ticket struct {
	// Ride and Passenger are positions in the order's rides and passengers.
	Ride, Passenger int
	Class           string
	// Letter and Berth are what the passenger asked for.
	Letter, Berth string
	// Type is the passenger's type, such as "child". It is empty for the full fare.
	Type                string
	Price               int64
	Refunded, Exchanged bool
	// Successor is the order that has replaced the ticket, or that will once it is paid.
	Successor Number
	// Fee is what the railway kept of a refunded or exchanged ticket.
	Fee int64
	// MinFee is the least that a refund costs, which the ticket has taken over in an exchange.
	MinFee int64
	// Holder is the account of the passenger, once they have claimed the ticket.
	Holder int64
	Seats  []Seat
	// Change is what a newer timetable or fleet has done to the ticket, if anything.
	Change Change
	// Reason says why the railway ended the ticket, if it did.
	Reason Refusal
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

// HasRefund reports whether one of the order's refunds is in the given state.
func (o *Order) HasRefund(state RefundState) bool {
	return slices.ContainsFunc(o.Refunds, func(r Refund) bool { return r.State == state })
}

// Unpaid reports whether the order is a hold or on the waitlist, and so has a deadline.
func (o *Order) Unpaid() bool { return o.State == Held || o.State == Waitlisted }

// TicketState is the state of ticket i.
func (o *Order) TicketState(i int) State {
	switch {
	case i >= len(o.Tickets): // The caller saw it before the waitlist gave the order a choice with fewer tickets.
		return Cancelled
	case o.Tickets[i].Refunded:
		return Refunded
	case o.Tickets[i].Exchanged:
		return Exchanged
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

// Live reports whether ticket i is paid, held or on the waitlist.
func (o *Order) Live(i int) bool { return o.Occupies(i) || o.State == Waitlisted }

// Excludes reports whether ticket i, which is live, keeps its passenger from a ride: that is on the same run, or they
// are travelling then.
func (o *Order) Excludes(i int, ride *Ride) bool {
	own := o.RideOf(i)
	overlap := own.From.Time.Before(ride.To.Time) && ride.From.Time.Before(own.To.Time)
	return own.RunKey() == ride.RunKey() || overlap && o.Occupies(i) && o.Tickets[i].Change.Usable()
}

// RideOf returns the ride of ticket i.
func (o *Order) RideOf(i int) *Ride { return o.Rides[o.Tickets[i].Ride] }

// TicketsWhere returns the positions of the tickets that pass a test.
func (o *Order) TicketsWhere(test func(i int) bool) (positions []int) {
	for i := range o.Tickets {
		if test(i) {
			positions = append(positions, i)
		}
	}
	return positions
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
