package order

import (
	"slices"
	"time"
)

// CheckCompany returns CompanionNeeded if giving up some tickets would leave on a train only passengers whose type must
// be accompanied. Otherwise a companion could be bought for the sake of their fares, and then refunded.
func (o *Order) CheckCompany(tickets []int, accompanied func(passengerType string) bool, now time.Time) error {
	for _, leaving := range tickets {
		if accompanied(o.Tickets[leaving].Type) {
			continue
		}
		staying := o.TicketsWhere(func(i int) bool {
			onTrain := o.Tickets[i].Ride == o.Tickets[leaving].Ride && o.TicketState(i) == Paid
			return onTrain && !slices.Contains(tickets, i) && !o.tooLateToRefund(i, now)
		})
		dependant := func(i int) bool { return accompanied(o.Tickets[i].Type) }
		companion := func(i int) bool { return !dependant(i) && !o.Tickets[i].awaitsExchange() }
		if slices.ContainsFunc(staying, dependant) && !slices.ContainsFunc(staying, companion) {
			return CompanionNeeded
		}
	}
	return nil
}
