package adapter

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/stanchion/stanchion/session"
)

const (
	keysMaxAge = time.Minute
	// minFetchInterval keeps a flood of made-up key ids from reaching the gateway.
	minFetchInterval = time.Second
)

// KeySource fetches the keys that verify passes.
type KeySource func(context.Context) (session.PassKeys, error)

// keyCache runs at most one fetch at a time, and no goroutine while idle.
type keyCache struct {
	source KeySource
	logger *slog.Logger

	mu        sync.Mutex
	keys      session.PassKeys
	err       error // Of the last fetch.
	fetchedAt time.Time
	fetching  chan struct{} // Closed when the running fetch ends; nil when none runs.
}

// current never waits: old keys serve while new ones are fetched.
func (c *keyCache) current() session.PassKeys {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fetchIfOlder(keysMaxAge)
	return c.keys
}

// refreshed returns the outcome of a fetch that ended at most minFetchInterval ago.
func (c *keyCache) refreshed(ctx context.Context) (session.PassKeys, error) {
	c.mu.Lock()
	c.fetchIfOlder(minFetchInterval)
	fetching := c.fetching
	c.mu.Unlock()
	if fetching != nil {
		select {
		case <-fetching:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.keys, c.err
}

func (c *keyCache) fetchIfOlder(age time.Duration) {
	if c.fetching == nil && time.Since(c.fetchedAt) >= age {
		c.fetching = make(chan struct{})
		go c.fetch()
	}
}

func (c *keyCache) fetch() {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	keys, err := c.source(ctx)
	if err != nil {
		c.logger.Warn("cannot fetch the waiting room's keys", "error", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		c.keys = keys
	}
	close(c.fetching)
	c.err, c.fetchedAt, c.fetching = err, time.Now(), nil
}
