package engine

import (
	"errors"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/seats"
)

// place decides a new order, and records it unless it is rejected.
func (d *draft) place(request Request) *order.Order {
	if id, ok := d.state.byKey[request.Order.Key]; ok { // An earlier writer stored it while this one was queued.
		return d.order(id)
	}
	o, err := d.sell(request)
	if refusal, refused := errors.AsType[order.Refusal](err); refused {
		rejected := outline(request.Order, order.Rejected)
		rejected.Reason = refusal
		return &rejected
	}
	return o
}

// sell gives an order the first of its choices that has room. It fails only with an order.Refusal.
// A conflict does not lead on to the next choice, or buyers could probe where others travel, and go uncounted.
func (d *draft) sell(request Request) (*order.Order, error) {
	if err := d.checkExchange(request.Order); err != nil {
		return nil, err
	}
	choices := slices.DeleteFunc(request.Order.Choices(), d.offSale)
	switch {
	case len(choices) == 0:
		return nil, order.NotOnSale
	case d.tooManyUnpaid(request.Order):
		return nil, order.TooManyUnpaid
	}
	for _, o := range choices {
		if d.conflicts(o) {
			return nil, order.PassengerConflict
		}
		if d.choose(o, o.AllowSeatChange) {
			return d.hold(request, o)
		}
	}
	fitsWithChange := func(o *order.Order) bool { return d.choose(o, true) }
	switch {
	case request.Waitlist:
		return d.wait(request, choices)
	case !request.Order.AllowSeatChange && slices.ContainsFunc(choices, fitsWithChange):
		return nil, order.SeatChangeNeeded
	}
	return nil, order.SoldOut
}

// hold records the choice of a request that has got seats.
func (d *draft) hold(request Request, o *order.Order) (*order.Order, error) {
	if request.dearer(o) {
		return nil, order.PriceChanged
	}
	o.State, o.Deadline = order.Held, holdDeadline(o, d.now, d.terms.Hold)
	if o.Exchange != nil {
		return d.holdExchange(o, request.MaxFee)
	}
	d.put(o)
	return o, nil
}

func (d *draft) offSale(o *order.Order) bool { return !d.onSale(o) }

func (d *draft) onSale(o *order.Order) bool {
	for _, ride := range o.Rides {
		at := d.state.locate(ride.ID)
		closed := !d.now.Before(at.departs.Add(-d.terms.CloseBefore)) || at.Date < d.state.horizon.Before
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
		if hash, ok := other.Document(i); !ok || hash != document || !other.Live(i) || o.Replaces(other, i) {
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
