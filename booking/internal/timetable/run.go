package timetable

import "time"

// Run is one train on one service date. Within a Timetable, equal runs are the same train.
type Run struct {
	Trip *Trip
	Date Date
}

// Stop is one line of a run's stop list. Its times are local to the station.
type Stop struct {
	Station          *Station
	Arrives, Departs time.Time
	Board, Alight    bool
	Metres           int64 // from the first stop
}

// Ride is the legs From to To-1 of a run: it boards at stop From and alights at stop To.
type Ride struct {
	Run
	From, To int
}

// Number is the train's name for passengers.
func (r Run) Number() string { return r.Trip.number }

// Mode is the kind of vehicle.
func (r Run) Mode() Mode { return r.Trip.pattern.mode }

// Legs is one less than the number of stops.
func (r Run) Legs() int { return len(r.Trip.times) - 1 }

// Station returns the station of a stop, from 0 to Legs.
func (r Run) Station(stop int) *Station { return r.Trip.pattern.calls[stop].station }

// Whole is the ride from the first stop to the last.
func (r Run) Whole() Ride { return r.Part(0, r.Legs()) }

// Part is the ride between two of the run's stops.
func (r Run) Part(from, to int) Ride { return Ride{r, from, to} }

// Stops lists the run's stops in order.
func (r Run) Stops() []Stop {
	stops := make([]Stop, len(r.Trip.times))
	for i, c := range r.Trip.pattern.calls {
		at := r.Trip.times[i]
		stops[i] = Stop{c.station, r.local(i, at.arrives), r.local(i, at.departs), c.board, c.alight, c.metres}
	}
	return stops
}

func (r Run) unix(seconds int32) int64 {
	return r.Date.origin(r.Trip.timetable.Zone) + int64(seconds+r.Trip.shift)
}

func (r Run) local(stop int, seconds int32) time.Time {
	return time.Unix(r.unix(seconds), 0).In(r.Station(stop).Zone)
}

// Origin is where the ride boards.
func (r Ride) Origin() *Station { return r.Station(r.From) }

// Destination is where the ride alights.
func (r Ride) Destination() *Station { return r.Station(r.To) }

// Departs is local to the origin.
func (r Ride) Departs() time.Time { return r.local(r.From, r.Trip.times[r.From].departs) }

// Arrives is local to the destination.
func (r Ride) Arrives() time.Time { return r.local(r.To, r.Trip.times[r.To].arrives) }

// Metres is the ride's length, as straight lines from stop to stop. GTFS leaves the unit of its own distances open.
func (r Ride) Metres() int64 {
	calls := r.Trip.pattern.calls
	return calls[r.To].metres - calls[r.From].metres
}
