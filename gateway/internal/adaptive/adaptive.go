// Package adaptive measures the origin and decides how many windows it can bear. The rule itself is pure.
//
// Lowering the windows ends no session, so a cut takes as long as the sessions do. The rule therefore cuts from
// the sessions that caused the trouble, and does not cut again until those have drained.
package adaptive

import (
	"time"

	"github.com/stanchion/stanchion/gateway/internal/room/state"
)

// Interval is the least time between two decisions.
const Interval = 5 * time.Second

const (
	// MinRequests is how many answers a decision needs. On a quiet origin, gather them over several intervals.
	MinRequests = 10

	cutPercent      = 80
	growthPercent   = 10 // For an origin with no strain at all. Growth slows as the strain nears headroomPercent.
	headroomPercent = 70 // Of the limits. Between this and the limits, the windows stay as they are.
)

// Limits are the operator's bounds on the windows and on the origin's health.
type Limits state.Adaptive

// Load is the state of the room. Active is the most sessions that it had while the health was measured.
type Load struct{ Windows, Active, Present int }

// Next returns the number of windows after an interval with the given health.
func (l Limits) Next(load Load, health Health) int {
	windows := load.Windows
	if health.Requests >= MinRequests {
		errorPercent := 100 * float64(health.Errors) / float64(health.Requests)
		strainPercent := 100 * max(health.LatencyMS/float64(l.LatencyMS), errorPercent/l.ErrorPercent)
		switch {
		case strainPercent > 100 && load.Active <= windows:
			windows = load.Active * cutPercent / 100
		case strainPercent <= headroomPercent && load.Present > 0 && load.Active >= windows*9/10:
			windows += max(1, int(float64(windows)*growthPercent/100*(1-strainPercent/headroomPercent)))
		}
	}
	return min(max(windows, l.Floor), l.Ceiling)
}
