package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// ErrOutdated means that a writer has changed the timetable or fleet since this node read its own.
var ErrOutdated = errors.New("the cluster sells from a newer timetable or fleet than this node has")

// Trains is what is on sale.
type Trains struct {
	Timetable *timetable.Timetable
	Fleet     *fleet.Fleet
}

// Edition is the same on nodes that have read the same files.
func (t Trains) Edition() string {
	return fmt.Sprintf("%x-%x", t.Timetable.Digest[:8], t.Fleet.Digest[:8])
}

func (s *state) trains() Trains { return Trains{s.timetable, s.fleet} }

// Trains returns those that the engine has now.
func (e *Engine) Trains() Trains {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	return e.state.trains()
}

// SetTrains changes the timetable and fleet between two batches. A writer reviews the tickets before the next.
func (e *Engine) SetTrains(trains Trains) {
	e.turn.Lock()
	defer e.turn.Unlock()
	e.rebuild(e.state.snapshot(), trains)
	e.draft.reviewDue = true
	e.trainsReadAt.Store(e.state.seq)
}

// own finds a run that a request may have taken from the timetable before a reload. One that has gone stays as it is.
func (s *state) own(key timetable.Run) timetable.Run {
	if key.Trip == nil || s.timetable.Has(key) {
		return key
	}
	found, _ := s.timetable.Run(key.Key())
	return cmp.Or(found, key)
}

// ownRide is own for a ride.
func (s *state) ownRide(ride timetable.Ride) timetable.Ride {
	if s.own(ride.Run) != ride.Run {
		ride, _, _ = s.timetable.Locate(ride.ID())
	}
	return ride
}

// disagrees reports whether the ledger does not name this node's trains as the ones to sell.
func (e *Engine) disagrees() bool {
	return e.config.Advertise != "" && e.state.edition != e.state.ownEdition
}

// Preview lists the held, paid and waitlisted tickets that SetTrains would change now, as they would then stand.
func (e *Engine) Preview(trains Trains) (changes []Ticket) {
	snapshot := e.Snapshot()
	d := newDraft(restore(snapshot, trains), e.config.Terms)
	d.begin(e.config.Now())
	for d.startReview(); len(d.unreviewed) > 0; d.rows = nil {
		d.reviewSome()
	}
	for _, row := range snapshot.Orders {
		before, after := row.Order, d.orders[row.Order.Number.ID]
		if after == nil {
			continue
		}
		for i := range after.Tickets {
			otherChoice := after.Rank != before.Rank
			if !otherChoice && !before.Live(i) {
				continue
			}
			if otherChoice || !after.Live(i) || differs(before, after, i) || after.RideOf(i) != before.RideOf(i) {
				changes = append(changes, Ticket{after, i})
			}
		}
	}
	return changes
}
