package queue

import "math"

const (
	minIntervalSeconds = 1
	maxIntervalSeconds = 30
	maxWaitSeconds     = 48 * 3600
)

// Pace is how fast a line is moving.
type Pace struct {
	Free      int     // Windows that could be taken now.
	Expected  float64 // Admissions a second, as measured. Zero until there is history.
	Fastest   float64 // Admissions a second that polls must be ready for. Above zero.
	Departure float64 // The share of expected visitors who give up each second, less those who come back.
}

// Interval returns the milliseconds until a visitor should poll again: a quarter of the time in which their turn could
// come. Newcomers poll every second at first, while the ghosts who joined with them lapse. jitter is random.
func (p Pace) Interval(s Standing, inLineMillis int64, jitter uint16) int64 {
	seconds := min(float64(s.Turn-p.Free)/(4*p.Fastest), float64(inLineMillis-3000)/2000, maxIntervalSeconds/1.1)
	return int64(1000 * max(seconds*(0.9+0.2*float64(jitter)/math.MaxUint16), minIntervalSeconds))
}

// Wait returns a range of seconds, no wider than half its midpoint. It reports false rather than guess.
func (p Pace) Wait(s Standing) (low, high int, known bool) {
	if p.Expected <= 0 {
		return 0, 0, false
	}
	seconds := float64(max(0, s.Expected+1-p.Free)) / p.Expected
	if p.Departure > 0 { // Those ahead also leave of their own accord.
		seconds = math.Log1p(p.Departure*seconds) / p.Departure
	}
	if seconds > maxWaitSeconds {
		return 0, 0, false
	}
	seconds += minIntervalSeconds / 2.0 // A free window is taken at the next poll.
	low = max(1, int(math.Round(0.77*seconds)))
	return low, low * 5 / 3, true
}
