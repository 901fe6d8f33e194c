package rooms

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stanchion/stanchion/gateway/internal/history"
	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/internal/setting"
)

func roomAt(name, path string) Definition {
	return Definition{Name: name, Values: setting.Values{"paths": []string{path}}}
}

// If one room were closed after another, the first would wait for ever, and synctest would fail the test.
func TestRoomsAreClosedSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, file := newStorage(), File{Rooms: []Definition{roomAt("a", "/a"), roomAt("b", "/b"), roomAt("c", "/c")}}
		var unclosed sync.WaitGroup
		unclosed.Add(len(file.Rooms))
		s.closing = func(name string) {
			if strings.HasSuffix(name, "/history") {
				unclosed.Done()
				unclosed.Wait()
			}
		}
		if err := s.open(t, file).Close(); err != nil {
			t.Fatal(err)
		}
	})
}

func TestMakingARoomWhileStorageIsDownOpensNoJournal(t *testing.T) {
	s := newStorage()
	registry := s.open(t, File{})
	s.down = func(string) bool { return true }
	registry.config.Opener = func(string, string) journal.Opener {
		return func(journal.Peer) (journal.Journal, error) { return nil, errStorage }
	}
	_, err := registry.Make("test", "gigs", Members{"paths": []byte(`["/gigs"]`)})
	if !errors.Is(err, journal.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestARemovedRoomWritesNoMoreHistory(t *testing.T) {
	s := newStorage()
	registry := s.open(t, File{})
	gigs := makeGigs(t, registry)
	if err := registry.Remove("test", "gigs"); err != nil {
		t.Fatal(err)
	}
	before := len(s.entries["gigs/history"])
	if gigs.Record(history.Change{Action: "late"}); len(s.entries["gigs/history"]) != before {
		t.Error("a journal was written to after it was closed")
	}
}

func TestTheLogNamesARoomWhosePathsTheFileHasTaken(t *testing.T) {
	s := newStorage()
	registry := s.open(t, File{})
	makeGigs(t, registry)
	if err := registry.Reload(File{Rooms: []Definition{roomAt("concerts", "/gigs")}}); err != nil {
		t.Fatal(err)
	}
	log := s.log.String()
	if !strings.Contains(log, `gets no visitors" room=gigs`) || !strings.Contains(log, "concerts") {
		t.Errorf("the log is %s", log)
	}
}
