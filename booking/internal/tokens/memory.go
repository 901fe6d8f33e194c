package tokens

import (
	"context"
	"slices"
	"sync"
	"time"
)

// memoryStore keeps the buckets of one node. They all end together, once a lifetime.
type memoryStore struct {
	lifetime time.Duration

	mu      sync.Mutex
	buckets map[bucket][]int
	ends    time.Time
}

func (m *memoryStore) lock() {
	now := time.Now()
	m.mu.Lock()
	if now.After(m.ends) {
		m.buckets, m.ends = map[bucket][]int{}, now.Add(m.lifetime)
	}
}

func (m *memoryStore) take(_ context.Context, claims []claim) bool {
	m.lock()
	defer m.mu.Unlock()
	for _, c := range claims {
		left := m.buckets[c.bucket]
		if left == nil {
			return false
		}
		for leg, count := range c.counts {
			if left[leg] < count {
				return false
			}
		}
	}
	for _, c := range claims {
		left := m.buckets[c.bucket]
		for leg, count := range c.counts {
			left[leg] -= count
		}
	}
	return true
}

func (m *memoryStore) set(_ context.Context, contents []claim) {
	m.lock()
	defer m.mu.Unlock()
	for _, c := range contents {
		m.buckets[c.bucket] = c.counts
	}
}

func (m *memoryStore) left(_ context.Context, b bucket) []int {
	m.lock()
	defer m.mu.Unlock()
	return slices.Clone(m.buckets[b])
}
