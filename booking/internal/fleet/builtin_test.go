package fleet

import (
	"os"
	"testing"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/database/databasetest"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

func TestOnlyNewInstallationsRoundTheBuiltInFares(t *testing.T) {
	upgraded := t.TempDir()
	if err := os.CopyFS(upgraded, os.DirFS("../../../e2e/testdata/releases/0.1.0/data")); err != nil {
		t.Fatal(err)
	}
	ride := wholeLine(t)
	for dir, want := range map[string]int64{t.TempDir(): 53500, upgraded: 53498} {
		f, err := Builtin(t.Context(), databasetest.Open(t, database.Config{Dir: dir}))
		if err != nil {
			t.Fatal(err)
		}
		if got := f.For(ride.Run).Class("second").Price(ride).Amount; got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}

// wholeLine is the built-in line's G1, which goes 1,163 km.
func wholeLine(t *testing.T) timetable.Ride {
	run, ok := feed(t, "").Run("2026-03-03_G1")
	if !ok {
		t.Fatal("G1 does not run")
	}
	return run.Whole()
}
