package room

import (
	"sync"
	"sync/atomic"
)

// edition differs whenever a room's setup or override does.
type edition struct {
	setup    uint64
	override *Override
}

func (r *Room) edition() edition { return edition{r.changes.Load(), r.Override()} }

// Derive returns a function that gives what derive makes of a room's state.Setup and Override. It calls derive once
// for each change to those, and between changes costs three atomic loads. Callers must not change the value.
func Derive[T any](r *Room, derive func() T) func() *T {
	type version struct {
		changes edition
		value   T
	}
	var latest atomic.Pointer[version]
	var deriving sync.Mutex
	return func() *T {
		if v := latest.Load(); v != nil && v.changes == r.edition() {
			return &v.value
		}
		deriving.Lock()
		defer deriving.Unlock()
		if v, changes := latest.Load(), r.edition(); v == nil || v.changes != changes {
			latest.Store(&version{changes, derive()})
		}
		return &latest.Load().value
	}
}
