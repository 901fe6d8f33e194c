package engine

import (
	"context"
	"errors"
	"time"

	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
)

// rule returns an order as it is to be. If that is the order itself, nothing is written.
type rule func(*draft, *order.Order) (*order.Order, error)

// change applies a rule to an order as the writer has it, after bringing it back from the archive if it is there.
func (e *Engine) change(ctx context.Context, number order.Number, apply rule) (*order.Order, error) {
	decide := func(d *draft) (*order.Order, error) {
		o := d.order(number.ID)
		if o == nil || o.Number != number {
			return nil, order.Unknown
		}
		next, err := apply(d, o)
		if err != nil {
			return nil, err
		}
		if next != o {
			d.put(next)
		}
		return d.order(number.ID), nil
	}
	o, err := e.do(ctx, decide)
	if errors.Is(err, order.Unknown) {
		return e.doWith(ctx, Query{ID: number.ID}, decide)
	}
	return o, err
}

// Cancel gives up a hold or a place on the waitlist. Doing so twice is no error.
func (e *Engine) Cancel(ctx context.Context, number order.Number) (*order.Order, error) {
	return e.change(ctx, number, func(_ *draft, o *order.Order) (*order.Order, error) {
		switch {
		case o.Unpaid():
			return o.End(order.Cancelled), nil
		case o.State == order.Cancelled:
			return o, nil
		}
		return nil, order.WrongState
	})
}

// SetCheckout gives a hold its payment page, unless it has one. The deadline does not move.
func (e *Engine) SetCheckout(ctx context.Context, number order.Number, checkout order.Checkout) (*order.Order, error) {
	return e.change(ctx, number, func(_ *draft, o *order.Order) (*order.Order, error) {
		if o.State != order.Held {
			return nil, order.WrongState
		}
		if o.Checkout.ID == "" {
			o = o.Clone()
			o.Checkout = checkout
		}
		return o, nil
	})
}

// Pay records a charge, by the rule of order.Order.Pay. One that pays an exchange ends the earlier tickets.
func (e *Engine) Pay(ctx context.Context, number order.Number, payment order.Payment) (*order.Order, error) {
	return e.change(ctx, number, func(d *draft, o *order.Order) (*order.Order, error) {
		next, err := o.Pay(payment)
		if err == nil && o.State == order.Held && o.Exchange != nil {
			next = d.completeExchange(next)
		}
		return next, err
	})
}

// QuoteRefund says what Refund would come to now, or why it would be refused.
func (e *Engine) QuoteRefund(o *order.Order, tickets []int) (order.Quote, error) {
	return e.Trains().quoteRefund(o, tickets, e.config.Terms.Fees, e.config.Now())
}

func (t Trains) quoteRefund(o *order.Order, tickets []int, fees order.Fees, now time.Time) (order.Quote, error) {
	quote, err := o.Quote(tickets, fees, now)
	if err != nil {
		return quote, err
	}
	return quote, o.CheckCompany(tickets, t.Fleet.Accompanied, now)
}

// Refund gives up the tickets at the given distinct positions, unless their fees have risen above maxFee.
func (e *Engine) Refund(ctx context.Context, number order.Number, tickets []int, maxFee int64) (*order.Order, error) {
	return e.change(ctx, number, func(d *draft, o *order.Order) (*order.Order, error) {
		quote, err := d.state.trains().quoteRefund(o, tickets, d.terms.Fees, d.now)
		if err != nil {
			return nil, err
		}
		if quote.Fee > maxFee {
			return nil, order.FeeChanged
		}
		return o.Refund(tickets, d.terms.Fees, d.now), nil
	})
}

// SwapRefund replaces refund i of an order. It fails with order.WrongState unless that is still
// as the caller saw it, so that an old answer from the provider cannot undo a newer one.
func (e *Engine) SwapRefund(
	ctx context.Context, number order.Number, i int, seen, next order.Refund,
) (*order.Order, error) {
	return e.change(ctx, number, func(_ *draft, o *order.Order) (*order.Order, error) {
		switch o.Refunds[i] {
		case next:
			return o, nil
		case seen:
			o = o.Clone()
			o.Refunds[i] = next
			return o, nil
		}
		return nil, order.WrongState
	})
}

// Claim makes an account the holder of a ticket, so that it is listed among the account's own.
func (e *Engine) Claim(ctx context.Context, number order.Number, ticket int, account int64) error {
	_, err := e.change(ctx, number, func(_ *draft, o *order.Order) (*order.Order, error) {
		if o.Tickets[ticket].Holder != account {
			o = o.Clone()
			o.Tickets[ticket].Holder = account
		}
		return o, nil
	})
	return err
}

// Erase applies order.Order.Erase to an account's orders. Paid tickets keep their seats, and refunds stay owed.
func (e *Engine) Erase(ctx context.Context, account int64) error {
	_, err := e.doWith(ctx, Query{Account: account}, func(d *draft) (*order.Order, error) {
		erase := func(o *order.Order) {
			if o.Account == account {
				d.put(o.Erase(d.now))
			}
		}
		for _, id := range d.state.byAccount[account] {
			erase(d.order(id))
		}
		for _, o := range d.orders {
			erase(o)
		}
		return nil, nil
	})
	return err
}

// Notified records that the notices up to and including seq are in the outbox.
func (e *Engine) Notified(ctx context.Context, seq uint64) error {
	_, err := e.do(ctx, func(d *draft) (*order.Order, error) {
		d.write(ledger.Entry{Notified: seq})
		return nil, nil
	})
	return err
}

// AwaitReview returns once a writer that has just taken over has stored what its timetable and fleet do to the orders.
func (e *Engine) AwaitReview(ctx context.Context) error {
	_, err := e.do(ctx, func(*draft) (*order.Order, error) { return nil, nil })
	return err
}
