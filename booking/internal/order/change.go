package order

import (
	"slices"
	"time"
)

// longestConnection is the longest wait between two rides that makes them one journey.
const longestConnection = 12 * time.Hour

// Change is what a newer timetable or fleet has done to a ticket.
type Change string

// Changes after which the ticket is still good.
const (
	Retimed  Change = "retimed"
	Reseated Change = "reseated"
	// Restored follows one of the changes below, when that is undone.
	Restored Change = "restored"
)

// Changes after which it cannot be used. It keeps its seats as they were sold, in case the change is undone.
const (
	Withdrawn   Change = "withdrawn"
	StopDropped Change = "stop_dropped"
	NoSeat      Change = "no_seat"
)

// Usable reports whether a ticket with this change, or with none, lets its passenger travel.
func (c Change) Usable() bool { return c != Withdrawn && c != StopDropped && c != NoSeat }

// UsableSeats returns the seats that the ticket's passenger can sit in.
func (t *Ticket) UsableSeats() []Seat {
	if !t.Change.Usable() {
		return nil
	}
	return t.Seats
}

// Disrupted reports whether the railway has changed or ended a ticket of the order. The party may not want to travel
// in part, so all of its tickets can then be refunded without a fee.
func (o *Order) Disrupted() bool {
	return o.Reason != "" || slices.ContainsFunc(o.Tickets, func(t Ticket) bool { return t.Change != "" })
}

// Retime moves the ride at a position to new times, in an order that is a fresh Clone.
func (o *Order) Retime(position int, departs, arrives time.Time) {
	ride := *o.Rides[position]
	ride.From, ride.To = ride.From.movedTo(departs), ride.To.movedTo(arrives)
	o.Rides = slices.Clone(o.Rides)
	o.Rides[position] = &ride
	for i := range o.Tickets {
		if ticket := &o.Tickets[i]; ticket.Ride == position && o.Live(i) && ticket.Change.Usable() {
			ticket.Change = Retimed
		}
	}
}

// SoldTime is the time that the ticket was sold with, moved since or not.
func (c Call) SoldTime() time.Time {
	if c.Sold.IsZero() {
		return c.Time
	}
	return c.Sold
}

func (c Call) movedTo(at time.Time) Call {
	if c.Time, c.Sold = at, c.SoldTime(); c.Sold.Equal(at) {
		c.Sold = time.Time{}
	}
	return c
}

// EndTickets is the railway ending the live ones among some tickets. Paid ones are refunded in full. An unpaid order
// has one price, and so is cancelled whole. It returns o itself if none of them is live.
func (o *Order) EndTickets(tickets []int, reason Refusal) *Order {
	tickets = slices.DeleteFunc(slices.Clone(tickets), func(i int) bool { return i >= len(o.Tickets) || !o.Live(i) })
	if len(tickets) == 0 {
		return o
	}
	next := o.Clone()
	next.Reason = reason // This makes it Disrupted, so there is no fee.
	if o.Unpaid() {
		next = next.End(Cancelled)
	} else {
		next = next.Refund(tickets, nil, time.Time{})
	}
	for _, i := range tickets {
		next.Tickets[i].Reason = reason
	}
	return next
}

// LoseRun is what a run that stops at the time since does to the order. It ends the tickets for the run, unless their
// ride was over by then, and those for a connection that can no longer be reached. The rest is the passengers' choice.
func (o *Order) LoseRun(onRun func(*Ride) bool, since time.Time) *Order {
	lost := o.TicketsWhere(func(i int) bool {
		over := !since.Before(o.RideOf(i).To.Time) && o.Tickets[i].Change.Usable()
		return o.Live(i) && onRun(o.RideOf(i)) && !over
	})
	onward := o.TicketsWhere(func(i int) bool {
		leadsHere := func(first int) bool { return o.connects(first, i) }
		return o.Live(i) && since.Before(o.RideOf(i).From.Time) && slices.ContainsFunc(lost, leadsHere)
	})
	next := o.EndTickets(append(lost, onward...), RunCancelled)
	for _, i := range onward {
		next.Tickets[i].Reason = ConnectionLost
	}
	return next
}

// connects reports whether ticket next takes the passenger of ticket first on with the same journey, and not back.
func (o *Order) connects(first, next int) bool {
	a, b := &o.Tickets[first], &o.Tickets[next]
	if a.Passenger != b.Passenger || b.Ride != a.Ride+1 {
		return false
	}
	in, out := o.Rides[a.Ride], o.Rides[b.Ride]
	return out.To.Station != in.From.Station && out.From.Time.Sub(in.To.Time) <= longestConnection
}
