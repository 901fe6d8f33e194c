package rooms

import (
	"net/netip"
	"testing"
	"time"
)

func TestTheJoinLimitStartsAgainEachMinute(t *testing.T) {
	var counts JoinCounts
	address, start := netip.MustParseAddr("192.0.2.1"), time.Now()
	take := func(after time.Duration) bool {
		return counts.Take(address, 1, func() time.Time { return start.Add(after) })
	}
	first := take(0)
	counts.Refund(address)
	if !first || !take(0) || take(59*time.Second) || !take(time.Minute) {
		t.Error("want one join a minute, not counting a refused one")
	}
}
