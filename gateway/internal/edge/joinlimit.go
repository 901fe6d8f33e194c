package edge

import (
	"net/netip"
	"sync"
	"time"
)

// maxLimitedAddresses bounds the limiter's memory. Past it, further addresses go uncounted until the minute ends.
const maxLimitedAddresses = 1 << 20

// joinLimit counts each address's new places and sessions in the current minute. An IPv6 /64 is one address.
type joinLimit struct {
	perMinute int // Zero for no limit.

	lock   sync.Mutex
	ends   time.Time
	counts map[[16]byte]int
}

// take counts a join, unless the address has had its share.
func (l *joinLimit) take(address netip.Addr, now time.Time) bool {
	if l.perMinute == 0 {
		return true
	}
	key := limitKey(address)
	l.lock.Lock()
	defer l.lock.Unlock()
	if !now.Before(l.ends) {
		l.ends, l.counts = now.Add(time.Minute), map[[16]byte]int{}
	}
	count, known := l.counts[key]
	if count >= l.perMinute {
		return false
	}
	if known || len(l.counts) < maxLimitedAddresses {
		l.counts[key]++
	}
	return true
}

// refund undoes take for a join that the room refused.
func (l *joinLimit) refund(address netip.Addr) {
	if l.perMinute == 0 {
		return
	}
	key := limitKey(address)
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.counts[key] > 0 {
		l.counts[key]--
	}
}

func limitKey(address netip.Addr) [16]byte {
	key := address.As16()
	if address.Is6() {
		clear(key[8:])
	}
	return key
}
