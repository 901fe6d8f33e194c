package journal

import (
	"errors"
	"slices"
	"testing"

	"github.com/stanchion/stanchion/internal/redisurl"
	"github.com/stanchion/stanchion/internal/testenv"
)

var errTaken = errors.New("the name is taken")

func openNames(t *testing.T, at Location) *Store[[]string, string] {
	t.Helper()
	store, err := OpenStore(at.Opener("main", "names"), func(names *[]string, name string) error {
		if slices.Contains(*names, name) {
			return errTaken
		}
		*names = append(*names, name)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func expectNames(t *testing.T, store *Store[[]string, string], want ...string) {
	t.Helper()
	store.Read(func(names *[]string) {
		if !slices.Equal(*names, want) {
			t.Errorf("the store has %q, want %q", *names, want)
		}
	})
}

func TestAStoreKeepsWhatItTookAndNotWhatItRefused(t *testing.T) {
	at := Location{Folder: t.TempDir(), Log: quiet}
	store := openNames(t, at)
	got := []error{store.Propose(new("a")), store.Propose(new("a")), store.Propose(new("b")), store.Close()}
	if !slices.Equal(got, []error{nil, errTaken, nil, nil}) {
		t.Errorf("got %v", got)
	}
	if err := store.Propose(new("c")); !errors.Is(err, ErrUnavailable) {
		t.Errorf("a closed store gave %v", err)
	}
	store = openNames(t, at)
	defer store.Close()
	expectNames(t, store, "a", "b")
}

func TestOfTwoGatewaysThatRaceForARecordOneIsRefused(t *testing.T) {
	t.Parallel()
	client, err := redisurl.Open(testenv.StartRedis(t).URL)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	at := Location{Redis: client, Log: quiet}
	stores, results := []*Store[[]string, string]{openNames(t, at), openNames(t, at)}, make(chan error)
	for _, store := range stores {
		defer store.Close()
		go func() { results <- store.Propose(new("a")) }()
	}
	if got := []error{<-results, <-results}; !slices.Contains(got, nil) || !slices.Contains(got, errTaken) {
		t.Errorf("got %v", got)
	}
	for _, store := range stores {
		expectNames(t, store, "a")
	}
}
