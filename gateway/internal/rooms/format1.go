package rooms

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/control"
	"github.com/stanchion/stanchion/gateway/internal/history"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
)

const (
	rowsPerEntry = 1000
	// handOverEvery is how often it is tried again, for a room whose journals were down when it opened.
	handOverEvery = 5 * time.Second
)

// handOver moves what a journal of format 1 holds of the history and of logins to their own journals.
// The room forgets them last, and the others take each row once, so a crash at any point only means doing it again.
func (r *Running) handOver(logins *control.Log) error {
	leftovers := func(s *state.Room) map[string][]byte { return maps.Clone(s.Leftovers) }
	if len(room.Read(r.Room, leftovers)) == 0 {
		return nil
	}
	if err := r.Sync(); err != nil { // After this write, gateways of the earlier release add nothing more.
		return err
	}
	notes := room.Read(r.Room, leftovers)
	for keys := range slices.Chunk(slices.Sorted(maps.Keys(notes)), rowsPerEntry) {
		rows, spent, err := readNotes(keys, notes)
		if err == nil {
			err = r.History.Propose(&rows)
		}
		if err == nil && len(spent) > 0 {
			err = state.Ignore(logins.SpendLogins(spent), control.ErrSpent)
		}
		if err != nil {
			return err
		}
	}
	return r.Propose("", &state.HandedOver{})
}

func readNotes(keys []string, notes map[string][]byte) (rows history.History, spent map[string]time.Time, err error) {
	spent = map[string]time.Time{}
	for _, key := range keys {
		switch {
		case strings.HasPrefix(key, "history/minute/"):
			var minute history.Minute
			err = json.Unmarshal(notes[key], &minute)
			rows.Minutes = append(rows.Minutes, minute)
		case strings.HasPrefix(key, "history/change/"):
			change := history.Change{ID: key}
			err = json.Unmarshal(notes[key], &change)
			rows.Changes = append(rows.Changes, change)
		default:
			var expires int64
			var nonce string
			_, err = fmt.Sscanf(key, "login/%d/%s", &expires, &nonce)
			spent[nonce] = time.Unix(expires, 0)
		}
		if err != nil {
			return rows, nil, fmt.Errorf("cannot read the note %s: %w", key, err)
		}
	}
	return rows, spent, nil
}
