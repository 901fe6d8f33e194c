package engine

import "github.com/stanchion/stanchion/booking/internal/order"

// checkExchange returns nil for an order that is no exchange, or whose earlier tickets can be given up.
func (d *draft) checkExchange(o *order.Order) error {
	if o.Exchange == nil {
		return nil
	}
	old := d.order(o.Exchange.From.ID)
	if old == nil {
		return order.Departed
	}
	if err := old.CanExchange(o.Exchange.Tickets, d.terms.MaxExchanges, d.now); err != nil {
		return err
	}
	return old.CheckCompany(o.Exchange.Tickets, d.state.fleet.Accompanied, d.now)
}

// holdExchange records an exchange that has its seats. One that leaves nothing to pay is complete at once.
func (d *draft) holdExchange(o *order.Order, maxFee int64) (*order.Order, error) {
	old := d.order(o.Exchange.From.ID)
	if o.PriceExchange(old, d.terms.Fees, d.now) > maxFee {
		return nil, order.FeeChanged
	}
	o.Deadline = old.ExchangeBy(o.Exchange.Tickets, o.Deadline)
	d.put(o)
	d.put(old.WithSuccessor(o.Exchange.Tickets, o.Number))
	if o.Due() == 0 {
		o = d.completeExchange(o)
		d.put(o)
		d.offerFreed()
	}
	return o, nil
}

// completeExchange gives up the earlier tickets, and returns the paid order for the caller to put.
func (d *draft) completeExchange(o *order.Order) *order.Order {
	paid, replaced := o.CompleteExchange(d.order(o.Exchange.From.ID))
	d.put(replaced)
	return paid
}

// followExchange keeps both sides of an unpaid exchange in step, whatever ends one of them.
func (d *draft) followExchange(before, o *order.Order) {
	if o.Exchange != nil && before.State == order.Held && (o.State == order.Cancelled || o.State == order.Expired) {
		d.put(d.order(o.Exchange.From.ID).WithSuccessor(o.Exchange.Tickets, order.Number{}))
	}
	if successor, lost := o.LostSuccessor(); lost && d.order(successor.ID).State == order.Held {
		d.put(d.order(successor.ID).End(order.Cancelled))
	}
}
