package api

import (
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	maxConflicts   = 10
	conflictWindow = 15 * time.Minute
)

var errThrottled = problem.New(http.StatusTooManyRequests, "throttled", "Too many of your orders named a passenger who has a ticket already. Try again later.")

// conflicts limits how often a buyer is told passenger_conflict, which shows that a document travels at some time.
// Past the limit every order of theirs is refused, since refusing only the conflicts would show as much.
// It grows by no more than the ledger's rejected orders of one window.
type conflicts struct {
	mutex   sync.RWMutex
	windows map[uint64]conflictCount
	swept   time.Time
}

type conflictCount struct {
	count int
	ends  time.Time
}

func (a *api) countConflict(p *purchase, o *order.Order) {
	if o.Reason == order.PassengerConflict {
		a.conflicts.add(a.buyers(p), a.Now())
	}
}

func (c *conflicts) add(buyers []uint64, now time.Time) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.windows == nil {
		c.windows = map[uint64]conflictCount{}
	}
	if now.Sub(c.swept) > time.Minute {
		maps.DeleteFunc(c.windows, func(_ uint64, w conflictCount) bool { return !now.Before(w.ends) })
		c.swept = now
	}
	for _, buyer := range buyers {
		w := c.windows[buyer]
		if !now.Before(w.ends) {
			w = conflictCount{ends: now.Add(conflictWindow)}
		}
		w.count++
		c.windows[buyer] = w
	}
}

// wait is how long it is until all of buyers may order again.
func (c *conflicts) wait(buyers []uint64, now time.Time) (wait time.Duration) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	for _, buyer := range buyers {
		if w := c.windows[buyer]; w.count >= maxConflicts {
			wait = max(wait, w.ends.Sub(now))
		}
	}
	return wait
}
