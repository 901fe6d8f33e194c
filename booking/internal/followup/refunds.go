package followup

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/payments"
)

// refundRound is how many orders are looked at in one go.
const refundRound = 256

// refunder sends what is owed. An order that the provider refuses is delayed on its own, and holds up no other.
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
	for _, o := range r.engine.Owing(refundRound + len(r.delayed)) {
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
		if refund.Sent {
			continue
		}
		id := fmt.Sprintf("%s-refund-%d", o.Number, i+1)
		if err := r.Provider.Refund(ctx, payments.Refund{ID: id, Charge: refund.Charge, Amount: refund.Amount, Currency: o.Currency}); err != nil {
			return fmt.Errorf("%s: %w", id, err)
		}
		if err := r.engine.RefundSent(ctx, o.Number, i); err != nil {
			return fmt.Errorf("%s: %w", id, err)
		}
	}
	return nil
}
