package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"sync/atomic"
)

// Store is a state of type S that changes seldom, and only by records of type R. It keeps both as JSON in a journal.
// It is safe for concurrent use.
type Store[S, R any] struct {
	apply      func(*S, R) error
	journal    Journal
	unreadable atomic.Bool
	writing    sync.Mutex
	closed     bool

	lock    sync.RWMutex
	state   S
	awaited uint64 // The id of the entry being written, until it is applied.
	refusal error  // What applying that entry gave.
}

type storeEntry[R any] struct {
	ID     uint64 `json:"id"`
	Record *R     `json:"record,omitempty"`
}

// OpenStore replays a journal. apply may refuse a record, but only for what it reads in the state.
func OpenStore[S, R any](open Opener, apply func(*S, R) error) (store *Store[S, R], err error) {
	store = &Store[S, R]{apply: apply}
	store.journal, err = open(storeMachine[S, R]{store})
	return store, err
}

// Propose makes a record durable and applies it. It returns the record's refusal, or ErrUnavailable.
// A nil record changes nothing, but waits for all that other gateways have written.
func (s *Store[S, R]) Propose(record *R) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.closed {
		return ErrUnavailable
	}
	id := rand.Uint64() | 1
	entry, err := json.Marshal(storeEntry[R]{id, record})
	if err != nil {
		return err
	}
	s.lock.Lock()
	s.awaited = id
	s.lock.Unlock()
	if err := s.journal.Append(entry); err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	s.lock.RLock()
	defer s.lock.RUnlock()
	if s.awaited == id { // It came inside another gateway's snapshot.
		return ErrUnavailable
	}
	return s.refusal
}

// Read calls look with the state, which it must neither change nor keep.
func (s *Store[S, R]) Read(look func(*S)) {
	s.lock.RLock()
	defer s.lock.RUnlock()
	look(&s.state)
}

// Following reports false once the journal has held something that this release cannot apply.
func (s *Store[S, R]) Following() bool { return !s.unreadable.Load() }

// Close waits for a write that is under way. Later ones are refused.
func (s *Store[S, R]) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.closed = true
	return s.journal.Close()
}

// storeMachine is a store as its journal sees it.
type storeMachine[S, R any] struct{ *Store[S, R] }

func (m storeMachine[S, R]) Apply(stored []byte) error {
	var entry storeEntry[R]
	if err := json.Unmarshal(stored, &entry); err != nil {
		return err
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	var refusal error
	if entry.Record != nil {
		refusal = m.apply(&m.state, *entry.Record)
	}
	if entry.ID == m.awaited {
		m.awaited, m.refusal = 0, refusal
	}
	return nil
}

func (m storeMachine[S, R]) Snapshot(w io.Writer) error { return json.NewEncoder(w).Encode(&m.state) }

func (m storeMachine[S, R]) Restore(from io.Reader) error {
	var restored S
	if err := json.NewDecoder(from).Decode(&restored); err != nil {
		return err
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	m.state = restored
	return nil
}

func (m storeMachine[S, R]) Interrupted(cause error) {
	if errors.Is(cause, ErrUnreadable) {
		m.unreadable.Store(true)
	}
}

func (storeMachine[S, R]) Resumption(bool) []byte { return []byte(`{"id":2}`) }
