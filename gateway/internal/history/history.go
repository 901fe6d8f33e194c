// Package history keeps a room's past in its notes: a row for each minute in which something happened, and every operator change.
//
// Keys end in a time, so they sort by it and a whole day can be dropped at once.
package history

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/adaptive"
	"github.com/stanchion/stanchion/gateway/internal/room"
)

const (
	minutePrefix = "history/minute/"
	changePrefix = "history/change/"
	keyTime      = "2006-01-02T15:04:05.000"
	retention    = 90 * 24 * time.Hour
)

// Wait is a range of seconds.
type Wait struct {
	Low  int `json:"low"`
	High int `json:"high"`
}

// WaitOf returns nil for a wait that is not known.
func WaitOf(w room.Wait) *Wait {
	if !w.Known {
		return nil
	}
	return &Wait{w.Low, w.High}
}

// Minute is the room at the end of a minute, and what happened during it.
type Minute struct {
	At       time.Time       `json:"at"`
	Sale     string          `json:"sale,omitempty"`
	Mode     room.Mode       `json:"mode"`
	Windows  int             `json:"windows"`
	Waiting  int             `json:"waiting"`
	Present  int             `json:"present"`
	Active   int             `json:"active"`
	Joined   uint64          `json:"joined"`
	Admitted uint64          `json:"admitted"`
	Wait     *Wait           `json:"wait_seconds"`
	Origin   adaptive.Health `json:"origin"`
}

// storedMinute has the totals as well, so that the next row misses nothing, whichever gateway writes it and however much later.
type storedMinute struct {
	Minute
	JoinedTotal   uint64 `json:"joined_total"`
	AdmittedTotal uint64 `json:"admitted_total"`
}

// Change is something that an operator did, or had scheduled.
type Change struct {
	At     time.Time `json:"at"`
	Sale   string    `json:"sale,omitempty"`
	By     string    `json:"by"`
	Action string    `json:"action"`
	Detail string    `json:"detail"`
}

// History is a part of the past, oldest first.
type History struct {
	Minutes []Minute `json:"minutes"`
	Changes []Change `json:"changes"`
}

// RecordMinute stores the minute that has just ended, unless it was idle or another gateway was first.
func RecordMinute(r *room.Room, end time.Time, sale string, origin adaptive.Health) error {
	var last storedMinute
	rows := r.Notes(minutePrefix)
	if len(rows) > 0 {
		if err := json.Unmarshal(rows[len(rows)-1].Value, &last); err != nil {
			return err
		}
	}
	settings, counts := r.Settings(), r.Counts()
	row := storedMinute{Minute{
		At: end, Sale: sale, Mode: settings.Mode, Windows: settings.Windows,
		Waiting: counts.Waiting, Present: counts.Present, Active: counts.Active,
		Joined: counts.JoinedTotal - last.JoinedTotal, Admitted: counts.AdmittedTotal - last.AdmittedTotal,
		Wait: WaitOf(counts.Wait), Origin: origin,
	}, counts.JoinedTotal, counts.AdmittedTotal}
	idle := sale == "" && row.Waiting+row.Active == 0 && row.Joined+row.Admitted+origin.Requests == 0
	if idle || !end.After(last.At) {
		return nil
	}
	if err := add(r, minutePrefix+end.UTC().Format(keyTime), row); errors.Is(err, room.ErrConflict) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(forget(r, minutePrefix, rows, end), forget(r, changePrefix, r.Notes(changePrefix), end))
}

// forget drops the oldest day of rows if it is past retention.
func forget(r *room.Room, prefix string, rows []room.Note, now time.Time) error {
	firstKept := prefix + now.Add(-retention).UTC().Format(time.DateOnly)
	if len(rows) == 0 || rows[0].Key >= firstKept {
		return nil
	}
	return r.DeleteAll(rows[0].Key[:len(firstKept)])
}

// changes orders the changes of one millisecond.
var changes atomic.Uint64

// RecordChange stores a change.
func RecordChange(r *room.Room, change Change) error {
	return add(r, fmt.Sprintf("%s%s/%016x/%.8s", changePrefix, change.At.UTC().Format(keyTime), changes.Add(1), rand.Text()), change)
}

func add(r *room.Room, key string, row any) error {
	value, err := json.Marshal(row)
	if err != nil {
		return err
	}
	return r.Add(key, value)
}

// Read returns the history from a time on: of one sale, or all of it if sale is empty.
func Read(r *room.Room, sale string, since time.Time) (History, error) {
	minutes, minutesErr := read(r, minutePrefix, since, func(m Minute) bool { return sale == "" || m.Sale == sale })
	changes, changesErr := read(r, changePrefix, since, func(c Change) bool { return sale == "" || c.Sale == sale })
	return History{minutes, changes}, errors.Join(minutesErr, changesErr)
}

func read[Row any](r *room.Room, prefix string, since time.Time, wanted func(Row) bool) ([]Row, error) {
	rows, first := []Row{}, prefix+since.UTC().Format(keyTime)
	for _, note := range r.Notes(prefix) {
		if note.Key < first {
			continue
		}
		var row Row
		if err := json.Unmarshal(note.Value, &row); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", note.Key, err)
		}
		if wanted(row) {
			rows = append(rows, row)
		}
	}
	return rows, nil
}
