// Package outage notices that a room's origin is down, and holds the room for as long as it is.
//
// Visitors' requests only raise the question. The gateway's own check answers it, so a visitor who has found a page
// that fails or hangs cannot stop the line. While all is well no check is made.
package outage

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
)

// TickEvery is how often Look and Hold are to be called.
const TickEvery = 200 * time.Millisecond

const (
	// failuresInARow, of visitors' requests and checks together, mean that the origin is down.
	failuresInARow = 5
	// silentTicks with requests at the origin and no answer call for a check.
	silentTicks = 3
	// restTicks follow a check that passed, which bounds the checks that a visitor can cause.
	restTicks = 2

	// A check is given twice the time that the last one took, within these bounds. So a slow site is not a dead one.
	minPatience = time.Second
	maxPatience = 30 * time.Second

	// The room is held for this long at a time, and again when less than renewWithin is left.
	holdFor     = 3 * time.Second
	renewWithin = 2 * time.Second
)

// ErrNoCheck is what a Check returns for a room that has no origin, or has the check turned off.
var ErrNoCheck = errors.New("the room has no check")

// Check asks the origin for a page until ctx ends. host is one that the origin has served, or empty.
type Check func(ctx context.Context, host string) error

// Watcher is one gateway's view of one room's origin.
type Watcher struct {
	room  *room.Room
	check Check
	log   *slog.Logger

	pending  atomic.Int64
	answers  atomic.Uint64
	failures atomic.Int64 // Since the last good answer.
	down     atomic.Bool
	host     atomic.Pointer[string]

	// These belong to Look.
	lastAnswers  uint64
	silent, rest int
	patience     time.Duration
	recovering   bool
}

// NewWatcher returns the watcher of a room. The caller then calls Look and Hold.
func NewWatcher(r *room.Room, check Check, log *slog.Logger) *Watcher {
	w := &Watcher{room: r, check: check, log: log, patience: minPatience}
	w.host.Store(new(""))
	return w
}

// Asked notes that a request has gone to the origin. The caller then calls one of the next three methods.
func (w *Watcher) Asked() { w.pending.Add(1) }

// Dropped notes that the request came to nothing, through no fault of the origin's.
func (w *Watcher) Dropped() { w.pending.Add(-1) }

// Failed notes that the origin was unreachable, too slow, or answered with a server error.
func (w *Watcher) Failed() {
	w.pending.Add(-1)
	w.failures.Add(1)
}

// Answered notes a good answer. host is the request's if the origin served it, and empty if it was refused.
func (w *Watcher) Answered(host []byte) {
	w.pending.Add(-1)
	w.answers.Add(1)
	if w.failures.Load() != 0 {
		w.failures.Store(0)
	}
	if len(host) > 0 && *w.host.Load() != string(host) {
		w.host.Store(new(string(host)))
	}
}

// Look checks the origin if there is cause to, and may wait for it. Call it from one goroutine.
func (w *Watcher) Look(ctx context.Context) {
	if !w.inDoubt() {
		return
	}
	answers, started := w.answers.Load(), time.Now()
	limited, cancel := context.WithTimeout(ctx, w.patience)
	defer cancel()
	err := w.check(limited, *w.host.Load())
	switch {
	case ctx.Err() != nil:
	case err == nil || errors.Is(err, ErrNoCheck):
		w.failures.Store(0)
		w.patience, w.rest = min(max(2*time.Since(started), minPatience), maxPatience), restTicks
		// A check that sat out the end of a hang says nothing of the usual time, so one more follows.
		w.recovering = w.set(nil)
	case w.answers.Load() != answers: // Visitors are being served.
		w.rest, w.recovering = restTicks, false
		w.set(nil)
	case limited.Err() != nil:
		w.patience = min(2*w.patience, maxPatience)
		w.set(err)
	case w.failures.Add(1) >= failuresInARow:
		w.set(err)
	}
}

func (w *Watcher) inDoubt() bool {
	if answers := w.answers.Load(); answers != w.lastAnswers {
		w.lastAnswers, w.silent = answers, 0
		w.set(nil)
	} else if w.pending.Load() > 0 {
		w.silent++
	} else {
		w.silent = 0
	}
	if w.rest > 0 {
		w.rest--
		return false
	}
	return w.down.Load() || w.recovering || w.failures.Load() > 0 || w.silent >= silentTicks
}

// set takes the origin to be down for a cause, or up for none. It reports whether that is a change.
func (w *Watcher) set(cause error) (changed bool) {
	switch changed = w.down.Swap(cause != nil) != (cause != nil); {
	case changed && cause != nil:
		w.log.Error("the site is down: nobody is admitted until it answers origin_check", "error", cause)
		_ = w.Hold() // The next tick tries again.
	case changed:
		w.log.Info("the site is back")
	}
	return changed
}

// Hold keeps the room held while the origin is down.
func (w *Watcher) Hold() error {
	if !w.down.Load() {
		return nil
	}
	soon := w.room.Now().Add(renewWithin).UnixMilli()
	if room.Read(w.room, func(s *state.Room) bool { return s.SiteDown(soon) }) {
		return nil
	}
	return w.room.Propose("", &state.SiteFailed{Millis: holdFor.Milliseconds()})
}
