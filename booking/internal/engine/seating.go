package engine

import (
	"slices"
	"time"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/seats"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// locator finds what the ledger names in the timetable and fleet of today, which may be newer than the rows.
// Only the goroutine that changes the state may use locate.
type locator struct {
	timetable *timetable.Timetable
	fleet     *fleet.Fleet
	known     map[string]location
}

// location is where a sold ride now lies. If it is not exact, a stop has gone and it reaches to that end of the run.
type location struct {
	timetable.Ride
	exact, found     bool
	departs, arrives time.Time
}

func (l *locator) locate(rideID string) location {
	at, ok := l.known[rideID]
	if !ok {
		if at.Ride, at.exact, at.found = l.timetable.Locate(rideID); at.found {
			at.departs, at.arrives = at.Departs(), at.Arrives()
		}
		l.known[rideID] = at
	}
	return at
}

func (l *locator) newTrain(r timetable.Run) *seats.Train {
	formation := l.fleet.Formation(r.Number())
	if formation == nil {
		return nil
	}
	return seats.New(formation, r.Legs())
}

// move takes or releases the seats of a ticket on its run's train, and returns why one does not fit, if so.
func (l *locator) move(train *seats.Train, ticket *order.Ticket, take bool) (misfit error) {
	for _, sold := range ticket.Seats {
		part := l.locate(sold.Part)
		seat := seats.Seat{Class: ticket.Class, Car: sold.Car, Label: sold.Label, From: part.From, To: part.To}
		if !take {
			train.Release(seat)
		} else if err := train.Take(seat); err != nil {
			misfit = err
		}
	}
	return misfit
}

// moves reports whether ticket i gains or loses its seats.
func moves(before, after *order.Order, i int) bool {
	return after.Occupies(i) != (before != nil && before.Occupies(i))
}

// seat brings the trains in line with an order, and notes the tickets that can no longer be honoured as sold.
func (s *state) seat(before, o *order.Order) {
	for i := range o.Tickets {
		if !moves(before, o, i) {
			continue
		}
		ticket, ride := &o.Tickets[i], o.Rides[o.Tickets[i].Ride]
		at, cause := s.locate(ride.ID), ""
		if !at.found {
			cause = "the timetable no longer has this run"
		} else if train := s.run(at.Run).train; train == nil {
			cause = "the fleet no longer has a train for this run"
		} else if misfit := s.move(train, ticket, o.Occupies(i)); !at.exact {
			cause = "the run no longer calls at both stations"
		} else if misfit != nil {
			cause = misfit.Error()
		} else if !at.departs.Equal(ride.From.Time) || !at.arrives.Equal(ride.To.Time) {
			cause = "the run has new times"
		}
		if cause != "" && o.Occupies(i) {
			s.displaced[o.Number.ID] = append(s.displaced[o.Number.ID], Displacement{Ticket: i, Cause: cause})
		}
	}
}

// keepCars passes over a car that a newer fleet lacks: there is nothing in it to sell.
func keepCars(train *seats.Train, before, after []int) {
	if train == nil {
		return
	}
	for _, car := range slices.Concat(before, after) {
		_ = train.Keep(car, slices.Contains(after, car))
	}
}
