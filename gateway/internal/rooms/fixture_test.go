package rooms

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/gateway/internal/sale"
)

var errStorage = errors.New("the storage is down")

// storage is journals in memory, named as "main/" and "main/history" are.
type storage struct {
	lock    sync.Mutex
	entries map[string][][]byte
	down    func(name string) bool
	closing func(name string)
	log     bytes.Buffer
}

func newStorage() *storage {
	return &storage{entries: map[string][][]byte{}, down: func(string) bool { return false }, closing: func(string) {}}
}

func (s *storage) open(t *testing.T, file File) *Registry {
	t.Helper()
	registry, err := Open(Config{
		Config: sale.Config{Secrets: []string{"secret"}}, Opener: s.opener, Clock: time.Now,
		Log: slog.New(slog.NewTextHandler(&s.log, nil)),
	}, file)
	if err != nil {
		t.Fatal(err)
	}
	return registry
}

func (s *storage) opener(room, part string) journal.Opener {
	return func(machine journal.Peer) (journal.Journal, error) {
		s.lock.Lock()
		defer s.lock.Unlock()
		opened := storedJournal{s, room + "/" + part, machine}
		for _, entry := range s.entries[opened.name] {
			if err := machine.Apply(entry); err != nil {
				return nil, err
			}
		}
		return opened, nil
	}
}

type storedJournal struct {
	*storage
	name    string
	machine journal.Machine
}

func (j storedJournal) Append(entry []byte) error {
	j.lock.Lock()
	defer j.lock.Unlock()
	if j.down(j.name) {
		return errStorage
	}
	j.entries[j.name] = append(j.entries[j.name], entry)
	return j.machine.Apply(entry)
}

func (j storedJournal) Close() error {
	j.closing(j.name)
	return nil
}

func makeGigs(t *testing.T, registry *Registry) *Room {
	t.Helper()
	r, err := registry.Make("test", "gigs", Members{"paths": json.RawMessage(`["/gigs"]`)})
	if err != nil {
		t.Fatal(err)
	}
	return r
}
