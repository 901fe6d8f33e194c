package engine

import (
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// Terms are the railway's rules of sale.
type Terms struct {
	// Hold is how long a buyer has to pay, and WaitlistHold how long one who is offered freed seats has.
	Hold, WaitlistHold time.Duration
	// A ride goes on sale PresaleDays before its date, when the clock at its station shows ReleaseAt.
	PresaleDays int
	ReleaseAt   time.Duration
	// CloseBefore is how long before departure its sale ends.
	CloseBefore time.Duration
	// MaxUnpaid limits the holds and waitlisted orders of one buyer, and of one waiting-room session.
	MaxUnpaid int
	Fees      order.Fees
	// MaxExchanges is how often a ticket, and those that replace it, may be exchanged.
	MaxExchanges int
}

// Period is when a ride is on sale, from its departure in the station's zone.
func (t Terms) Period(departs time.Time) (opens, closes time.Time) {
	day := timetable.DateOf(departs) - timetable.Date(t.PresaleDays)
	return day.At(t.ReleaseAt, departs.Location()), departs.Add(-t.CloseBefore)
}

// holdDeadline never lets a hold outlast the train's departure.
func holdDeadline(o *order.Order, now time.Time, hold time.Duration) int64 {
	return min(now.Add(hold).UnixMilli(), o.Rides[0].From.Time.UnixMilli())
}

// waitlistDeadline is when the sale of the order's first ride closes.
func (t Terms) waitlistDeadline(o *order.Order) int64 {
	return o.Rides[0].From.Time.Add(-t.CloseBefore).UnixMilli()
}
