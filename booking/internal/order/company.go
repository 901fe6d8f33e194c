package order

import (
	"slices"
	"time"
)

// CheckCompany returns CompanionNeeded if giving up some tickets would leave on a train only passengers whose type must
// be accompanied. Otherwise a companion could be bought for the sake of their fares, and then refunded.
func (o *Order) CheckCompany(tickets []int, accompanied func(passengerType string) bool, now time.Time) error {
	boards := func(i int) bool {
		return o.TicketState(i) == Paid && o.Tickets[i].Change.Usable() && !o.tooLateToRefund(i, now)
	}
	dependant := func(i int) bool { return accompanied(o.Tickets[i].Type) }
	companion := func(i int) bool { return !dependant(i) && !o.Tickets[i].awaitsExchange() }
	for _, leaving := range tickets {
		if dependant(leaving) || !boards(leaving) {
			continue
		}
		staying := o.TicketsWhere(func(i int) bool {
			return o.Tickets[i].Ride == o.Tickets[leaving].Ride && boards(i) && !slices.Contains(tickets, i)
		})
		if slices.ContainsFunc(staying, dependant) && !slices.ContainsFunc(staying, companion) {
			return CompanionNeeded
		}
	}
	return nil
}
