package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on the size of files stands in for the full disk, since it needs no privilege and can be lifted again.
func TestBookingOnAFullDiskRefusesWritesAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := start(t, "booking", "--no-gateway")
	ride, seats := railTrain(s)
	limit := func(bytes uint64) {
		if err := unix.Prlimit(s.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY},
			nil); err != nil {
			t.Fatal(err)
		}
	}
	first := railOrder(s, ride, 1)
	log, err := os.Stat(filepath.Join(s.Data, "booking.db-wal"))
	if err != nil {
		t.Fatal(err)
	}
	limit(uint64(log.Size()) + 100)
	for _, refused := range []railAnswer{
		railOrder(s, ride, 2), railOrder(s, ride, 3), first.call(s, "POST", "/cancel"),
	} {
		if refused.HTTP != http.StatusServiceUnavailable {
			t.Fatalf("a write to a full disk got %+v", refused)
		}
	}
	if _, left := railTrain(s); left != seats-1 || first.call(s, "GET", "").State != "held" {
		t.Fatalf("%d of %d seats are left while the disk is full", left, seats)
	}

	limit(unix.RLIM_INFINITY)
	second := railOrder(s, ride, 2)
	s.restart()
	if _, left := railTrain(s); left != seats-2 || first.call(s, "GET", "").State != "held" ||
		second.call(s, "GET", "").State != "held" {
		t.Fatalf("%d of %d seats are left after room was made", left, seats)
	}
}
