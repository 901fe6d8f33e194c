package ledger

import (
	"bytes"
	"fmt"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// Decoder reads rows. Its orders share their rides and words, which keeps a million of them small.
// The zero value is ready for use by one goroutine.
type Decoder struct {
	words map[string]string
	rides map[string]*order.Ride
	// version is the format of the row in hand.
	version uint64
}

// Decode keeps no reference to row. An order whose personal data is in an earlier row, or has been erased
// since, gets a Personal with only Row set.
func (d *Decoder) Decode(row Row) (Entry, error) {
	if d.words == nil {
		d.words, d.rides = map[string]string{}, map[string]*order.Ride{}
	}
	r := open(row.Seq, row.Body)
	if d.version = r.uint(); d.version > formatVersion {
		const newer = "row %d has format %d and this release reads up to %d: use a newer Stanchion"
		return Entry{}, fmt.Errorf(newer, row.Seq, d.version, formatVersion)
	}
	var entry Entry
	switch kind := r.uint(); kind {
	case kindOrder, kindRecalled:
		entry.Order, entry.Recalled = d.order(&r), kind == kindRecalled
		if row.Documents != nil && !readPersonal(row, entry.Order) {
			r.fail()
		}
	case kindRun:
		entry.Run = d.run(&r)
	case kindTakeover:
		entry.Epoch, entry.Writer = r.uint(), r.text()
	case kindNotified:
		entry.Notified = r.uint()
	case kindEdition:
		entry.Edition = r.text()
	case kindArchived:
		entry.Archived = &Horizon{Before: timetable.Date(r.int()), Through: r.uint()}
		d.words, d.rides = map[string]string{}, map[string]*order.Ride{} // Or they would keep every ride.
	default:
		r.fail()
	}
	entry.Booked = d.booked(&r)
	if err := r.done(); err != nil {
		return Entry{}, fmt.Errorf("row %d: %w", row.Seq, err)
	}
	return entry, nil
}

func readPersonal(row Row, o *order.Order) bool {
	if o.Personal == nil {
		return false
	}
	r := open(row.Seq, row.Documents)
	o.Personal.Documents = list(&r, nil, func(hash *order.Hash) { copy(hash[:], r.bytes()) })
	if len(row.Personal) > 0 {
		o.Personal.Sealed = bytes.Clone(row.Personal)
	}
	return r.done() == nil
}

// usual is an order for one seat in one allocation, since much of a start goes to the allocator and the collector.
type usual struct {
	order   order.Order
	rides   [1]*order.Ride
	tickets [1]order.Ticket
	seats   [1]order.Seat
}

func (d *Decoder) order(r *reader) *order.Order {
	block := new(usual)
	o := &block.order
	o.Number = r.number()
	copy(o.Key[:], r.bytes())
	o.Digest = r.uint()
	o.State = order.State(d.word(r))
	o.Reason = order.Refusal(d.word(r))
	o.Account = r.int()
	o.Buyer = r.uint()
	o.Session = r.text()
	o.Deadline = r.int()
	o.Currency = d.word(r)
	o.AllowSeatChange = r.flag()
	o.Notify = r.flag()
	o.Rides, o.Tickets = d.journey(r, block.rides[:], block.tickets[:], block.seats[:])
	if d.version >= 2 {
		o.Rank = int(r.uint())
		o.Alternatives = list(r, nil, func(choice *order.Choice) {
			choice.Rank = int(r.uint())
			choice.Rides, choice.Tickets = d.journey(r, nil, nil, nil)
		})
		o.Exchange = r.exchange()
	}
	o.Checkout = order.Checkout{ID: r.text(), URL: r.text()}
	o.Charges = list(r, nil, func(charge *string) { *charge = r.text() })
	o.Refunds = list(r, nil, func(refund *order.Refund) { *refund = d.refund(r) })
	if row := r.uint(); row != 0 {
		o.Personal = &order.Personal{Row: row}
	}
	return o
}

func (d *Decoder) journey(
	r *reader, spareRides []*order.Ride, spareTickets []order.Ticket, spareSeats []order.Seat,
) ([]*order.Ride, []order.Ticket) {
	rides := list(r, spareRides, func(ride **order.Ride) { *ride = d.ride(r) })
	return rides, list(r, spareTickets, func(ticket *order.Ticket) {
		d.ticket(r, ticket, spareSeats)
		if spareSeats = nil; ticket.Ride < 0 || ticket.Ride >= len(rides) {
			r.fail()
		}
	})
}

func (d *Decoder) refund(r *reader) order.Refund {
	refund := order.Refund{Charge: r.text(), Amount: r.int(), State: order.Owed}
	if d.version >= 2 {
		refund.State = order.RefundState(d.word(r))
		refund.Problem, refund.Detail, refund.Attempt = d.word(r), d.word(r), int(r.uint())
	} else if r.flag() {
		refund.State = order.Sent
	}
	return refund
}

func (d *Decoder) ride(outer *reader) *order.Ride {
	encoded := outer.bytes()
	if ride, ok := d.rides[string(encoded)]; ok {
		return ride
	}
	r := &reader{rest: encoded}
	ride := &order.Ride{ID: r.text(), Number: d.word(r)}
	for _, call := range []*order.Call{&ride.From, &ride.To} {
		call.Station, call.Name = d.word(r), d.word(r)
		call.Time = r.time()
	}
	for _, sold := range []*time.Time{&ride.From.Sold, &ride.To.Sold} {
		if d.version >= 2 && r.flag() {
			*sold = r.time()
		}
	}
	if r.done() != nil {
		outer.fail()
		return nil
	}
	d.rides[string(encoded)] = ride
	return ride
}

func (d *Decoder) ticket(r *reader, ticket *order.Ticket, spareSeats []order.Seat) {
	*ticket = order.Ticket{
		Ride: int(r.uint()), Passenger: int(r.uint()), Class: d.word(r), Letter: d.word(r), Berth: d.word(r),
		Price: r.int(), Refunded: r.flag(), Fee: r.int(), Holder: r.int(),
	}
	ticket.Seats = list(r, spareSeats, func(seat *order.Seat) {
		*seat = order.Seat{Car: int(r.uint()), Label: d.word(r), Part: d.word(r), From: d.word(r), To: d.word(r)}
	})
	if d.version >= 2 {
		ticket.Change, ticket.Reason = order.Change(d.word(r)), order.Refusal(d.word(r))
		ticket.Type, ticket.MinFee, ticket.Successor, ticket.Exchanged = d.word(r), r.int(), r.number(), r.flag()
	}
}

// word reads text that many rows repeat.
func (d *Decoder) word(r *reader) string {
	encoded := r.bytes()
	if len(encoded) == 0 {
		return ""
	}
	word, ok := d.words[string(encoded)]
	if !ok {
		word = string(encoded)
		d.words[word] = word
	}
	return word
}
