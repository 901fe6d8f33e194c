package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// Ticket is the ticket at one position of an order.
type Ticket struct {
	Order *order.Order
	Index int
}

// Notice is a message that a buyer is owed, with the order as it was at row Seq.
type Notice struct {
	order.Notice
	Seq   uint64
	Order *order.Order
}

// Position is how far an engine has got in the ledger, and who writes there.
type Position struct {
	Seq, Epoch uint64
	// Writer is what the engine that took over last advertises, and Writing is whether that is this one.
	Writer  string
	Writing bool
}

// Position never goes backwards.
func (e *Engine) Position() Position {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	return Position{e.state.seq, e.state.epoch, e.state.writer, e.epoch.Load() != 0}
}

// Order finds an order, which may be queued. The error is order.Unknown only if this engine is the writer, and so is
// sure that the order never got seats or a place on the waitlist; otherwise it is ErrNotWriter.
func (e *Engine) Order(number order.Number) (*order.Order, error) {
	writing := e.epoch.Load() != 0
	e.intake.mutex.Lock()
	j, rejected := e.intake.byID[number.ID], e.intake.refusals.byID[number.ID]
	e.intake.mutex.Unlock()
	e.mutex.RLock()
	o := cmp.Or(e.state.orders[number.ID], rejected)
	e.mutex.RUnlock()
	if o == nil && j != nil {
		o = &j.placement.queued
	}
	switch {
	case o != nil && o.Number == number:
		return o, nil
	case writing && e.epoch.Load() != 0:
		return nil, order.Unknown
	}
	return nil, ErrNotWriter
}

// OrdersOf lists an account's orders, other than rejected ones, oldest first.
func (e *Engine) OrdersOf(account int64) []*order.Order {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	var orders []*order.Order
	for _, id := range e.state.byAccount[account] {
		orders = append(orders, e.state.orders[id])
	}
	return orders
}

// TicketsOf lists the tickets for a document, oldest first, leaving out orders that ended unpaid.
func (e *Engine) TicketsOf(document order.Hash) []Ticket {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	return e.state.tickets(e.state.byDocument[document], func(o *order.Order, i int) bool {
		hash, _ := o.Document(i)
		return hash == document
	})
}

// Remaining counts a class's places that are free for the whole ride, and those free on its fullest leg.
func (e *Engine) Remaining(ride timetable.Ride, class *fleet.Class) (whole, withChange int) {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	switch r := e.state.runs[ride.Run]; {
	case r == nil:
		return class.Places, class.Places
	case r.status.Cancelled:
		return 0, 0
	default:
		return r.train.Remaining(class.Name, ride.From, ride.To)
	}
}

// Owing returns up to limit of the orders that have a refund still to send, in no fixed order.
func (e *Engine) Owing(limit int) []*order.Order {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	var orders []*order.Order
	for id := range e.state.owing {
		if len(orders) == limit {
			break
		}
		orders = append(orders, e.state.orders[id])
	}
	return orders
}

// WithFailedRefunds returns the orders that have a refund for staff to look at, oldest first.
func (e *Engine) WithFailedRefunds() []*order.Order {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	var orders []*order.Order
	for _, id := range slices.Sorted(maps.Keys(e.state.failed)) {
		orders = append(orders, e.state.orders[id])
	}
	return orders
}

// Notices returns the first limit notices that are not yet in the outbox, and any more from the row of the last.
func (e *Engine) Notices(limit int) []Notice {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	notices := e.state.notices
	for limit < len(notices) && notices[limit].Seq == notices[limit-1].Seq {
		limit++
	}
	return slices.Clone(notices[:min(limit, len(notices))])
}

// PlacesLeft counts a run's places on its emptiest leg, class by class, so it is zero only when no ride is left.
func (e *Engine) PlacesLeft(run timetable.Run, formation *fleet.Formation) (left, places int) {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	r := e.state.runs[run]
	for _, class := range formation.Classes {
		places += class.Places
		if r == nil {
			left += class.Places
		} else if !r.status.Cancelled {
			left += slices.Max(r.train.Free(class.Name))
		}
	}
	return left, places
}
