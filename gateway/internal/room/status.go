package room

import (
	"time"

	"github.com/stanchion/stanchion/queue"
)

// State is where a visitor stands, by its name in the API.
type State string

// The states. Gone is answered as the problem ticket_gone.
const (
	Early    State = "early"
	Waiting  State = "waiting"
	Called   State = "called"
	Admitted State = "admitted"
	Gone     State = "gone"
)

// Reason is why a place or a session is gone, by its name in the API. The values are stored.
type Reason string

// The first five apply to places and sessions, the rest to sessions only.
const (
	ReasonVoid     Reason = "void"
	ReasonLeft     Reason = "left"
	ReasonExpired  Reason = "expired"
	ReasonFinished Reason = "finished"
	ReasonLost     Reason = "lost"
	ReasonIdle     Reason = "idle"
	ReasonUnused   Reason = "unused" // Its place, if it had one, waits again.
	ReasonEnded    Reason = "ended"  // By the operator, or by the opening of a sale.
	ReasonInvalid  Reason = "invalid"
)

var placeReasons = [...]Reason{queue.Void: ReasonVoid, queue.Left: ReasonLeft, queue.Expired: ReasonExpired, queue.Finished: ReasonFinished}

// Wait is a range of seconds.
type Wait struct {
	Known     bool
	Low, High int
}

// Status is what a visitor is told.
type Status struct {
	State   State
	Mode    Mode
	Reason  Reason  // If Gone.
	Session Session // If Admitted.

	// If Early, Waiting or Called:
	Ahead           int
	Undrawn         bool // A draw is still to come, so Ahead is the number of entries, and says nothing yet.
	Receipt         bool // The place was in a draw that has been made.
	Wait            Wait
	PollAfterMillis int64
	Stalled         bool      // The room is open, but the line is not moving.
	OpensAt         time.Time // If Early.
}

// Counts are a room's totals.
type Counts struct {
	Waiting, Present, Active, Staff int
	JoinedTotal, AdmittedTotal      uint64
	Wait                            Wait // For someone who joined now.
	Stalled                         bool
}

// Counts returns the room's totals.
func (r *Room) Counts() Counts {
	now := r.now()
	r.lock.RLock()
	defer r.lock.RUnlock()
	s := r.state
	line, sessions := s.line.Counts(), s.sessions.Counts()
	counts := Counts{
		Waiting: line.Waiting, Present: line.Present, Active: sessions.Active, Staff: sessions.Staff,
		JoinedTotal: s.JoinedTotal, AdmittedTotal: s.AdmittedTotal, Stalled: r.stalled(now),
	}
	counts.Wait = r.wait(r.pace(now), queue.Standing{Expected: max(line.Present, r.policy.expected)}, now)
	return counts
}
