package engine

import (
	"context"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/seats"
)

// Sale is an order for one ride that another channel has taken the money for.
type Sale struct {
	// Order is as in a Request.
	Order              *order.Order
	Channel, Reference string
	// Sold has a seat for each ticket if the channel has already sold them by itself, as from a kept car.
	Sold []seats.Place
}

// Sell records a sale as paid. A key that is known gives its first order, or order.KeyReused.
func (e *Engine) Sell(ctx context.Context, sale Sale) (*order.Order, error) {
	return e.do(ctx, func(d *draft) (*order.Order, error) {
		o := sale.Order
		if earlier := d.withKey(o.Key); earlier != nil {
			return sameRequest(earlier, o.Digest)
		}
		seat := d.chooseForChannel
		if sale.Sold != nil {
			seat = d.takeSold
		}
		if err := seat(sale); err != nil {
			return nil, err
		}
		// It is held and then paid as any order is, so that its buyer is told and its charge is booked.
		o.Number.ID, o.State, o.Deadline = e.nextID(), order.Held, d.now.UnixMilli()
		charge := order.ChannelCharge(sale.Channel, sale.Reference)
		paid, err := o.Pay(order.Payment{Charge: charge, Amount: o.Total(), Currency: o.Currency})
		if err != nil {
			return nil, err
		}
		d.put(o)
		d.put(paid)
		return paid, nil
	})
}

func (e *Engine) nextID() uint64 {
	e.intake.mutex.Lock()
	defer e.intake.mutex.Unlock()
	e.intake.lastID = order.NextID(e.intake.lastID, e.epoch.Load(), e.config.Now())
	return e.intake.lastID
}

func (d *draft) withKey(key [16]byte) *order.Order {
	if id, ok := d.state.byKey[key]; ok {
		return d.order(id)
	}
	for _, o := range d.orders {
		if o.Key == key {
			return o
		}
	}
	return nil
}

// chooseForChannel takes seats from the channel's quota while that lasts, and then from those on sale to everyone.
func (d *draft) chooseForChannel(sale Sale) error {
	o := sale.Order
	if !d.onSale(o) {
		return order.NotOnSale
	} else if d.conflicts(o) {
		return order.PassengerConflict
	}
	at := d.state.locate(o.Rides[0].ID)
	train := d.train(at.Run)
	for first, ticket := range o.Tickets {
		party := o.TicketsWhere(func(i int) bool { return o.Tickets[i].Class == ticket.Class })
		if party[0] != first {
			continue
		}
		var wants []seats.Want
		for _, i := range party {
			wants = append(wants, wantOf(&o.Tickets[i]))
		}
		chosen := train.ChooseKept(sellable(d.status(at.Run), sale.Channel, ticket.Class), at.From, at.To, wants)
		rest, ok := train.Choose(at.From, at.To, wants[len(chosen):], false)
		if !ok {
			return order.SoldOut
		}
		for n, found := range append(chosen, rest...) {
			o.Tickets[party[n]].Seats = d.state.soldSeats(o.Rides[0].ID, found)
		}
	}
	return nil
}

// takeSold accepts what has happened, whatever the rules of sale say, unless a seat is somebody else's.
func (d *draft) takeSold(sale Sale) error {
	o := sale.Order
	at := d.state.locate(o.Rides[0].ID)
	if !at.served || !d.now.Before(at.arrives) || d.status(at.Run).Cancelled || d.train(at.Run) == nil {
		return order.NotOnSale
	}
	for i, place := range sale.Sold {
		if !d.train(at.Run).Unsold(place, at.From, at.To) || isForAnother(d.status(at.Run), sale.Channel, place) {
			return ErrSeatTaken
		}
		sold := seats.Seat{Car: place.Car, Label: place.Label, From: at.From, To: at.To}
		o.Tickets[i].Seats = d.state.soldSeats(o.Rides[0].ID, []seats.Seat{sold})
	}
	return nil
}

func isForAnother(status ledger.RunStatus, channel string, place seats.Place) bool {
	return slices.ContainsFunc(status.Quotas, func(quota ledger.Quota) bool {
		return quota.Channel != channel && slices.Contains(sellable(status, quota.Channel, quota.Class), place)
	})
}

// RefundAtChannel gives up tickets whose price, less the fees, the channel that sold them has paid back itself.
func (e *Engine) RefundAtChannel(
	ctx context.Context, number order.Number, tickets []int, fees order.Fees,
) (*order.Order, error) {
	return e.change(ctx, number, func(d *draft, o *order.Order) (*order.Order, error) {
		if _, err := o.Quote(tickets, fees, d.now); err != nil {
			return nil, err
		}
		next := o.Refund(tickets, fees, d.now)
		for i := len(o.Refunds); i < len(next.Refunds); i++ {
			next.Refunds[i] = next.Refunds[i].In(order.Settled)
		}
		return next, nil
	})
}
