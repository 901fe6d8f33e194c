package room

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/queue"
)

func limits(windows int) state.Limits {
	return state.Limits{
		Windows: windows, SessionMax: 30 * time.Minute, SessionIdle: 5 * time.Minute, KeepPlace: 30 * time.Minute,
		Capacity: 1e6,
	}
}

// world is a room on a virtual clock, with a journal that can be replayed and made to fail.
type world struct {
	*Room
	*Line
	*Sessions
	t        testing.TB
	config   Config
	clock    time.Time
	machine  journal.Peer
	snapshot []byte
	entries  [][]byte
	down     bool
	pollers  []*poller
}

// poller polls on time while it is awake and waiting.
type poller struct {
	queue.Ticket
	Status
	asleep bool
	due    time.Time
}

func newWorld(t testing.TB, l state.Limits) *world {
	w := &world{t: t, clock: time.Date(2030, 1, 1, 10, 0, 0, 0, time.UTC)}
	w.config = Config{
		Name: "main", Secrets: []string{"secret"}, Limits: l, Clock: func() time.Time { return w.clock },
		OpenJournal: w.replay,
	}
	w.restart()
	return w
}

func (w *world) replay(machine journal.Peer) (journal.Journal, error) {
	w.machine = machine
	if w.snapshot != nil {
		w.must(machine.Restore(bytes.NewReader(w.snapshot)))
	}
	for _, entry := range w.entries {
		w.must(machine.Apply(entry))
	}
	return w, nil
}

func (w *world) Append(entry []byte) error {
	if w.down {
		return errors.New("down")
	}
	w.entries = append(w.entries, slices.Clone(entry))
	return w.machine.Apply(entry)
}

func (w *world) Close() error { return nil }

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) restart() {
	w.t.Helper()
	var err error
	w.Room, err = Open(w.config)
	w.must(err)
	w.Line, w.Sessions = w.Room.Line, w.Room.Sessions
}

func (w *world) compact() {
	var saved bytes.Buffer
	w.must(w.machine.Snapshot(&saved))
	w.snapshot, w.entries = saved.Bytes(), nil
}

func (w *world) do(record state.Record) {
	w.t.Helper()
	w.must(w.Propose("test", record))
}

func (w *world) setMode(mode state.Mode) { w.do(&state.Patched{Mode: &mode}) }

func (w *world) setLimits(some state.SomeLimits) { w.do(&state.Patched{Limits: some}) }

// ghost joins as a page does, and is not heard from again unless the test says so.
func (w *world) ghost() queue.Ticket {
	w.t.Helper()
	ticket, _, err := w.Join(state.Joiner{}, false)
	w.must(err)
	return ticket
}

func (w *world) poller() *poller {
	p := &poller{Ticket: w.ghost(), Status: Status{State: Waiting}, due: w.clock.Add(time.Second)}
	w.pollers = append(w.pollers, p)
	return p
}

// inside opens and uses a session.
func (w *world) inside() (queue.Ticket, Session) {
	w.t.Helper()
	ticket := w.ghost()
	return ticket, w.expect(w.Visit(ticket), Admitted).Session
}

func (w *world) expect(status Status, want State) Status {
	w.t.Helper()
	if status.State != want {
		w.t.Fatalf("the visitor is %s %s, want %s", status.State, status.Reason, want)
	}
	return status
}

func (w *world) reason(s Session) state.Reason {
	_, why, err := w.Inspect(w.AppendToken(nil, s))
	w.must(err)
	return why
}

func (w *world) wait(d time.Duration) {
	for end := w.clock.Add(d); w.clock.Before(end); {
		w.clock = w.clock.Add(TickEvery)
		w.Tick()
		for _, p := range w.pollers {
			if !p.asleep && (p.State == Waiting || p.State == Early) && !w.clock.Before(p.due) {
				p.Status = w.Visit(p.Ticket)
				p.due = w.clock.Add(time.Duration(p.PollAfterMillis) * time.Millisecond)
			}
		}
	}
}
