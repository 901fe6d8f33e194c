package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// UnknownCarError names a car that a run's train does not have.
type UnknownCarError int

func (car UnknownCarError) Error() string { return fmt.Sprintf("the train has no car %d", int(car)) }

// KeepCars takes cars off sale for another channel, or puts them back. Seats already sold in them stay sold.
func (e *Engine) KeepCars(ctx context.Context, run timetable.Run, cars []int, keep bool) error {
	formation := e.config.Fleet.Formation(run.Number())
	for _, car := range cars {
		if formation == nil || !slices.ContainsFunc(formation.Cars, func(c fleet.Car) bool { return c.Number == car }) {
			return UnknownCarError(car)
		}
	}
	if len(cars) == 0 {
		return nil
	}
	_, err := e.do(ctx, func(d *draft) (*order.Order, error) {
		status := d.status(run)
		kept := slices.DeleteFunc(slices.Clone(status.KeptCars), func(car int) bool { return slices.Contains(cars, car) })
		if keep {
			kept = append(kept, cars...)
		}
		slices.Sort(kept)
		status.KeptCars = slices.Compact(kept)
		d.setStatus(run, status)
		d.offer(run)
		return nil, nil
	})
	for _, class := range formation.Classes {
		e.stale.mark(run, class.Name)
	}
	return err
}

// CancelRun stops the sale of a run, cancels its unpaid orders and owes its passengers a full refund, all in one
// commit. It returns how many orders that changed, so a second call returns zero.
func (e *Engine) CancelRun(ctx context.Context, run timetable.Run) (int, error) {
	changed := 0
	_, err := e.do(ctx, func(d *draft) (*order.Order, error) {
		if status := d.status(run); !status.Cancelled {
			status.Cancelled = true
			d.setStatus(run, status)
		}
		onRun := func(ride *order.Ride) bool { return d.state.locate(ride.ID).Run == run }
		for _, id := range slices.Concat(d.stored(run).orders, d.byRun[run]) {
			o := d.order(id)
			if next := o.LoseRun(onRun, d.now); next != o {
				d.put(next)
				changed++
			}
		}
		return nil, nil
	})
	if err != nil {
		return 0, err
	}
	return changed, nil
}

// Revoke does to one order what CancelRun does to all. It is the remedy for a displaced ticket.
func (e *Engine) Revoke(ctx context.Context, number order.Number) (*order.Order, error) {
	return e.change(ctx, number, func(d *draft, o *order.Order) (*order.Order, error) {
		return o.LoseRun(func(*order.Ride) bool { return true }, d.now), nil
	})
}

// Status is what the railway has decided about a run.
func (e *Engine) Status(run timetable.Run) ledger.RunStatus {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	if r := e.state.runs[run]; r != nil {
		return r.status
	}
	return ledger.RunStatus{}
}

// TicketsOfRun lists every ticket for a run, in whatever state, oldest first.
func (e *Engine) TicketsOfRun(run timetable.Run) []Ticket {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	r := e.state.runs[run]
	if r == nil {
		return nil
	}
	var tickets []Ticket
	for _, id := range r.orders {
		o := e.state.orders[id]
		for i, ticket := range o.Tickets {
			if len(o.Rides) > 1 {
				if ride, _, _ := e.config.Timetable.Locate(o.Rides[ticket.Ride].ID); ride.Run != run {
					continue
				}
			}
			tickets = append(tickets, Ticket{o, i})
		}
	}
	return tickets
}

// Displacement is a ticket that the present timetable and fleet cannot honour as it was sold.
type Displacement struct {
	Order  *order.Order
	Ticket int
	Cause  string
}

// Displaced lists the held and paid tickets, for trains yet to leave, that a newer timetable or fleet has affected.
func (e *Engine) Displaced() []Displacement {
	now := e.config.Now()
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	var all []Displacement
	for id, displaced := range e.state.displaced {
		for _, one := range displaced {
			o := e.state.orders[id]
			if one.Order = o; o.Occupies(one.Ticket) && now.Before(o.Rides[o.Tickets[one.Ticket].Ride].From.Time) {
				all = append(all, one)
			}
		}
	}
	slices.SortFunc(all, func(a, b Displacement) int {
		return cmp.Or(cmp.Compare(a.Order.Number.ID, b.Order.Number.ID), a.Ticket-b.Ticket)
	})
	return all
}
