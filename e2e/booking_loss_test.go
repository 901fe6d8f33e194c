package e2e

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestBookingRefusesToSellAgainWhatItsDatabaseHasLost(t *testing.T) {
	t.Parallel()
	s := start(t, "booking", "--no-gateway")
	ride, seats := railTrain(s)
	backup := filepath.Join(t.TempDir(), "monday.db")
	railOrder(s, ride, 1)
	s.Terminate() // So far all is in the file itself.
	upkeepSays(t, nil, 0, "Wrote", "backup", "--data", s.Data, backup)
	s.restart()
	if !railOrder(s, ride, 2).payInSandbox(s) {
		t.Fatal("the order was not paid")
	}
	s.Kill()

	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	startsWith := func(sold int) {
		t.Helper()
		s.restart()
		if _, left := railTrain(s); left != seats-sold {
			t.Fatalf("%d of %d seats are left, want %d sold", left, seats, sold)
		}
		s.Kill()
	}
	file := filepath.Join(s.Data, "booking.db")
	log, err := os.ReadFile(file + "-wal")
	check(err)
	check(os.Remove(file + "-wal"))
	upkeepSays(t, nil, 1, "booking.db-wal is lost or damaged", s.args...)

	damaged := bytes.Clone(log)
	damaged[len(damaged)/2] ^= 1
	check(os.WriteFile(file+"-wal", damaged, 0o600))
	upkeepSays(t, nil, 1, "booking.db-wal is lost or damaged", s.args...)
	if after, _ := os.ReadFile(file + "-wal"); !bytes.Equal(after, damaged) {
		t.Error("the refused start changed what is left of the log")
	}
	check(os.WriteFile(file+"-wal", log, 0o600))
	startsWith(2)

	deleteAll := func() { check(errors.Join(os.Remove(file), os.Remove(file+"-wal"), os.Remove(file+"-shm"))) }
	deleteAll()
	upkeepSays(t, nil, 1, "booking.db is missing", s.args...)
	upkeepSays(t, nil, 0, "Restored", "restore", "--data", s.Data, backup)
	startsWith(1)

	deleteAll()
	mark := filepath.Join(s.Data, "ledger.mark")
	check(os.WriteFile(file, nil, 0o600))
	upkeepSays(t, nil, 1, "delete "+mark, s.args...)
	check(os.Remove(mark))
	startsWith(0)
}
