// Package journal keeps the ordered, durable log that feeds a room: a file on one machine, a Redis Stream on several.
//
// Entries are opaque. Append returns nil only once the entry is durable and applied. After an error the entry may or may
// not be applied later, but never twice. Callers make one Append at a time.
package journal

import "io"

// Machine is the state that a journal feeds. A journal calls one of its methods at a time.
type Machine interface {
	// Apply must not keep entry. An error means that the entry cannot be read, and nothing after it may be applied.
	Apply(entry []byte) error
	Snapshot(io.Writer) error
	// Restore replaces the whole state.
	Restore(io.Reader) error
}

// Memory is a journal that keeps nothing, for simulations.
type Memory struct{ Machine }

// Append applies entry.
func (m Memory) Append(entry []byte) error { return m.Apply(entry) }

// Close does nothing.
func (Memory) Close() error { return nil }
