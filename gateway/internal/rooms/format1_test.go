package rooms

import (
	"encoding/binary"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/gateway/internal/history"
)

// oldChange is a journal of format 1 that holds one change of the history.
func oldChange() [][]byte {
	const noted, add = 17, 1
	note, _ := json.Marshal(map[string]any{
		"key":   "history/change/2026-01-01T10:00:00.000/0000000000000001/ABCDEFGH",
		"value": []byte(`{"at":"2026-01-01T10:00:00Z","by":"admin","action":"clear_line"}`),
	})
	entry := append(make([]byte, 16), noted, 0, 0, add, 0)
	return [][]byte{append(binary.AppendUvarint(entry, uint64(len(note))), note...)}
}

func expectOldChange(t *testing.T, r *Room) {
	t.Helper()
	if got := r.Past(history.Query{}).Changes; len(got) != 1 || got[0].Action != "clear_line" {
		t.Errorf("the history is %+v", got)
	}
}

func TestHistoryOfFormat1ArrivesOnceItsJournalIsBack(t *testing.T) {
	s, down := newStorage(), true
	s.entries["main/"] = oldChange()
	s.down = func(name string) bool { return down && strings.HasSuffix(name, "/history") }
	main := s.open(t, File{}).Current().Rooms[0]
	down = false
	main.TickAll(t.Context())
	expectOldChange(t, main)
}

func TestARoomThatTheAPIMakesOnAJournalOfFormat1HasItsHistory(t *testing.T) {
	s := newStorage()
	s.entries["gigs/"] = oldChange()
	expectOldChange(t, makeGigs(t, s.open(t, File{})))
}
