package backend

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
	if time.Since(c.fetchedAt) >= keysMaxAge {
		c.startFetch()
	}
	return c.keys
}

// refreshed waits for the next fetch to end. It may have to wait out minFetchInterval: answering from the last fetch
// would refuse a good pass just after the keys have rotated.
func (c *keyCache) refreshed(ctx context.Context) (session.PassKeys, error) {
	c.mu.Lock()
	fetched := c.startFetch()
	c.mu.Unlock()
	select {
	case <-fetched:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.keys, c.err
}

func (c *keyCache) startFetch() <-chan struct{} {
	if c.fetching == nil {
		c.fetching = make(chan struct{})
		time.AfterFunc(max(0, minFetchInterval-time.Since(c.fetchedAt)), c.fetch)
	}
	return c.fetching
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
