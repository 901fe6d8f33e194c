package tickets

import (
	"cmp"
	"slices"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/barcode"
)

// List says what has become of the tickets for a service date, as e has them. The time now must not be later than that.
func (s *Issuer) List(e *engine.Engine, t *timetable.Timetable, date timetable.Date, now time.Time) barcode.List {
	list := barcode.List{
		Format: barcode.ListFormat, Date: date.String(), MadeAt: now.Truncate(time.Second), Keys: s.Keys(),
		Trains: []barcode.Train{}, Void: map[string]string{}, Changed: map[string]barcode.Place{},
	}
	for _, run := range t.Runs(date) {
		addRun(&list, run.Number(), run.Key(), e.TicketsOfRun(run))
	}
	for _, run := range e.LostRuns(date.String()) {
		addRun(&list, "", run.Key, run.Tickets)
	}
	return list
}

// addRun takes a number that the timetable no longer has from the tickets.
func addRun(list *barcode.List, number, key string, tickets []engine.Ticket) {
	train := barcode.Train{Number: number, Runs: []string{key}}
	for _, t := range tickets {
		o, i := t.Order, t.Index
		ticket, ride := &o.Tickets[i], o.RideOf(i)
		train.Number = cmp.Or(train.Number, ride.Number)
		if !slices.Contains(train.Runs, ride.RunKey()) {
			train.Runs = append(train.Runs, ride.RunKey())
		}
		switch state := o.TicketState(i); {
		case state == order.Refunded, state == order.Exchanged:
			list.Void[o.TicketID(i)] = cmp.Or(string(ticket.Reason), string(state))
		case state != order.Paid, ticket.Change == "":
		case ticket.Change.Usable():
			list.Changed[o.TicketID(i)] = placeOf(o, i)
		default:
			list.Void[o.TicketID(i)] = string(ticket.Change)
		}
	}
	list.Trains = append(list.Trains, train)
}
