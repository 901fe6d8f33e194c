package followup

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/payments"
)

// refundRound is how many orders are looked at in one go.
const refundRound = 256

// refunder sends what is owed. An order that meets an error is delayed on its own, and holds up no other.
type refunder struct {
	Config
	engine  *engine.Engine
	delayed map[order.Number]delay
}

type delay struct {
	pause time.Duration
	until time.Time
}

// send fails only if everything that it tried failed, as in an outage.
func (r *refunder) send(ctx context.Context) error {
	if r.delayed == nil {
		r.delayed = map[order.Number]delay{}
	}
	var due []*order.Order
	owing := r.engine.Owing(refundRound + len(r.delayed))
	if len(owing) == 0 {
		clear(r.delayed) // The provider's own news has settled these.
	}
	for _, o := range owing {
		if len(due) < refundRound && !time.Now().Before(r.delayed[o.Number].until) {
			due = append(due, o)
		}
	}
	faults := make([]error, len(due))
	var senders sync.WaitGroup
	for first := range min(callers, len(due)) {
		senders.Go(func() {
			for i := first; i < len(due); i += callers {
				faults[i] = r.sendFor(ctx, due[i])
			}
		})
	}
	senders.Wait()
	var fault error
	failed := 0
	for i, o := range due {
		if faults[i] == nil {
			delete(r.delayed, o.Number)
			continue
		}
		pause := min(max(2*r.delayed[o.Number].pause, firstPause), lastPause)
		r.delayed[o.Number] = delay{pause, time.Now().Add(pause)}
		fault, failed = faults[i], failed+1
	}
	if failed < len(due) {
		return nil
	}
	return fault
}

func (r *refunder) sendFor(ctx context.Context, o *order.Order) error {
	for i, refund := range o.Refunds {
		if refund.State != order.Owed {
			continue
		}
		if err := r.ask(ctx, r.engine, o, i); err != nil {
			return err
		}
	}
	return nil
}

// CheckRefund stores what has become of a refund that the provider has news of. Another shop's id is no error.
func (w *Worker) CheckRefund(ctx context.Context, e *engine.Engine, id string) error {
	text, _, _ := strings.Cut(id, "-")
	number, _ := order.ParseNumber(text)
	o, err := e.Order(number)
	if errors.Is(err, order.Unknown) {
		return nil
	} else if err != nil {
		return err
	}
	if i, ok := o.FindRefund(id); ok && o.Refunds[i].State != order.Settled {
		return w.config.ask(ctx, e, o, i)
	}
	return nil
}

// ask has the provider make refund i unless it has, and stores how that stands. A refusal is left to staff.
func (c Config) ask(ctx context.Context, e *engine.Engine, o *order.Order, i int) error {
	seen, id := o.Refunds[i], o.RefundID(i)
	err := c.refund(ctx, payments.Refund{
		ID: id, Charge: seen.Charge, Amount: seen.Amount, Currency: o.Currency, Attempt: seen.Attempt,
	})
	next := seen.In(order.Sent)
	if refusal, ok := errors.AsType[*payments.Refusal](err); ok {
		next.State, next.Problem, next.Detail = order.Failed, refusal.Code, refusal.Detail
		c.Log.Error("a refund needs staff: GET /v1/refunds/failed lists it",
			"refund", id, "problem", refusal.Code, "detail", refusal.Detail)
	} else if err != nil {
		return fmt.Errorf("%s: %w", id, err)
	}
	if _, err := e.SwapRefund(ctx, o.Number, i, seen, next); err != nil {
		return fmt.Errorf("%s: %w", id, err)
	}
	return nil
}

// refund refuses money that another channel took, since only that can pay it back.
func (c Config) refund(ctx context.Context, refund payments.Refund) error {
	if channel, reference := order.ChannelOf(refund.Charge); channel != "" {
		return &payments.Refusal{Code: "channel", Detail: "pay it back through " + channel + ", reference " + reference}
	}
	return c.Provider.Refund(ctx, refund)
}
