// Package room is one waiting room: a line and its windows, applied from a journal.
//
// The rule: the next free window goes to the most senior visitor who is present.
//
// The package has two layers. The state (state.go and the apply files) changes only by applying records, whose guards read
// nothing but the state and the journal's time, so every gateway and every replay agrees. Policy (everything else) decides
// which records to propose, from the state and from soft knowledge such as presence. A method that changes anything returns
// once the change is durable. All methods are safe for concurrent use.
package room

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/queue"
	"github.com/stanchion/stanchion/session"
)

// TickEvery is how often Run calls Tick.
const TickEvery = 100 * time.Millisecond

// Why a room refuses.
var (
	ErrUnavailable  = errors.New("the room cannot write to its journal")
	ErrFull         = errors.New("the line is full")
	ErrClosed       = errors.New("the room is closed")
	ErrNeedIdentity = errors.New("the sale needs an invite")
	ErrNeedKey      = errors.New("the sale needs a proof of work")
	ErrKeySpent     = errors.New("the proof of work has been used or has expired")
	ErrVoided       = errors.New("the invite has been voided")
	ErrFinished     = errors.New("the invite has had its turn in this sale")
	ErrNotFound     = errors.New("the room has no such thing")
	ErrConflict     = errors.New("the room's state does not allow it")
)

// Journal is where a room's records go. See package journal.
type Journal interface {
	Append(entry []byte) error
	Close() error
}

// Config describes a room.
type Config struct {
	Name    string
	Secrets []string // The first signs, and all are accepted.
	// Limits are from flags or the config file. Each takes effect if it differs from its value at the last start,
	// so that a limit set through the API survives a restart. If Shared, they only initialise a new room.
	Limits Limits
	Shared bool
	// OpenJournal replays a journal into the machine and returns it. Nil keeps nothing.
	OpenJournal func(journal.Peer) (Journal, error)
	Clock       func() time.Time // Nil is time.Now.
	Log         *slog.Logger     // Nil logs nothing.
}

// Room is one waiting room.
type Room struct {
	config  Config
	tickets queue.Tickets
	tokens  session.Tokens
	signer  *session.PassSigner
	journal Journal
	commits committer
	walkIn  session.Session // Shared by all who come without a ticket in bypass mode.
	skew    atomic.Int64    // Milliseconds by which the journal's time has been seen ahead of the clock.
	changes atomic.Uint64
	opened  atomic.Bool

	// lock is shared by polls. Only applying an entry and sweeping take it whole, and neither does I/O under it.
	lock   sync.RWMutex
	state  *state
	policy policy
}

// Open replays the journal and applies the limits. The caller then calls Run, or Tick.
func Open(config Config) (*Room, error) {
	if err := config.Limits.Validate(); err != nil {
		return nil, err
	}
	if config.Clock == nil {
		config.Clock = time.Now
	}
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	r := &Room{
		config:  config,
		tickets: queue.NewTickets(config.Name, config.Secrets),
		tokens:  session.NewTokens(config.Name, config.Secrets),
		signer:  session.NewPassSigner(config.Secrets),
	}
	r.walkIn.ID = uuid.New()
	r.state = newState(&r.policy)
	r.journal = journal.Memory{Machine: machine{r}}
	if config.OpenJournal != nil {
		opened, err := config.OpenJournal(machine{r})
		if err != nil {
			return nil, err
		}
		r.journal = opened
	}
	if err := r.configure(); err != nil {
		return nil, errors.Join(err, r.journal.Close())
	}
	r.opened.Store(true)
	r.lock.Lock()
	defer r.lock.Unlock()
	r.policy.lastTick = r.now()
	r.presenceLost(r.now())
	return r, nil
}

// Run ticks until ctx ends.
func (r *Room) Run(ctx context.Context) {
	ticker := time.NewTicker(TickEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			r.Tick()
		}
	}
}

// Close records the sessions' last uses and closes the journal. Stop Run and all requests first.
func (r *Room) Close() error {
	r.recordUses(r.now() + maxSession.Milliseconds())
	return r.journal.Close()
}

// Name returns the room's name.
func (r *Room) Name() string { return r.config.Name }

// Ready reports whether the journal took the last write.
func (r *Room) Ready() bool { return !r.commits.down.Load() }

// Sync returns once this gateway has applied all that any gateway had been acknowledged for. It costs a write.
func (r *Room) Sync() error { return r.propose(record{}).err }

// Keys returns the public keys of passes. They are the same for every room with the same secrets.
func (r *Room) Keys() session.PassKeys { return r.signer.Keys() }

// Changes rises whenever settings, sales or notes may have changed. It costs one atomic load.
func (r *Room) Changes() uint64 { return r.changes.Load() }

// Now returns the room's time: the clock's, or later if the journal has recorded a later one.
func (r *Room) Now() time.Time { return time.UnixMilli(r.now()).UTC() }

func (r *Room) now() int64 { return r.config.Clock().UnixMilli() + r.skew.Load() }

// timeOf turns a stored time into a Time, and zero into the zero Time.
func timeOf(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}
