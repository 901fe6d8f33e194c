package room

import (
	"sync"
	"sync/atomic"
)

// Derive returns a function that gives what derive makes of a room's state.Setup. It calls derive once for each change
// to the setup, and between changes costs two atomic loads. Callers must not change the value.
func Derive[T any](r *Room, derive func() T) func() *T {
	type version struct {
		changes uint64
		value   T
	}
	var latest atomic.Pointer[version]
	var deriving sync.Mutex
	return func() *T {
		if v := latest.Load(); v != nil && v.changes == r.changes.Load() {
			return &v.value
		}
		deriving.Lock()
		defer deriving.Unlock()
		if v, changes := latest.Load(), r.changes.Load(); v == nil || v.changes != changes {
			latest.Store(&version{changes, derive()})
		}
		return &latest.Load().value
	}
}
