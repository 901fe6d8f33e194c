package rooms

import (
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/gateway/internal/sale"
	"github.com/stanchion/stanchion/internal/setting"
)

// If one journal were opened after another, all would wait for ever, and synctest would fail the test.
func TestAllJournalsAreOpenedSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var file File
		for _, name := range []string{"a", "b", "c"} {
			file.Rooms = append(file.Rooms, Definition{Name: name, Values: setting.Values{"hosts": []string{name}}})
		}
		var unopened sync.WaitGroup
		unopened.Add(2*len(file.Rooms) + 1)
		registry, err := Open(Config{
			Config: sale.Config{Secrets: []string{"secret"}}, Clock: time.Now, Log: slog.New(slog.DiscardHandler),
			Opener: func(string, string) journal.Opener {
				unopened.Done()
				unopened.Wait()
				return journal.OpenMemory
			},
		}, file)
		if err != nil {
			t.Fatal(err)
		}
		defer registry.Close()
		if got := len(registry.Current().Rooms); got != len(file.Rooms) {
			t.Errorf("%d rooms are open", got)
		}
	})
}
