package room

import (
	"fmt"
	"slices"
	"time"
)

// DrawLead is the least time between a draw and the first admission: every entrant polls within it.
const DrawLead = 35 * time.Second

const maxDataBytes = 256 << 10

// Plan is a sale as it is scheduled. From EntriesOpen to Ends the room has a line of its own for it, and no place
// carries into or out of that line.
type Plan struct {
	ID           string    `json:"id"`
	EntriesOpen  time.Time `json:"entries_open"`
	EntriesClose time.Time `json:"entries_close"` // With Draws only. Later joiners queue behind the draw.
	Opens        time.Time `json:"opens"`
	Ends         time.Time `json:"ends"`
	// Draws holds admission until Draw has shuffled the entries.
	Draws         bool   `json:"draws"`
	NeedsIdentity bool   `json:"needs_identity"`
	NeedsKey      bool   `json:"needs_key"`
	SetsMode      bool   `json:"sets_mode"` // A closed room opens with the entries, and the room closes at the end.
	Data          []byte `json:"data"`      // The scheduler's own. Readers must not change it.
}

// Phase is how far a sale has come.
type Phase string

// The phases, in order. Only a sale that draws is ever sealed or drawn.
const (
	PhaseScheduled Phase = "scheduled"
	PhaseEntering  Phase = "entering"
	PhaseSealed    Phase = "sealed" // Entries are closed, and the room waits for Draw.
	PhaseDrawn     Phase = "drawn"
	PhaseOpen      Phase = "open"
	PhaseEnded     Phase = "ended"
	PhaseCancelled Phase = "cancelled"
)

// Sale is a plan and its progress.
type Sale struct {
	Plan
	Phase    Phase
	Line     uint32 // Its tickets' Line, once entries have opened.
	Entries  int    // Once sealed: the places numbered below it are in the draw.
	Seed     [32]byte
	DrawnAt  time.Time
	Admits   time.Time // Opens, or DrawLead after a late draw.
	Joined   uint64
	Admitted uint64
}

func (sale Sale) over() bool { return sale.Phase == PhaseEnded || sale.Phase == PhaseCancelled }

// Schedule stores a sale. Errors are an InvalidError, or ErrConflict with its cause.
func (r *Room) Schedule(plan Plan) error {
	switch {
	case plan.ID == "":
		return &InvalidError{"id", "must not be empty"}
	case len(plan.Data)+len(plan.ID) > maxDataBytes:
		return &InvalidError{"data", fmt.Sprintf("must be at most %d bytes", maxDataBytes)}
	case plan.EntriesOpen.UnixMilli() <= 0 || plan.Opens.Before(plan.EntriesOpen):
		return &InvalidError{"entries_open_at", "must be a time no later than the opening"}
	case !plan.Ends.After(plan.Opens) || !plan.Ends.After(r.Now()) || plan.Ends.Year() > 9000:
		return &InvalidError{"ends_at", "must be in the future, and after the opening"}
	case plan.Draws && (!plan.EntriesClose.After(plan.EntriesOpen) || !plan.EntriesClose.After(r.Now())):
		return &InvalidError{"entries_close_at", "must be in the future, and after entries open"}
	case plan.Draws && plan.Opens.Sub(plan.EntriesClose) < DrawLead:
		return &InvalidError{"entries_close_at", fmt.Sprintf("must be at least %v before the opening", DrawLead)}
	}
	return r.propose(withJSON(kindScheduled, plan)).err
}

// Cancel calls a sale off, and drops its line if it has one.
func (r *Room) Cancel(id string) error {
	return r.propose(record{kind: kindCancelled, data: []byte(id)}).err
}

// Sales returns the sales by time, including those that are over.
func (r *Room) Sales() []Sale {
	r.lock.RLock()
	defer r.lock.RUnlock()
	return slices.Clone(r.state.Sales)
}

// Sale returns the sale that has the line now.
func (r *Room) Sale() (Sale, bool) {
	r.lock.RLock()
	defer r.lock.RUnlock()
	if r.state.sale == nil {
		return Sale{}, false
	}
	return *r.state.sale, true
}

// Entries returns the tags of a draw's places, by number. It works from the sealing to the end of the sale.
func (r *Room) Entries(sale Sale) ([]uint32, error) {
	const perLock = 1 << 16 // A waiting writer holds up polls, so never keep it waiting long.
	tags := make([]uint32, 0, sale.Entries)
	for {
		r.lock.RLock()
		current := r.state.Line == sale.Line && sale.Draws && sale.Phase != PhaseEntering
		for end := min(len(tags)+perLock, sale.Entries); current && len(tags) < end; {
			tags = append(tags, r.state.line.Tag(uint64(len(tags))))
		}
		r.lock.RUnlock()
		if !current {
			return nil, ErrConflict
		}
		if len(tags) == sale.Entries {
			return tags, nil
		}
	}
}

// Draw shuffles a sealed sale's entries by queue.Shuffle. Only the first call counts: later ones get ErrConflict.
func (r *Room) Draw(sale Sale, seed [32]byte) error {
	return r.propose(record{kind: kindDrawn, line: sale.Line, data: seed[:]}).err
}

// Void refuses an identity in one sale, and ends its place and session if that sale has the line.
func (r *Room) Void(sale, identity string) error {
	if identity == "" {
		return &InvalidError{"identity", "must not be empty"}
	}
	return r.propose(record{kind: kindVoided, data: []byte(voidKey(sale, identity))}).err
}

// Clear drops every place. Sessions go on. It gives ErrConflict from the time a draw's entries open until its sale does.
func (r *Room) Clear() error {
	r.lock.RLock()
	line := r.state.Line
	r.lock.RUnlock()
	return r.propose(record{kind: kindCleared, line: line}).err
}
