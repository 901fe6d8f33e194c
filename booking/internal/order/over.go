package order

import (
	"strings"
	"time"
)

// DayOf is the service date, as YYYY-MM-DD, that a run's key or a ride's id starts with.
func DayOf(key string) string {
	day, _, _ := strings.Cut(key, "_")
	return day
}

// LastDay is the service date of the order's last run or, if it has none, the date on which it was numbered.
func (o *Order) LastDay() (day string) {
	if len(o.Rides) == 0 {
		return time.UnixMilli(int64(o.Number.ID>>(epochBits+countBits)) + originMillis).UTC().Format(time.DateOnly)
	}
	for _, ride := range o.Rides {
		day = max(day, DayOf(ride.ID))
	}
	return day
}

// Settled reports whether nothing is left to do about the order, for the writer or for staff, once its runs are over.
func (o *Order) Settled() bool {
	for i := range o.Tickets {
		if o.Occupies(i) && !o.Tickets[i].Change.Usable() {
			return false
		}
	}
	return !o.HasDeadline() && !o.HasRefund(Owed) && !o.HasRefund(Failed) && !o.AwaitsExchange()
}

// Travels reports whether the order's passengers are known, and have or once had a claim to travel on it.
// The order may be nil.
func (o *Order) Travels() bool {
	return o != nil && o.Personal != nil && o.State != Cancelled && o.State != Expired
}
