package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on file size fails writes as a full disk does, part way through a record, and needs no privileges.
func TestGatewayOnAFullDiskRefusesJoinsAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := start(t, "gateway", "--windows", "1")
	limitFiles := func(size uint64) {
		t.Helper()
		err := unix.Prlimit(s.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil)
		if err != nil {
			t.Fatal(err)
		}
	}
	places := joinLine(s, 10)
	journal, err := os.Stat(filepath.Join(s.Data, "main.journal"))
	if err != nil {
		t.Fatal(err)
	}
	limitFiles(uint64(journal.Size()) + 5)
	if refused := mustCallLine(s, "join", "", http.StatusServiceUnavailable); refused.Code != "unavailable" {
		t.Errorf("the refusal is %+v", refused)
	}
	expectKept(s, places)
	ready, err := http.Get(s.URL + "/_stanchion/ready")
	if err != nil || ready.Body.Close() != nil || ready.StatusCode != http.StatusOK {
		t.Errorf("polls go on, but readiness gives %v, %v", ready, err)
	}

	limitFiles(unix.RLIM_INFINITY)
	s.Await("joins are taken again", func() bool {
		place, _ := callLine(s, "join", "")
		if place.Status == http.StatusOK {
			places = append(places, place)
		}
		return place.Status == http.StatusOK
	})
	s.restart()
	expectKept(s, places)
}
