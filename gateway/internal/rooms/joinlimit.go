package rooms

import (
	"net/netip"
	"sync"
	"time"
)

// maxLimitedAddresses bounds the counts' memory. Past it, further addresses go uncounted until the minute ends.
const maxLimitedAddresses = 1 << 20

// JoinCounts counts each address's new places and sessions in the current minute. An IPv6 /64 is one address.
type JoinCounts struct {
	lock   sync.Mutex
	ends   time.Time
	counts map[[16]byte]int
}

// Take counts a join, unless the address has had its share. A limit of zero is none, and costs nothing.
func (j *JoinCounts) Take(address netip.Addr, limit int, now func() time.Time) bool {
	if limit == 0 {
		return true
	}
	key, at := limitKey(address), now()
	j.lock.Lock()
	defer j.lock.Unlock()
	if !at.Before(j.ends) {
		j.ends, j.counts = at.Add(time.Minute), map[[16]byte]int{}
	}
	count, known := j.counts[key]
	if count >= limit {
		return false
	}
	if known || len(j.counts) < maxLimitedAddresses {
		j.counts[key]++
	}
	return true
}

// Refund undoes Take for a join that the room refused.
func (j *JoinCounts) Refund(address netip.Addr) {
	key := limitKey(address)
	j.lock.Lock()
	defer j.lock.Unlock()
	if j.counts[key] > 0 {
		j.counts[key]--
	}
}

func limitKey(address netip.Addr) [16]byte {
	key := address.As16()
	if address.Is6() {
		clear(key[8:])
	}
	return key
}
