package accounts

import (
	"maps"
	"sync"
	"time"
)

const (
	maxAttempts    = 10
	throttleWindow = 15 * time.Minute
)

// throttle allows each key a number of tries in a window that opens with the first.
// It forgets no key early. Its size is bounded all the same, since a new key costs a turn of the workLimit.
type throttle struct {
	mu      sync.Mutex
	limit   int
	windows map[string]window
	swept   time.Time
}

type window struct {
	tries int
	ends  time.Time
}

func newThrottle(limit int) *throttle { return &throttle{limit: limit, windows: map[string]window{}} }

// take counts a try, or returns how long it is until one is allowed.
func (t *throttle) take(key string, now time.Time) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.swept) > time.Minute {
		maps.DeleteFunc(t.windows, func(_ string, w window) bool { return !now.Before(w.ends) })
		t.swept = now
	}
	w := t.windows[key]
	if !now.Before(w.ends) {
		w = window{ends: now.Add(throttleWindow)}
	}
	if w.tries >= t.limit {
		return w.ends.Sub(now)
	}
	w.tries++
	t.windows[key] = w
	return 0
}

func (t *throttle) clear(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.windows, key)
}
