package crowd

import (
	"math"
	"time"
)

// Latencies counts durations in buckets that are 5% apart, from a microsecond to minutes.
type Latencies struct {
	counts [400]int64
	total  int64
}

const bucketRatio = 1.05

func (l *Latencies) add(d time.Duration) {
	bucket := math.Ceil(math.Log(max(1, float64(d.Microseconds()))) / math.Log(bucketRatio))
	l.counts[min(int(bucket), len(l.counts)-1)]++
	l.total++
}

// Within returns the latency that a share of the calls stayed within, or zero if there were none.
func (l *Latencies) Within(share float64) time.Duration {
	var seen int64
	for bucket, count := range l.counts {
		if seen += count; count > 0 && float64(seen) >= share*float64(l.total) {
			return time.Duration(math.Pow(bucketRatio, float64(bucket))) * time.Microsecond
		}
	}
	return 0
}
