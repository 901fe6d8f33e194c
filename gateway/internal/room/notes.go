package room

import (
	"fmt"
	"slices"
	"strings"
)

// Note is a value that a room keeps for others, as durable and as shared as its line. Readers must not change Value.
type Note struct {
	Key   string `json:"key"`
	Value []byte `json:"value,omitempty"`
}

type noteChange Note

// noteOperation is stored.
type noteOperation int64

const (
	notePut noteOperation = iota
	noteAdd
	noteDelete
	noteDeletePrefix
)

// Put stores a note.
func (r *Room) Put(key string, value []byte) error { return r.changeNote(notePut, key, value) }

// Add stores a note unless its key has one, which gives ErrConflict. Of gateways that race, one wins.
func (r *Room) Add(key string, value []byte) error { return r.changeNote(noteAdd, key, value) }

// Delete removes a note, or gives ErrNotFound. Of gateways that race, one wins.
func (r *Room) Delete(key string) error { return r.changeNote(noteDelete, key, nil) }

// DeleteAll removes the notes whose keys start with prefix.
func (r *Room) DeleteAll(prefix string) error { return r.changeNote(noteDeletePrefix, prefix, nil) }

func (r *Room) changeNote(operation noteOperation, key string, value []byte) error {
	if len(key)+len(value) > maxDataBytes {
		return &InvalidError{"note", fmt.Sprintf("must be at most %d bytes", maxDataBytes)}
	}
	rec := withJSON(kindNoted, noteChange{key, value})
	rec.value = int64(operation)
	return r.propose(rec).err
}

// Note returns the value stored under key.
func (r *Room) Note(key string) ([]byte, bool) {
	r.lock.RLock()
	defer r.lock.RUnlock()
	value, has := r.state.Notes[key]
	return value, has
}

// Notes returns the notes whose keys start with prefix, by key. It looks at every note.
func (r *Room) Notes(prefix string) (notes []Note) {
	r.lock.RLock()
	for key, value := range r.state.Notes {
		if strings.HasPrefix(key, prefix) {
			notes = append(notes, Note{key, value})
		}
	}
	r.lock.RUnlock()
	slices.SortFunc(notes, func(a, b Note) int { return strings.Compare(a.Key, b.Key) })
	return notes
}

func (s *state) note(n noteChange, operation noteOperation) error {
	switch _, has := s.Notes[n.Key]; {
	case operation == noteAdd && has:
		return ErrConflict
	case operation == noteDelete && !has:
		return ErrNotFound
	case operation == noteDelete:
		delete(s.Notes, n.Key)
	case operation == noteDeletePrefix:
		for key := range s.Notes {
			if strings.HasPrefix(key, n.Key) {
				delete(s.Notes, key)
			}
		}
	default:
		s.Notes[n.Key] = n.Value
	}
	s.changed = true
	return nil
}
