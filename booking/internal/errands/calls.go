package errands

import (
	"context"
	"errors"
	"time"

	adapter "github.com/stanchion/stanchion/booking-adapter"
	"github.com/stanchion/stanchion/booking/internal/order"
)

// Paying keeps the buyer's session alive until the hold's deadline.
func (x *Errands) Paying(o *order.Order) {
	if x.config.Gateway == nil || o.Session == "" {
		return
	}
	until := time.Now().Add(time.UnixMilli(o.Deadline).Sub(x.config.Now())) // The gateway keeps the real time.
	x.queue(x.gateway, "extend a session", func(ctx context.Context) error {
		if _, err := x.config.Gateway.Extend(ctx, o.Session, until); !errors.Is(err, adapter.ErrSessionGone) {
			return err
		}
		return nil
	})
}

// Changed gives a paid order's window to the next visitor, and closes the payment page of a hold that has lapsed.
func (x *Errands) Changed(before, after *order.Order) {
	switch {
	case before.State != order.Held || after.State == order.Held:
	case after.State == order.Paid && x.config.Gateway != nil && after.Session != "":
		x.queue(x.gateway, "finish a session", func(ctx context.Context) error { return x.config.Gateway.Finish(ctx, after.Session) })
	case after.State != order.Paid && after.Checkout.ID != "":
		x.queue(x.provider, "close a payment page", func(ctx context.Context) error { return x.config.Provider.Expire(ctx, after.Checkout.ID) })
	}
}

func (x *Errands) queue(calls chan call, what string, do func(context.Context) error) {
	select {
	case calls <- call{what, do}:
	default:
		x.config.Log.Warn("too many calls are waiting to " + what)
	}
}

func (x *Errands) makeCalls(ctx context.Context, calls chan call) {
	for {
		select {
		case <-ctx.Done():
			return
		case c := <-calls:
			err := c.do(ctx)
			for try := 1; err != nil && try < callTries && sleep(ctx, firstPause<<try); try++ {
				err = c.do(ctx)
			}
			if err != nil && ctx.Err() == nil {
				x.config.Log.Warn("cannot "+c.what, "error", err)
			}
		}
	}
}
