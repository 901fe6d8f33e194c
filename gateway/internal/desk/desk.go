// Package desk runs what surrounds one room's line: sales and their draws, the rules for joining, notices, staff links,
// adaptive windows and the history.
//
// A desk keeps nothing durable itself. All of that is in the room, and every step may be repeated or raced,
// so any number of gateways can run a desk on one journal and none of them leads.
package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/adaptive"
	"github.com/stanchion/stanchion/gateway/internal/history"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/internal/draw"
	"github.com/stanchion/stanchion/internal/seal"
)

const tickEvery = 250 * time.Millisecond

// Config describes a desk.
type Config struct {
	Room       *room.Room
	Secrets    []string // The first signs, and all are accepted.
	InviteKey  string
	DrandURL   string       // A relay of the chain. Empty is a public one of quicknet.
	DrandChain *draw.Chain  // Nil is quicknet.
	Log        *slog.Logger // Nil logs nothing.
}

// Desk is safe for concurrent use.
type Desk struct {
	config    Config
	room      *room.Room
	log       *slog.Logger
	signer    draw.Signer
	staffKeys seal.Keys

	view     atomic.Pointer[view]
	viewLock sync.Mutex
	entries  entriesCache
	refusals map[string]*atomic.Uint64 // By code.
	meter    adaptive.Meter
	health   atomic.Pointer[adaptive.Health]

	// Each of these belongs to one of Run's goroutines.
	nextFetch                  time.Time
	minute, interval, decision period
	busiest                    int // The most sessions since the last decision.
	minuteSale                 string
}

// period is a stretch of time that the origin is measured over.
type period struct {
	start   time.Time
	reading adaptive.Reading
}

// New returns the desk of a room. The caller then calls Run, or Tick.
func New(config Config) *Desk {
	config.DrandURL = cmp.Or(config.DrandURL, draw.QuicknetURL)
	config.DrandChain = cmp.Or(config.DrandChain, new(draw.Quicknet()))
	name, start := config.Room.Name(), period{start: config.Room.Now()}
	d := &Desk{
		config: config, room: config.Room, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)).With("room", name),
		signer: draw.NewSigner(name, config.Secrets), staffKeys: seal.New("staff link of room "+name, config.Secrets),
		refusals: map[string]*atomic.Uint64{}, minute: start, interval: start, decision: start,
	}
	for _, code := range refusalCodes {
		d.refusals[code] = new(atomic.Uint64)
	}
	d.health.Store(&adaptive.Health{})
	return d
}

// Room returns the desk's room.
func (d *Desk) Room() *room.Room { return d.room }

// Run does the desk's timed work until ctx ends. A draw has its own goroutine, because it may wait for a relay.
func (d *Desk) Run(ctx context.Context) {
	var loops sync.WaitGroup
	for _, step := range []func(){d.keepHouse, func() { d.report(d.advanceDraw(ctx)) }} {
		loops.Go(func() {
			ticker := time.NewTicker(tickEvery)
			defer ticker.Stop()
			for {
				select {
				case <-ctx.Done():
					return
				case <-ticker.C:
					step()
				}
			}
		})
	}
	loops.Wait()
}

// Tick is one round of Run, for a room on a virtual clock.
func (d *Desk) Tick(ctx context.Context) {
	d.keepHouse()
	d.report(d.advanceDraw(ctx))
}

func (d *Desk) keepHouse() {
	now := d.room.Now()
	d.report(d.applySaleLimits())
	d.busiest = max(d.busiest, d.room.Counts().Active)
	if now.Sub(d.interval.start) >= adaptive.Interval {
		d.report(d.watchOrigin(now))
		d.report(d.endStaleStaff())
	}
	d.report(d.closeMinute(now))
}

// report leaves out a journal that is down, which the room has logged.
func (d *Desk) report(err error) {
	if err != nil && !errors.Is(err, room.ErrUnavailable) && !errors.Is(err, context.Canceled) {
		d.log.Error("a timed step failed and will be tried again", "error", err)
	}
}

func (d *Desk) closeMinute(now time.Time) error {
	if end := now.Truncate(time.Minute); end.After(d.minute.start) {
		reading, sale := d.meter.Read(), d.minuteSale
		health := reading.Since(d.minute.reading)
		d.minute, d.minuteSale = period{now, reading}, ""
		return history.RecordMinute(d.room, end, sale, health)
	}
	if sale := d.current().sale; sale != nil {
		d.minuteSale = sale.ID
	}
	return nil
}

// Record logs a change that has been made, and adds it to the history. Without a Sale, it belongs to the one in progress.
func (d *Desk) Record(change history.Change) {
	if sale := d.current().sale; sale != nil && change.Sale == "" {
		change.Sale = sale.ID
	}
	change.At = d.room.Now()
	d.log.Info("changed", "action", change.Action, "detail", change.Detail, "by", change.By, "sale", change.Sale)
	if err := history.RecordChange(d.room, change); err != nil {
		d.log.Error("the change is in force, but missing from the history", "action", change.Action, "error", err)
	}
}

// note decodes a note, or returns nil if there is none.
func note[T any](d *Desk, key string) *T {
	text, has := d.room.Note(key)
	if !has {
		return nil
	}
	value := new(T)
	if err := json.Unmarshal(text, value); err != nil {
		d.log.Error("ignoring a note that cannot be read", "key", key, "error", err)
		return nil
	}
	return value
}

// encode is for this package's own types, which always encode.
func encode(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}

// ignore is for an outcome that means another gateway took the step first.
func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}

func invalid(field, rule string) error { return &room.InvalidError{Field: field, Rule: rule} }
