package room

import (
	"errors"
	"fmt"
	"time"
	"unicode/utf8"
)

// Mode says whether a room lets visitors join and enter.
type Mode string

// The modes.
const (
	ModeOpen   Mode = "open"
	ModePaused Mode = "paused"
	ModeClosed Mode = "closed"
	ModeBypass Mode = "bypass"
)

const (
	maxWindows      = 1_000_000
	maxRate         = 10_000_000
	maxCapacity     = 1_000_000_000
	maxSession      = 7 * 24 * time.Hour
	maxMessageRunes = 1000
)

// Limits are a room's numbers. A session keeps the times that it started with.
type Limits struct {
	Windows     int           `json:"windows"`
	Rate        int           `json:"rate"` // Admissions a minute. Zero is no limit.
	SessionMax  time.Duration `json:"session_max"`
	SessionIdle time.Duration `json:"session_idle"`
	KeepPlace   time.Duration `json:"keep_place"`
	Capacity    int           `json:"capacity"`
}

// Settings are all that an operator can set.
type Settings struct {
	Limits
	Mode    Mode
	Message string
}

// Patch changes the settings that are not nil.
type Patch struct {
	Windows     *int           `json:"windows,omitempty"`
	Rate        *int           `json:"rate,omitempty"`
	SessionMax  *time.Duration `json:"session_max,omitempty"`
	SessionIdle *time.Duration `json:"session_idle,omitempty"`
	KeepPlace   *time.Duration `json:"keep_place,omitempty"`
	Capacity    *int           `json:"capacity,omitempty"`
	Mode        *Mode          `json:"mode,omitempty"`
	Message     *string        `json:"message,omitempty"`
}

// InvalidError is a value that the room cannot take. Field is its name in the API and the config file.
type InvalidError struct{ Field, Rule string }

func (e *InvalidError) Error() string { return e.Field + " " + e.Rule }

func within[T int | time.Duration](field string, value, low, high T) error {
	if value < low || value > high {
		return &InvalidError{field, fmt.Sprintf("must be from %v to %v, not %v", low, high, value)}
	}
	return nil
}

// Validate returns an InvalidError for each limit that is out of range.
func (l Limits) Validate() error {
	return errors.Join(
		within("windows", l.Windows, 1, maxWindows),
		within("rate", l.Rate, 0, maxRate),
		within("session_max", l.SessionMax, time.Second, maxSession),
		within("session_idle", l.SessionIdle, time.Second, maxSession),
		within("keep_place", l.KeepPlace, time.Second, maxSession),
		within("capacity", l.Capacity, 1, maxCapacity),
	)
}

func (s Settings) validate() error {
	if s.Mode != ModeOpen && s.Mode != ModePaused && s.Mode != ModeClosed && s.Mode != ModeBypass {
		return &InvalidError{"mode", fmt.Sprintf("must be open, paused, closed or bypass, not %q", s.Mode)}
	}
	if n := utf8.RuneCountInString(s.Message); n > maxMessageRunes {
		return &InvalidError{"message", fmt.Sprintf("must have at most %d characters, not %d", maxMessageRunes, n)}
	}
	return s.Validate()
}

func (s Settings) with(p Patch) Settings {
	set(&s.Windows, p.Windows)
	set(&s.Rate, p.Rate)
	set(&s.SessionMax, p.SessionMax)
	set(&s.SessionIdle, p.SessionIdle)
	set(&s.KeepPlace, p.KeepPlace)
	set(&s.Capacity, p.Capacity)
	set(&s.Mode, p.Mode)
	set(&s.Message, p.Message)
	return s
}

// since returns the limits that differ from old ones.
func (l Limits) since(old Limits) Patch {
	return Patch{
		Windows: differing(l.Windows, old.Windows), Rate: differing(l.Rate, old.Rate), Capacity: differing(l.Capacity, old.Capacity),
		SessionMax: differing(l.SessionMax, old.SessionMax), SessionIdle: differing(l.SessionIdle, old.SessionIdle),
		KeepPlace: differing(l.KeepPlace, old.KeepPlace),
	}
}

func set[T any](field, to *T) {
	if to != nil {
		*field = *to
	}
}

func differing[T comparable](value, old T) *T {
	if value == old {
		return nil
	}
	return &value
}

// Settings returns the settings in force.
func (r *Room) Settings() Settings {
	r.lock.RLock()
	defer r.lock.RUnlock()
	return r.state.Settings
}

// Update changes settings. Lowering a limit ends no session and drops no place.
func (r *Room) Update(p Patch) error {
	if err := r.Settings().with(p).validate(); err != nil {
		return err
	}
	return r.propose(withJSON(kindPatched, p)).err
}

// configure records the limits of flags, unless they are on record: a room must be able to start on a full disk.
func (r *Room) configure() error {
	if r.config.Shared {
		if err := r.checkSecret(); err != nil {
			return err
		}
	}
	r.lock.RLock()
	flags := r.state.Flags
	r.lock.RUnlock()
	if flags == r.config.Limits {
		return nil
	}
	rec := withJSON(kindConfigured, r.config.Limits)
	if r.config.Shared {
		rec.value = 1
	}
	return r.propose(rec).err
}
