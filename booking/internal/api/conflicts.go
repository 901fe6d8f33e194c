package api

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	maxConflicts   = 10
	conflictWindow = 15 * time.Minute
	// longestWait is how long an order waits for the outcome of its buyer's earlier ones.
	longestWait = 5 * time.Second
)

var errThrottled = problem.New(http.StatusTooManyRequests, "throttled",
	"Too many of your orders named a passenger who has a ticket already. Try again later.")

// conflicts limits how often a buyer is told passenger_conflict, which shows that a document travels at some time.
// Past the limit every order of theirs is refused, since refusing only the conflicts would show as much.
// An undecided order may yet be a conflict, so it reserves one. Orders for which none is left wait for its outcome.
// It grows by no more than the undecided orders, and the rejected orders of one window.
type conflicts struct {
	mutex   sync.Mutex
	windows map[uint64]conflictCount
	swept   time.Time
}

type conflictCount struct {
	// orders are the ids of the conflicts, so that a retry does not count again.
	orders   []uint64
	reserved int
	ends     time.Time
	// settled is made by an order that waits, and closed when a reservation ends.
	settled chan struct{}
}

// reserve lets an order go on to the engine. Unless it fails, settle must follow.
func (a *api) reserve(w http.ResponseWriter, buyers []uint64) error {
	var timeout <-chan time.Time
	for {
		wait, settled := a.conflicts.reserve(buyers, a.Now())
		switch {
		case wait > 0:
			w.Header().Set("Retry-After", strconv.Itoa(int(wait/time.Second)+1))
			return errThrottled
		case settled == nil:
			return nil
		case timeout == nil:
			timeout = time.After(longestWait)
		}
		select {
		case <-settled:
		case <-timeout:
			return engine.ErrBusy
		}
	}
}

// settle ends the reservation of an order that Place has answered with o, which may be nil.
func (a *api) settle(p *purchase, o *order.Order) {
	if o == nil || o.State != order.Queued {
		a.conflicts.settle(p.buyers, o, a.Now())
		return
	}
	go func() {
		decided, _ := a.Engine.Repeat(p.key, p.digest, longestQueue)
		a.conflicts.settle(p.buyers, decided, a.Now())
	}()
}

// reserve takes one conflict from each of buyers, or else says how long they are throttled, or what to wait for.
func (c *conflicts) reserve(buyers []uint64, now time.Time) (wait time.Duration, settled <-chan struct{}) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, buyer := range buyers {
		switch w := c.current(buyer, now); {
		case len(w.orders) >= maxConflicts:
			wait = max(wait, w.ends.Sub(now))
		case len(w.orders)+w.reserved >= maxConflicts:
			if w.settled == nil {
				w.settled = make(chan struct{})
			}
			c.windows[buyer], settled = w, w.settled
		}
	}
	if wait > 0 || settled != nil {
		return wait, settled
	}
	for _, buyer := range buyers {
		w := c.windows[buyer]
		w.reserved++
		c.windows[buyer] = w
	}
	return 0, nil
}

func (c *conflicts) settle(buyers []uint64, o *order.Order, now time.Time) {
	conflicted := o != nil && o.Reason == order.PassengerConflict
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, buyer := range buyers {
		w := c.current(buyer, now)
		if w.reserved--; conflicted && !slices.Contains(w.orders, o.Number.ID) {
			if w.orders = append(w.orders, o.Number.ID); len(w.orders) == 1 {
				w.ends = now.Add(conflictWindow)
			}
		}
		if w.settled != nil {
			close(w.settled)
			w.settled = nil
		}
		if len(w.orders)+w.reserved == 0 {
			delete(c.windows, buyer)
		} else {
			c.windows[buyer] = w
		}
	}
	if conflicted && now.Sub(c.swept) > time.Minute {
		over := func(_ uint64, w conflictCount) bool { return w.reserved == 0 && !now.Before(w.ends) }
		maps.DeleteFunc(c.windows, over)
		c.swept = now
	}
}

// current leaves out the conflicts of a window that has ended.
func (c *conflicts) current(buyer uint64, now time.Time) conflictCount {
	w := c.windows[buyer]
	if !now.Before(w.ends) {
		w.orders = nil
	}
	return w
}
