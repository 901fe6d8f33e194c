package journal

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

var quiet = slog.New(slog.DiscardHandler)

// list is a machine whose state is its entries. Those that start an epoch are kept apart.
type list struct {
	lock                 sync.Mutex
	entries, resumptions []string
	restored             int // Entries that came from a snapshot.
	news, heard          string
	wasDeaf              bool
}

func (l *list) Apply(entry []byte) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	if text := string(entry); text == "unreadable" {
		return errors.New("unreadable")
	} else if strings.HasPrefix(text, "rewound") {
		l.resumptions = append(l.resumptions, text)
	} else {
		l.entries = append(l.entries, text)
	}
	return nil
}

func (l *list) Snapshot(w io.Writer) error { return gob.NewEncoder(w).Encode(l.all()) }

func (l *list) Restore(r io.Reader) error {
	var entries []string
	err := gob.NewDecoder(r).Decode(&entries)
	l.with(func() { l.entries, l.restored = entries, len(entries) })
	return err
}

func (l *list) Interrupted(error)              {}
func (l *list) Resumption(rewound bool) []byte { return fmt.Append(nil, "rewound ", rewound) }
func (l *list) Deaf()                          { l.with(func() { l.wasDeaf = true }) }
func (l *list) Hear(news []byte)               { l.with(func() { l.heard = string(news) }) }

func (l *list) News() (news []byte) {
	l.with(func() { news = []byte(l.news) })
	return news
}

func (l *list) all() (entries []string) {
	l.with(func() { entries = slices.Clone(l.entries) })
	return entries
}

func (l *list) with(f func()) {
	l.lock.Lock()
	defer l.lock.Unlock()
	f()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustHold(t *testing.T, l *list, want ...string) {
	t.Helper()
	if got := l.all(); !slices.Equal(got, want) {
		t.Fatalf("the machine holds %d entries %.40q, want %d %.40q", len(got), got, len(want), want)
	}
}

// TestContract runs what every journal promises. Each opener opens the same journal again and again.
func TestContract(t *testing.T) {
	for name, opener := range map[string]func(t *testing.T) func(*list) Journal{
		"file": func(t *testing.T) func(*list) Journal {
			path := filepath.Join(t.TempDir(), "main.journal")
			return func(l *list) Journal { return openFile(t, path, l) }
		},
		"redis": func(t *testing.T) func(*list) Journal {
			url := testenv.StartRedis(t).URL
			return func(l *list) Journal { return openRedis(t, url, l) }
		},
	} {
		t.Run(name+" applies before it answers, and replays in order", func(t *testing.T) {
			t.Parallel()
			open, live := opener(t), &list{}
			want := []string{"one", "\x00\xff\r\n", "one", strings.Repeat("x", 3*pieceBytes)}
			j := open(live)
			for i, entry := range want {
				must(t, j.Append([]byte(entry)))
				mustHold(t, live, want[:i+1]...)
			}
			must(t, j.Close())
			again := &list{}
			j = open(again)
			mustHold(t, again, want...)
			must(t, j.Append([]byte("more")))
			mustHold(t, again, append(want, "more")...)
		})
		t.Run(name+" keeps everything across a snapshot", func(t *testing.T) {
			t.Parallel()
			open, live := opener(t), &list{}
			j := open(live)
			for i := range minLogBytes/pieceBytes + 2 {
				must(t, j.Append(fmt.Append(make([]byte, pieceBytes), i)))
			}
			if _, shared := j.(*Redis); !shared {
				must(t, j.Close())
			}
			testenv.Eventually(t, "a start from a snapshot that has entries", func() bool {
				again := &list{}
				must(t, open(again).Close())
				mustHold(t, again, live.all()...)
				return again.restored > 0
			})
		})
	}
}
