package engine

import (
	"slices"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// wait puts an order on the waitlists of those of its choices that have room there.
func (d *draft) wait(request Request, choices []*order.Order) (*order.Order, error) {
	if choices = slices.DeleteFunc(choices, d.waitlistFull); len(choices) == 0 {
		return nil, order.WaitlistFull
	}
	if slices.ContainsFunc(choices, request.dearer) {
		return nil, order.PriceChanged
	}
	o := order.AnyOf(choices)
	o.State, o.Deadline = order.Waitlisted, d.terms.waitlistDeadline(o)
	d.put(o)
	return o, nil
}

func (d *draft) waitlistFull(o *order.Order) bool {
	return slices.ContainsFunc(o.Rides, func(ride *order.Ride) bool {
		key := d.state.locate(ride.ID).Run
		return len(d.stored(key).waitlist)+len(d.waitlists[key]) >= maxWaitlist
	})
}

// offer turns each order that waits for one of some runs into a hold if a choice of it now fits, the earliest first.
func (d *draft) offer(keys []timetable.Run) {
	var waiting []uint64
	for _, key := range keys {
		waiting = append(append(waiting, d.stored(key).waitlist...), d.waitlists[key]...)
	}
	slices.Sort(waiting)
	for _, id := range slices.Compact(waiting) {
		if d.order(id).State != order.Waitlisted {
			continue
		}
		for _, o := range d.order(id).Choices() {
			if !d.onSale(o) || d.conflicts(o) {
				continue
			}
			if o = o.Clone(); d.choose(o, o.AllowSeatChange) {
				d.retimeAll(o)
				o.State, o.Deadline = order.Held, holdDeadline(o, d.now, d.terms.WaitlistHold)
				d.put(o)
				break
			}
		}
	}
}

// fallBack keeps an order on the waitlist for its alternatives, if next ends it because its best choice is off sale.
func (d *draft) fallBack(before, next *order.Order) *order.Order {
	ended := next.State == order.Expired || next.Reason != ""
	if before == nil || before.Alternatives == nil || !ended || d.onSale(before) {
		return next
	}
	choices := slices.DeleteFunc(before.Choices(), d.offSale)
	if len(choices) == 0 {
		return next
	}
	o := order.AnyOf(choices).Clone()
	d.retimeAll(o)
	o.Deadline = d.terms.waitlistDeadline(o)
	return o
}

// retimeAll brings a fresh Clone of a choice up to date. The review looks only at an order's best one.
func (d *draft) retimeAll(o *order.Order) {
	for position, ride := range o.Rides {
		d.retime(o, position, d.state.locate(ride.ID))
	}
}
