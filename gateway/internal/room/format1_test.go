package room

import (
	"encoding/binary"
	"encoding/json"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/queue"
)

// oldEntry is an entry of format 1 with one record.
func (w *world) oldEntry(kind, value byte, data any) []byte {
	var encoded []byte
	if data != nil {
		encoded, _ = json.Marshal(data)
	}
	empty := state.NewEntry(0)
	entry := append(empty.Seal(w.clock.UnixMilli()), kind, 0, 0, value, 0)
	return append(binary.AppendUvarint(entry, uint64(len(encoded))), encoded...)
}

func TestPlacesOfFormat1AreCarriedIntoASaleWhateverIsWrittenFirst(t *testing.T) {
	const joined, configured, scheduled, tag = 1, 10, 13, 7
	for name, write := range map[string]func(*world){
		"a tick":      func(w *world) { w.Tick() },
		"a new epoch": func(w *world) { w.must(w.Append(w.machine.Resumption(false))) },
	} {
		w := newWorld(t, limits(1))
		ticket := queue.Ticket{Line: 1, Tag: tag, Joined: w.clock.UnixMilli()}
		plan := map[string]any{
			"id": "sale", "data": []byte("{}"),
			"entries_open": w.clock.Add(time.Minute), "opens": w.clock.Add(time.Hour), "ends": w.clock.AddDate(0, 0, 1),
		}
		w.entries = [][]byte{
			w.oldEntry(configured, 0, limits(1)), w.oldEntry(joined, tag, nil), w.oldEntry(scheduled, 0, plan),
		}
		w.clock = w.clock.Add(2 * time.Minute)
		w.restart()
		write(w)
		w.restart()
		if got := w.Peek(ticket); got.State != Early {
			t.Errorf("after %s: %+v", name, got)
		}
	}
}
