package engine

import (
	"slices"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/seats"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// place decides a new order, and records the outcome even if it is a refusal.
func (d *draft) place(o *order.Order, waitlist bool) *order.Order {
	if id, ok := d.state.byKey[o.Key]; ok { // An earlier writer stored it while this one waited in the queue.
		return d.order(id)
	}
	var refusal order.Refusal
	switch {
	case !d.onSale(o):
		refusal = order.NotOnSale
	case d.state.unpaid[o.Buyer]+d.unpaid[o.Buyer] >= d.terms.MaxUnpaid:
		refusal = order.TooManyUnpaid
	case d.conflicts(o):
		refusal = order.PassengerConflict
	case d.choose(o, o.AllowSeatChange):
		o.State, o.Deadline = order.Held, holdDeadline(o, d.now, d.terms.Hold)
	case waitlist && d.waitlistFull(o):
		refusal = order.WaitlistFull
	case waitlist:
		_, closes := d.terms.Period(d.state.locate(o.Rides[0].ID).departs)
		o.State, o.Deadline = order.Waitlisted, closes.UnixMilli()
	case !o.AllowSeatChange && d.choose(o, true):
		refusal = order.SeatChangeNeeded
	default:
		refusal = order.SoldOut
	}
	if refusal != "" {
		o = &order.Order{Number: o.Number, Key: o.Key, Digest: o.Digest, Account: o.Account, State: order.Rejected, Reason: refusal}
	}
	d.put(o)
	return o
}

func (d *draft) onSale(o *order.Order) bool {
	for _, ride := range o.Rides {
		at := d.state.locate(ride.ID)
		if !at.exact || d.status(at.Run).Cancelled || d.train(at.Run) == nil || !d.now.Before(at.departs.Add(-d.terms.CloseBefore)) {
			return false
		}
	}
	return true
}

// conflicts reports whether a passenger of o has another ticket for one of its runs, or is on another train at the time.
// A place on one train's waitlist does not stop anyone from buying another train.
func (d *draft) conflicts(o *order.Order) bool {
	for _, document := range o.Personal.Documents {
		for _, ids := range [...][]uint64{d.state.byDocument[document], d.byDocument[document]} {
			for _, id := range ids {
				if id != o.Number.ID && d.clashes(o, d.order(id), document) {
					return true
				}
			}
		}
	}
	return false
}

func (d *draft) clashes(o, other *order.Order, document order.Hash) bool {
	for i := range other.Tickets {
		if holder, ok := other.Document(i); !ok || holder != document || !other.Occupies(i) && other.State != order.Waitlisted {
			continue
		}
		theirs := d.state.locate(other.Rides[other.Tickets[i].Ride].ID)
		for _, ride := range o.Rides {
			ours := d.state.locate(ride.ID)
			overlap := theirs.found && ours.departs.Before(theirs.arrives) && theirs.departs.Before(ours.arrives)
			if ours.Run == theirs.Run || overlap && other.Occupies(i) {
				return true
			}
		}
	}
	return false
}

// choose gives every ticket of o its seats, or leaves o as it was. The rides of one order are on different runs.
func (d *draft) choose(o *order.Order, allowChange bool) bool {
	party := len(o.Tickets) / len(o.Rides)
	chosen := make([][]seats.Seat, 0, len(o.Tickets))
	wants := make([]seats.Want, party)
	for r, ride := range o.Rides {
		for p, ticket := range o.Tickets[r*party:][:party] {
			wants[p] = seats.Want{Class: ticket.Class, Letter: ticket.Letter, Level: ticket.Berth}
		}
		at := d.state.locate(ride.ID)
		found, ok := d.train(at.Run).Choose(at.From, at.To, wants, allowChange)
		if !ok {
			return false
		}
		chosen = append(chosen, found...)
	}
	for i, found := range chosen {
		ticket := &o.Tickets[i]
		ride := o.Rides[ticket.Ride]
		at := d.state.locate(ride.ID)
		ticket.Seats = make([]order.Seat, len(found))
		for j, seat := range found {
			part, id := at.Part(seat.From, seat.To), ride.ID
			if len(found) > 1 {
				id = part.ID()
			}
			ticket.Seats[j] = order.Seat{Car: seat.Car, Label: seat.Label, Part: id, From: part.Origin().ID, To: part.Destination().ID}
		}
	}
	return true
}

func (d *draft) waitlistFull(o *order.Order) bool {
	return slices.ContainsFunc(o.Rides, func(ride *order.Ride) bool {
		key := d.state.locate(ride.ID).Run
		return len(d.stored(key).waitlist)+len(d.waitlists[key]) >= maxWaitlist
	})
}

// offer turns each waiting order that now fits into a hold, the earliest first.
func (d *draft) offer(key timetable.Run) {
	for _, id := range slices.Concat(d.stored(key).waitlist, d.waitlists[key]) {
		o := d.order(id)
		if o.State != order.Waitlisted || !d.onSale(o) || d.conflicts(o) {
			continue
		}
		if o = o.Clone(); d.choose(o, o.AllowSeatChange) {
			o.State, o.Deadline = order.Held, holdDeadline(o, d.now, d.terms.WaitlistHold)
			d.put(o)
		}
	}
}
