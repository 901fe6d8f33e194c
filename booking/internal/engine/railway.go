package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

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
	formation := e.Trains().Fleet.For(run)
	for _, car := range cars {
		if formation == nil || !slices.ContainsFunc(formation.Cars, func(c fleet.Car) bool { return c.Number == car }) {
			return UnknownCarError(car)
		}
	}
	if len(cars) == 0 {
		return nil
	}
	_, err := e.doOn(ctx, run.Date, func(d *draft) (*order.Order, error) {
		status := d.status(run)
		named := func(car int) bool { return slices.Contains(cars, car) }
		kept := slices.DeleteFunc(slices.Clone(status.KeptCars), named)
		if keep {
			kept = append(kept, cars...)
		}
		slices.Sort(kept)
		status.KeptCars = slices.Compact(kept)
		d.setStatus(run, status)
		d.markFreed(run)
		return nil, nil
	})
	for _, class := range formation.Classes {
		e.stale.mark(run, class.Name)
	}
	return err
}

// CancelRun stops the sale of a run that goes no further after the time since, and changes its orders by the rule of
// order.Order.LoseRun, all in one commit. It returns how many orders that changed, so a second call returns zero.
func (e *Engine) CancelRun(ctx context.Context, key timetable.Run, since time.Time) (int, error) {
	return e.cancelOrders(ctx, key.Date, since, func(d *draft) *run {
		if status := d.status(key); !status.Cancelled {
			status.Cancelled = true
			d.setStatus(key, status)
		}
		return d.stored(key)
	})
}

// CancelLostRun is CancelRun for the Key of one of LostRuns.
func (e *Engine) CancelLostRun(ctx context.Context, key string, since time.Time) (int, error) {
	date, err := timetable.ParseDate(order.DayOf(key))
	if err != nil {
		return 0, err
	}
	return e.cancelOrders(ctx, date, since, func(d *draft) *run {
		found, _ := d.state.timetable.Run(key) // A reload may just have brought it back.
		r := cmp.Or(d.state.lostRuns[key], d.stored(found))
		if !r.status.Cancelled {
			d.write(ledger.Entry{Run: &ledger.RunStatus{Run: key, Cancelled: true, KeptCars: r.status.KeptCars}})
		}
		return r
	})
}

func (e *Engine) cancelOrders(
	ctx context.Context, date timetable.Date, since time.Time, stopSale func(*draft) *run,
) (int, error) {
	changed := 0
	_, err := e.doOn(ctx, date, func(d *draft) (*order.Order, error) {
		r := stopSale(d)
		onRun := func(ride *order.Ride) bool { return d.state.isOn(ride, r) }
		for _, id := range d.ordersOf(r) {
			o := d.order(id)
			if next := o.LoseRun(onRun, since); next != o {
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

// Revoke refunds the tickets at the given distinct positions in full. An unpaid order can only be revoked whole.
func (e *Engine) Revoke(ctx context.Context, number order.Number, tickets []int) (*order.Order, error) {
	return e.change(ctx, number, func(_ *draft, o *order.Order) (*order.Order, error) {
		if o.Unpaid() && len(tickets) < len(o.Tickets) {
			return nil, order.WrongState
		}
		return o.EndTickets(tickets, order.Revoked), nil
	})
}

// Status is what the railway has decided about a run.
func (e *Engine) Status(run timetable.Run) ledger.RunStatus {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	if r := e.state.runs[e.state.own(run)]; r != nil {
		return r.status
	}
	return ledger.RunStatus{}
}

// TicketsOfRun lists every ticket for a run, in whatever state, oldest first.
func (e *Engine) TicketsOfRun(run timetable.Run) []Ticket {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	r := e.state.runs[e.state.own(run)]
	if r == nil {
		return nil
	}
	return e.state.tickets(r.orders, func(o *order.Order, i int) bool {
		if len(o.Rides) == 1 {
			return true
		}
		ride, _, _ := e.state.timetable.Locate(o.RideOf(i).ID)
		return ride.Run == r.key
	})
}

// LostRun is a run that has been sold, and that the timetable no longer has.
type LostRun struct {
	Key     string
	Status  ledger.RunStatus
	Tickets []Ticket
}

// LostRuns lists those whose key starts with prefix, such as a date, in the order of their keys.
func (e *Engine) LostRuns(prefix string) []LostRun {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	var found []LostRun
	for key, r := range e.state.lostRuns {
		if strings.HasPrefix(key, prefix) && len(r.orders) > 0 {
			onRun := func(o *order.Order, i int) bool { return o.RideOf(i).RunKey() == key }
			found = append(found, LostRun{key, r.status, e.state.tickets(r.orders, onRun)})
		}
	}
	slices.SortFunc(found, func(a, b LostRun) int { return strings.Compare(a.Key, b.Key) })
	return found
}

// Displaced lists the held and paid tickets that a newer timetable or fleet has changed, oldest first. One that can
// still be used is listed until its train leaves, and one that cannot until it is refunded.
func (e *Engine) Displaced() []Ticket {
	now := e.config.Now()
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	return e.state.tickets(slices.Sorted(maps.Keys(e.state.changed)), func(o *order.Order, i int) bool {
		change := o.Tickets[i].Change
		listed := change != "" && change != order.Restored && o.Occupies(i)
		return listed && (!change.Usable() || now.Before(o.RideOf(i).From.Time))
	})
}
