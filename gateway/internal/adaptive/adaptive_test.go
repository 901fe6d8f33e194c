package adaptive

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

var limits = Limits{Floor: 10, Ceiling: 1000, LatencyMS: 200, ErrorPercent: 5}

func TestMeterFindsTheNinetiethPercentile(t *testing.T) {
	var meter Meter
	for _, slow := range []time.Duration{time.Millisecond, 333 * time.Millisecond, 20 * time.Second} {
		before := meter.Read()
		for range 85 {
			meter.Observe(0, false)
		}
		for range 14 {
			meter.Observe(slow, false)
		}
		meter.Observe(time.Hour, true)
		got := meter.Read().Since(before)
		if got.Requests != 100 || got.Errors != 1 || math.Abs(got.LatencyMS/float64(slow.Milliseconds())-1) > 0.07 {
			t.Errorf("%v: %+v", slow, got)
		}
	}
}

func TestDecisions(t *testing.T) {
	fast, slow := Health{100, 0, 50}, Health{100, 0, 500}
	for name, c := range map[string]struct {
		load   Load
		health Health
		want   int
	}{
		"grows while people wait":     {Load{100, 100, 5}, fast, 106},
		"stays when nobody waits":     {Load{100, 100, 0}, fast, 100},
		"stays when windows are idle": {Load{100, 50, 5}, fast, 100},
		"stays near the limit":        {Load{100, 100, 5}, Health{100, 0, 190}, 100},
		"falls on latency":            {Load{100, 100, 5}, slow, 80},
		"falls on fast errors":        {Load{100, 100, 5}, Health{100, 6, 1}, 80},
		"waits for a cut to drain":    {Load{80, 95, 5}, slow, 80},
		"ignores a few requests":      {Load{100, 100, 5}, Health{3, 3, 900}, 100},
		"keeps the floor":             {Load{11, 11, 5}, slow, 10},
		"keeps the ceiling":           {Load{990, 990, 5}, fast, 1000},
	} {
		if got := limits.Next(c.load, c.health); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

// The origin is a queue whose delay grows as its capacity is neared, and which fails what exceeds it.
// It meets the latency limit up to about 90% of its capacity. Sessions last three minutes on average.
func TestWindowsFollowAnOriginWhoseCapacityHalvesAndRecovers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var meter Meter
	load := Load{Windows: 100, Present: 100_000}
	for _, capacity := range []float64{400, 200, 400} {
		const intervals, settling = 240, 60
		var use, slow float64
		for interval := range intervals {
			for range load.Active {
				if random.Float64() < Interval.Minutes()/3 {
					load.Active--
				}
			}
			load.Active = max(load.Active, load.Windows)
			busy, before := float64(load.Active)/capacity, meter.Read()
			for range load.Active {
				meter.Observe(time.Duration(random.ExpFloat64()*9e6/max(1-busy, 0.005)), random.Float64() > 1/busy)
			}
			health := meter.Read().Since(before)
			load.Windows = limits.Next(load, health)
			if interval >= settling {
				use += busy / (intervals - settling)
				if health.LatencyMS > float64(limits.LatencyMS) {
					slow++
				}
				if health.Errors > 0 {
					t.Fatalf("capacity %v, interval %d: %+v", capacity, interval, health)
				}
			}
		}
		t.Logf("capacity %v: %.0f%% used, %v of %d intervals slow", capacity, 100*use, slow, intervals-settling)
		if use < 0.75 || slow > (intervals-settling)/8 {
			t.Errorf("capacity %v was not tracked", capacity)
		}
	}
}
