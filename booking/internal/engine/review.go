package engine

import (
	"slices"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/seats"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// A writer's timetable and fleet may be newer than the ledger. So before it decides anything else, it reviews the
// tickets for rides that have not left, and stores what has become of them. Reviewing again changes nothing.

// reviewAfterArrival keeps a run in the review that now ends earlier than some of its tickets were sold to start.
const reviewAfterArrival = 24 * time.Hour

// startReview lists every run for review.
func (d *draft) startReview() {
	d.unreviewed, d.reviewDue = d.state.allRuns(), false
}

// reviewSome reviews as many runs as one batch takes.
func (d *draft) reviewSome() {
	for ; len(d.unreviewed) > 0 && len(d.rows) < maxOwnRows; d.unreviewed = d.unreviewed[1:] {
		r := d.unreviewed[0]
		if r.lostKey != "" {
			d.review(r)
		} else if d.now.Before(r.key.Whole().Arrives().Add(reviewAfterArrival)) {
			d.review(r)
			d.markFreed(r.key) // A newer fleet may have seats for those who wait.
		}
	}
}

// review goes through a run's orders, oldest first.
func (d *draft) review(r *run) {
	// fitted has the seats of the tickets so far, so that of two with one place the later is the one to move.
	var fitted *seats.Train
	if r.train != nil {
		fitted = d.state.newTrain(r.key)
	}
	for _, id := range d.ordersOf(r) {
		o := d.order(id)
		for position, ride := range o.Rides {
			if !d.state.isOn(ride, r) {
				continue
			}
			if next := d.reviewRide(o, position, fitted); next != o {
				d.put(next)
			}
		}
	}
}

// reviewRide returns o itself if the tickets for the ride at a position stand as they are.
func (d *draft) reviewRide(o *order.Order, position int, fitted *seats.Train) *order.Order {
	ride := o.Rides[position]
	at := d.state.locate(ride.ID)
	tickets := o.TicketsWhere(func(i int) bool { return o.Tickets[i].Ride == position && o.Live(i) })
	left := !d.now.Before(ride.From.Time) && (!at.served || !d.now.Before(at.departs))
	if len(tickets) == 0 || left {
		for _, i := range tickets {
			if fitted != nil && at.served {
				d.state.take(fitted, &o.Tickets[i])
			}
		}
		return o
	}
	next := o.Clone()
	switch {
	case fitted == nil:
		setChange(next, tickets, order.Withdrawn)
	case !at.served:
		setChange(next, tickets, order.StopDropped)
	default:
		d.retime(next, position, at)
		d.reseat(next, tickets, at, fitted)
	}
	unusable := next.TicketsWhere(func(i int) bool { return !next.Tickets[i].Change.Usable() })
	switch {
	case o.Unpaid() && fitted == nil:
		return next.EndTickets(unusable, order.RunCancelled)
	case o.Unpaid() && len(unusable) > 0:
		return next.EndTickets(unusable, order.Revoked)
	case next.Rides[position] != ride, slices.ContainsFunc(tickets, func(i int) bool { return differs(o, next, i) }):
		return next
	}
	return o
}

func differs(before, after *order.Order, i int) bool {
	return before.Tickets[i].Change != after.Tickets[i].Change || moves(before, after, i)
}

func setChange(o *order.Order, tickets []int, change order.Change) {
	for _, i := range tickets {
		o.Tickets[i].Change = change
	}
}

func (d *draft) retime(o *order.Order, position int, at location) {
	if ride := o.Rides[position]; ride.From.Time.Equal(at.departs) && ride.To.Time.Equal(at.arrives) {
		return
	}
	o.Retime(position, at.departs, at.arrives)
	switch o.State {
	case order.Held:
		o.Deadline = min(o.Deadline, o.Rides[0].From.Time.UnixMilli())
	case order.Waitlisted:
		o.Deadline = d.terms.waitlistDeadline(o)
	}
}

// reseat finds other seats for the tickets whose own the train no longer has. Those of one class stay together if the
// class has room for them all.
func (d *draft) reseat(o *order.Order, tickets []int, at location, fitted *seats.Train) {
	var misfits []int
	for _, i := range tickets {
		ticket := &o.Tickets[i]
		if !d.state.take(fitted, ticket) {
			d.state.release(fitted, ticket)
			misfits = append(misfits, i)
		} else if !ticket.Change.Usable() {
			ticket.Change = order.Restored
		}
	}
	for len(misfits) > 0 {
		class := o.Tickets[misfits[0]].Class
		party := slices.DeleteFunc(slices.Clone(misfits), func(i int) bool { return o.Tickets[i].Class != class })
		found := reseatMost(d.train(at.Run), at.Ride, o, party)
		setChange(o, party, order.NoSeat)
		for n, chosen := range found {
			ticket := &o.Tickets[party[n]]
			ticket.Seats, ticket.Change = d.state.soldSeats(o.RideOf(party[n]).ID, chosen), order.Reseated
			d.state.take(fitted, ticket)
		}
		misfits = slices.DeleteFunc(misfits, func(i int) bool { return slices.Contains(party, i) })
	}
}

// reseatMost returns seats for as many of a party as there is room for, from its first ticket on.
func reseatMost(train *seats.Train, ride timetable.Ride, o *order.Order, party []int) [][]seats.Seat {
	wants := make([]seats.Want, len(party))
	for n, i := range party {
		wants[n] = wantOf(&o.Tickets[i])
	}
	for ; len(wants) > 0; wants = wants[:len(wants)-1] {
		if found := train.Reseat(ride.From, ride.To, wants); found != nil {
			return found
		}
	}
	return nil
}
