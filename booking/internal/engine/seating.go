package engine

import (
	"slices"
	"time"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/seats"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// locator finds what the ledger names in the timetable and fleet of today, which may be newer than the rows.
// Only the goroutine that changes the state may use it.
type locator struct {
	timetable *timetable.Timetable
	fleet     *fleet.Fleet
	known     map[string]location
}

// location is where a sold ride now lies. If a stop has gone, it reaches to that end of the run.
type location struct {
	timetable.Ride
	// found is whether the timetable has the run, and served whether passengers can still board and alight as sold.
	found, served    bool
	departs, arrives time.Time
}

func (l *locator) locate(rideID string) location {
	at, ok := l.known[rideID]
	if !ok {
		if at.Ride, _, at.found = l.timetable.Locate(rideID); at.found {
			_, at.served = l.timetable.Ride(rideID)
			at.departs, at.arrives = at.Departs(), at.Arrives()
		}
		l.known[rideID] = at
	}
	return at
}

func (l *locator) newTrain(r timetable.Run) *seats.Train {
	formation := l.fleet.For(r)
	if formation == nil {
		return nil
	}
	return seats.New(formation, r.Legs())
}

func (l *locator) placeOf(class string, sold order.Seat) seats.Seat {
	part := l.locate(sold.Part)
	return seats.Seat{Class: class, Car: sold.Car, Label: sold.Label, From: part.From, To: part.To}
}

// take records a ticket's seats on its run's train, and reports whether the train has them as they were sold.
func (l *locator) take(train *seats.Train, ticket *order.Ticket) (fits bool) {
	fits = true
	for _, sold := range ticket.Seats {
		fits = train.Take(l.placeOf(ticket.Class, sold)) == nil && fits
	}
	return fits
}

func (l *locator) release(train *seats.Train, ticket *order.Ticket) {
	for _, sold := range ticket.Seats {
		train.Release(l.placeOf(ticket.Class, sold))
	}
}

// seatsOf returns the seats that ticket i keeps from anyone else. The order may be nil.
func seatsOf(o *order.Order, i int) []order.Seat {
	if o == nil || !o.Occupies(i) {
		return nil
	}
	return o.Tickets[i].Seats
}

// moves reports whether ticket i gains, loses or changes its seats.
func moves(before, after *order.Order, i int) bool {
	return !slices.Equal(seatsOf(before, i), seatsOf(after, i))
}

// moveSeats brings the trains in line with a change to an order. trainOf gives nil for a run that has no cars.
func (l *locator) moveSeats(before, after *order.Order, trainOf func(timetable.Run) *seats.Train) {
	for i := range after.Tickets {
		if !moves(before, after, i) {
			continue
		}
		at := l.locate(after.RideOf(i).ID)
		if !at.found || trainOf(at.Run) == nil {
			continue
		}
		if seatsOf(before, i) != nil {
			l.release(trainOf(at.Run), &before.Tickets[i])
		}
		if after.Occupies(i) {
			l.take(trainOf(at.Run), &after.Tickets[i]) // The writer's review deals with what does not fit.
		}
	}
}

// soldSeats names the places that were chosen for a ride, as a ticket keeps them.
func (l *locator) soldSeats(rideID string, chosen []seats.Seat) []order.Seat {
	at, sold := l.locate(rideID), make([]order.Seat, len(chosen))
	for i, seat := range chosen {
		part := at.Part(seat.From, seat.To)
		sold[i] = order.Seat{Car: seat.Car, Label: seat.Label, Part: rideID}
		sold[i].From, sold[i].To = part.Origin().ID, part.Destination().ID
		if len(chosen) > 1 {
			sold[i].Part = part.ID()
		}
	}
	return sold
}

func wantOf(ticket *order.Ticket) seats.Want {
	return seats.Want{Class: ticket.Class, Letter: ticket.Letter, Level: ticket.Berth}
}

// keepBack follows a run's kept cars and quotas. It passes over what a newer fleet lacks, which cannot be sold anyway.
func keepBack(train *seats.Train, before, after ledger.RunStatus) {
	if train == nil {
		return
	}
	keep := func(status ledger.RunStatus, kept bool) {
		for _, car := range status.KeptCars {
			_ = train.Keep(car, kept)
		}
		for _, quota := range status.Quotas {
			train.KeepPlaces(quota.Places, kept)
		}
	}
	keep(before, false)
	keep(after, true)
}
