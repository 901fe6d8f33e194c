package room

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/stanchion/stanchion/queue"
)

const (
	// maxBatchBytes bounds what waits for the journal. Past it, writes are refused.
	maxBatchBytes = 16 << 20
	// maxYields bounds how often a batch waits for the requests that are ready to run.
	maxYields = 8
)

// committer gathers records into batches. The caller who starts a batch commits it, once the one before is done,
// and all who come meanwhile share its write.
type committer struct {
	lock     sync.Mutex
	open     *batch
	turn     sync.Mutex
	inFlight atomic.Pointer[batch]
	down     atomic.Bool // The last write failed. Only Tick tries another, so that visitors are refused at once.
}

type batch struct {
	id      uint64
	entry   []byte
	records int
	results []result // Set as the entry is applied.
	err     error
	done    chan struct{}
}

// propose makes records durable and applies them. It returns the first one's result, whose err is the guard's refusal
// or ErrUnavailable.
func (r *Room) propose(records ...record) result {
	if r.commits.down.Load() {
		return result{err: ErrUnavailable}
	}
	return r.write(records...)[0]
}

func (r *Room) write(records ...record) []result {
	c := &r.commits
	c.lock.Lock()
	b, leads := c.open, c.open == nil
	if leads {
		b = &batch{id: rand.Uint64(), entry: make([]byte, entryHeaderBytes, 256), done: make(chan struct{})}
		c.open = b
	} else if len(b.entry) > maxBatchBytes {
		c.lock.Unlock()
		return []result{{err: ErrUnavailable}}
	}
	first := b.records
	for i := range records {
		b.entry = records[i].append(b.entry)
	}
	b.records += len(records)
	c.lock.Unlock()
	if leads {
		r.commit(b)
	}
	if <-b.done; b.err != nil {
		return []result{{err: b.err}}
	}
	return b.results[first:][:len(records)]
}

func (r *Room) commit(b *batch) {
	c := &r.commits
	defer close(b.done)
	c.turn.Lock()
	defer c.turn.Unlock()
	c.seal(b)

	binary.LittleEndian.PutUint64(b.entry, b.id)
	binary.LittleEndian.PutUint64(b.entry[8:], uint64(r.now()))
	c.inFlight.Store(b)
	err := r.journal.Append(b.entry)
	if r.setDown(err); err != nil {
		b.err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	} else if c.inFlight.CompareAndSwap(b, nil) { // It was never applied here: it came inside another gateway's snapshot.
		b.err = ErrUnavailable
	}
}

// seal closes a batch once no request that is ready to run still joins it. With one core, nothing else runs during the write.
func (c *committer) seal(b *batch) {
	c.lock.Lock()
	defer c.lock.Unlock()
	for seen, yields := -1, 0; seen < b.records && yields < maxYields; yields++ {
		seen = b.records
		c.lock.Unlock()
		runtime.Gosched()
		c.lock.Lock()
	}
	c.open = nil
}

func (r *Room) setDown(err error) {
	switch wasDown := r.commits.down.Swap(err != nil); {
	case err != nil && !wasDown:
		r.config.Log.Error("the journal is down: joins and admissions are refused", "error", err)
	case err == nil && wasDown:
		r.config.Log.Info("the journal is back")
	}
}

// machine is the room as its journal sees it.
type machine struct{ *Room }

func (m machine) Apply(entry []byte) error {
	if len(entry) < entryHeaderBytes {
		return errBadRecord
	}
	ours := m.commits.inFlight.Load()
	if ours != nil && (ours.id != binary.LittleEndian.Uint64(entry) || !m.commits.inFlight.CompareAndSwap(ours, nil)) {
		ours = nil
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	s := m.state
	s.advance(int64(binary.LittleEndian.Uint64(entry[8:])))
	m.keepUp()
	now := m.now()
	if ours != nil {
		ours.results = make([]result, 0, ours.records)
	}
	for rest := entry[entryHeaderBytes:]; len(rest) > 0; {
		rec, after, err := cutRecord(rest)
		if err != nil {
			return err
		}
		outcome := s.apply(&rec)
		if ours != nil {
			ours.results = append(ours.results, outcome)
		}
		// A joiner is present at once, or a junior who is answered first would pass them. Old news is no presence.
		if rec.kind == kindJoined && outcome.err == nil && (ours != nil || m.opened.Load() && now-outcome.ticket.Joined < firstPollMillis) {
			s.line.Touch(s.line.Rank(outcome.ticket.Number), now, queue.Contact{NextPoll: firstPollMillis, Joining: true, Hearsay: true})
		}
		rest = after
	}
	if s.changed {
		s.changed = false
		m.changes.Add(1)
	}
	return nil
}

// keepUp keeps the room's time from falling behind the journal's, when the clock is set back or another gateway's is fast.
func (r *Room) keepUp() {
	if behind := r.state.Now - r.now(); behind > 0 {
		r.skew.Add(behind)
	}
}

// Snapshot takes no lock, so polls go on: it reads only what Apply writes, and the journal does not call the two at once.
func (m machine) Snapshot(w io.Writer) error { return m.state.save(w) }

func (m machine) Restore(from io.Reader) error {
	s, err := loadState(bufio.NewReader(from), &m.policy)
	if err != nil {
		return err
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	m.state = s
	m.keepUp()
	m.presenceLost(m.now())
	m.changes.Add(1)
	return nil
}
