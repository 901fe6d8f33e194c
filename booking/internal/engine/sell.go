package engine

import (
	"slices"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/seats"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// place decides a new order, and records it unless it is rejected.
func (d *draft) place(o *order.Order, waitlist bool) *order.Order {
	if id, ok := d.state.byKey[o.Key]; ok { // An earlier writer stored it while this one waited in the queue.
		return d.order(id)
	}
	var refusal order.Refusal
	switch {
	case !d.onSale(o):
		refusal = order.NotOnSale
	case d.tooManyUnpaid(o):
		refusal = order.TooManyUnpaid
	case d.conflicts(o):
		refusal = order.PassengerConflict
	case d.choose(o, o.AllowSeatChange):
		o.State, o.Deadline = order.Held, holdDeadline(o, d.now, d.terms.Hold)
	case waitlist && d.waitlistFull(o):
		refusal = order.WaitlistFull
	case waitlist:
		o.State, o.Deadline = order.Waitlisted, d.terms.waitlistDeadline(o)
	case !o.AllowSeatChange && d.choose(o, true):
		refusal = order.SeatChangeNeeded
	default:
		refusal = order.SoldOut
	}
	if refusal != "" {
		rejected := outline(o, order.Rejected)
		rejected.Reason = refusal
		return &rejected
	}
	d.put(o)
	return o
}

func (d *draft) onSale(o *order.Order) bool {
	for _, ride := range o.Rides {
		at := d.state.locate(ride.ID)
		closed := !d.now.Before(at.departs.Add(-d.terms.CloseBefore))
		if !at.served || closed || d.status(at.Run).Cancelled || d.train(at.Run) == nil {
			return false
		}
	}
	return true
}

// conflicts reports whether a passenger of o has another ticket for one of its runs, or is on another train then.
// A place on a waitlist costs nothing and lasts for days, and anyone can type a stranger's document. So it stops only
// its own buyer, and only from ordering the same run.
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
	if other.State == order.Waitlisted && !sameHolder(o, other) {
		return false
	}
	for i := range other.Tickets {
		if hash, ok := other.Document(i); !ok || hash != document || !other.Live(i) {
			continue
		}
		theirs := d.state.locate(other.RideOf(i).ID)
		travelling := other.Occupies(i) && other.Tickets[i].Change.Usable()
		for _, ride := range o.Rides {
			ours := d.state.locate(ride.ID)
			overlap := ours.departs.Before(theirs.arrives) && theirs.departs.Before(ours.arrives)
			if ours.Run == theirs.Run || overlap && travelling {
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
		for p := range wants {
			wants[p] = wantOf(&o.Tickets[r*party+p])
		}
		at := d.state.locate(ride.ID)
		found, ok := d.train(at.Run).Choose(at.From, at.To, wants, allowChange)
		if !ok {
			return false
		}
		chosen = append(chosen, found...)
	}
	for i, found := range chosen {
		o.Tickets[i].Seats = d.state.soldSeats(o.RideOf(i).ID, found)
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
