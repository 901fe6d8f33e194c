package rooms

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/internal/datadir"
)

// Overrides are this gateway's own, by room. Each is also kept in a file, so that a restart in the middle of an
// incident does not lift it. They are safe for concurrent use, by several registries.
type Overrides struct {
	Folder string // Without one, they are kept only in memory.

	lock   sync.Mutex
	byRoom map[string]*atomic.Pointer[room.Override]
}

func (o *Overrides) path(name string) string { return filepath.Join(o.Folder, name+".override") }

// open returns where a room's override is held. The first time, it reads the file.
func (o *Overrides) open(name string, log *slog.Logger) (*atomic.Pointer[room.Override], error) {
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.byRoom == nil {
		o.byRoom = map[string]*atomic.Pointer[room.Override]{}
	}
	if o.byRoom[name] == nil {
		stored, err := o.read(name)
		if err != nil {
			return nil, fmt.Errorf("cannot read the override %s (%w): delete it to go on without", o.path(name), err)
		}
		o.byRoom[name] = new(atomic.Pointer[room.Override])
		o.byRoom[name].Store(stored)
	}
	if on := o.byRoom[name].Load(); on != nil {
		log.Warn("this gateway's override is still on: lift it with stanchion room override --off",
			"mode", on.Mode, "message", on.Message, "since", on.Since)
	}
	return o.byRoom[name], nil
}

func (o *Overrides) read(name string) (*room.Override, error) {
	if o.Folder == "" {
		return nil, nil
	}
	text, err := os.ReadFile(o.path(name))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var stored room.Override
	if err := json.Unmarshal(text, &stored); err != nil {
		return nil, err
	}
	if !CanOverride(stored.Mode) {
		return nil, fmt.Errorf("it has the mode %q", stored.Mode)
	}
	return &stored, nil
}

// set is in force even if it fails.
func (o *Overrides) set(name string, override *room.Override) error {
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.byRoom[name].Store(override); o.Folder == "" {
		return nil
	}
	if override != nil {
		return datadir.Replace(o.path(name), func(w io.Writer) error { return json.NewEncoder(w).Encode(override) })
	}
	if err := os.Remove(o.path(name)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return datadir.Sync(o.Folder)
}

// CanOverride reports whether an override may have a mode. The others need the journal to mean anything.
func CanOverride(mode state.Mode) bool {
	return mode == "" || mode == state.ModeBypass || mode == state.ModePaused
}

// SetOverride replaces this gateway's override of a room, or with nil lifts it. It needs neither journal nor disk.
func (g *Registry) SetOverride(r *Room, override *room.Override) {
	if err := g.config.Overrides.set(r.Name(), override); err != nil {
		r.Log.Error("the change to the override is in force, but a restart would undo it", "error", err)
	}
}
