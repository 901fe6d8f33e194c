package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/seats"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// ErrSeatTaken refuses a seat that was asked for by name.
var ErrSeatTaken = errors.New("the seat is sold or kept back")

// SeatsOnSale lists the seats of a class that are free throughout a ride, on a run that has had an order.
func (e *Engine) SeatsOnSale(ride timetable.Ride, class string) []seats.Place {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	ride = e.state.ownRide(ride)
	if r := e.state.runs[ride.Run]; r != nil && r.train != nil {
		return r.train.OnSale(class, ride.From, ride.To)
	}
	return nil
}

// MoveSeat gives paid ticket i another seat of its class for the whole ride, which must not be over.
func (e *Engine) MoveSeat(ctx context.Context, number order.Number, i int, to seats.Place) (*order.Order, error) {
	return e.change(ctx, number, func(d *draft, o *order.Order) (*order.Order, error) {
		if o.TicketState(i) != order.Paid {
			return nil, order.WrongState
		}
		ticket, ride := &o.Tickets[i], o.RideOf(i)
		at := d.state.locate(ride.ID)
		if !at.served || !d.now.Before(at.arrives) || d.train(at.Run) == nil {
			return nil, order.WrongState
		}
		moved := d.state.soldSeats(ride.ID, []seats.Seat{{Car: to.Car, Label: to.Label, From: at.From, To: at.To}})
		if slices.Equal(moved, ticket.UsableSeats()) {
			return o, nil
		}
		if !slices.Contains(d.train(at.Run).OnSale(ticket.Class, at.From, at.To), to) {
			return nil, ErrSeatTaken
		}
		o = o.Clone()
		o.Tickets[i].Seats, o.Tickets[i].Change = moved, order.Reseated
		return o, nil
	})
}

// AnnounceDelay stores how late a run is. The Row of the result is new only if the minutes or the note are.
func (e *Engine) AnnounceDelay(ctx context.Context, run timetable.Run, minutes int, note string) (ledger.Delay, error) {
	announced := make(chan ledger.Delay, 1)
	_, err := e.doOn(ctx, run.Date, func(d *draft) (*order.Order, error) {
		status := d.status(run)
		if was := status.Delay; was.Row == 0 || was.Minutes != minutes || was.Note != note {
			status.Delay = ledger.Delay{Minutes: minutes, Note: note, Row: d.nextSeq()}
			d.setStatus(run, status)
		}
		announced <- status.Delay
		return nil, nil
	})
	if err != nil {
		return ledger.Delay{}, err
	}
	return <-announced, nil
}

// Day is the latest of the railway's days that has a row in the ledger. No earlier one can gain another.
func (e *Engine) Day() timetable.Date {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	return e.state.day
}

// OpenDay makes today the Day, with a row that says nothing else.
func (e *Engine) OpenDay(ctx context.Context) error {
	_, err := e.do(ctx, func(d *draft) (*order.Order, error) {
		if d.day > d.state.day {
			d.write(ledger.Entry{})
		}
		return nil, nil
	})
	return err
}
