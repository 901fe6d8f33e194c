package engine

import (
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
	Seq   uint64
	Kind  order.Notice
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
// sure that the order never happened; otherwise it is ErrUnavailable.
func (e *Engine) Order(number order.Number) (*order.Order, error) {
	writing := e.epoch.Load() != 0
	e.intake.mutex.Lock()
	j := e.intake.byID[number.ID]
	e.intake.mutex.Unlock()
	e.mutex.RLock()
	o := e.state.orders[number.ID]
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
	return nil, ErrUnavailable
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
	var tickets []Ticket
	for _, id := range e.state.byDocument[document] {
		o := e.state.orders[id]
		for i := range o.Tickets {
			if holder, _ := o.Document(i); holder == document {
				tickets = append(tickets, Ticket{o, i})
			}
		}
	}
	return tickets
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

// Notices returns the first limit notices that are not yet in the outbox.
func (e *Engine) Notices(limit int) []Notice {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	return slices.Clone(e.state.notices[:min(limit, len(e.state.notices))])
}

// PlacesLeft counts a run's places on its emptiest leg, class by class, so it is zero only when no ride at all is left.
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
