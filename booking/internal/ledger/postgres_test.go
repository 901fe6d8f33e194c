package ledger_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/database/databasetest"
	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/ledger/ledgertest"
	"github.com/stanchion/stanchion/internal/testenv"
)

// postgresRig is one database, whose connections pass a relay.
type postgresRig struct {
	*database.DB
	relay *testenv.Relay
}

func TestPostgresLedger(t *testing.T) {
	server := testenv.StartPostgres(t)
	relay := testenv.StartRelay(t, server.Address)
	r := postgresRig{
		databasetest.Open(t, database.Config{
			Postgres: strings.Replace(server.URL, server.Address, relay.Address, 1),
		}), relay,
	}
	t.Run("KeepsTheContract", func(t *testing.T) {
		ledgertest.Run(t, func(t *testing.T) func() engine.Ledger {
			r.fresh(t)
			return func() engine.Ledger { return ledger.NewPostgres(r.DB) }
		})
	})
	t.Run("ReadsAcrossPages", r.readsAcrossPages)
	t.Run("SettlesACutCommit", r.settlesACutCommit)
	t.Run("NoticesLostRows", r.noticesLostRows)
}

// fresh empties the ledger, and stores a row for each body.
func (r postgresRig) fresh(t *testing.T, bodies ...string) *ledger.Postgres {
	t.Helper()
	r.dropFrom(t, 1)
	l := ledger.NewPostgres(r.DB)
	if len(bodies) > 0 {
		mustAppend(t, l, 1, bodies...)
	}
	return l
}

func (r postgresRig) dropFrom(t *testing.T, seq int) {
	t.Helper()
	if _, err := r.ExecContext(t.Context(), `DELETE FROM ledger WHERE seq >= $1`, seq); err != nil {
		t.Fatal(err)
	}
}

func rowsFrom(first uint64, bodies ...string) (rows []ledger.Row) {
	for i, body := range bodies {
		rows = append(rows, ledger.Row{Seq: first + uint64(i), Body: []byte(body)})
	}
	return rows
}

func mustAppend(t *testing.T, l *ledger.Postgres, first uint64, bodies ...string) {
	t.Helper()
	if err := l.Append(t.Context(), rowsFrom(first, bodies...)); err != nil {
		t.Fatal(err)
	}
}

func expectBodies(t *testing.T, l *ledger.Postgres, after uint64, want ...string) {
	t.Helper()
	var got []string
	err := l.Read(t.Context(), after, func(row ledger.Row) error { got = append(got, string(row.Body)); return nil })
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("after row %d: got %d rows, %.200s, and error %v, want %d", after,
			len(got), fmt.Sprint(got), err, len(want))
	}
}

func (r postgresRig) readsAcrossPages(t *testing.T) {
	bodies := make([]string, 2*4096+1)
	for i := range bodies {
		bodies[i] = fmt.Sprint(i)
	}
	r.fresh(t, bodies...)
	for after := range 3 {
		expectBodies(t, ledger.NewPostgres(r.DB), uint64(after), bodies[after:]...)
	}
}

func (r postgresRig) settlesACutCommit(t *testing.T) {
	for _, fate := range []string{"stored first", "never delivered", "delivered late", "overtaken"} {
		t.Run(fate, func(t *testing.T) {
			l, caught, failed := r.fresh(t, "first"), r.relay.Catch([]byte("unsure")), make(chan error)
			go func() { failed <- l.Append(t.Context(), rowsFrom(2, "unsure", "also")) }()
			commit, want := <-caught, []string{"unsure", "also"}
			if fate == "stored first" {
				commit.Deliver()
			}
			if commit.Cut(); !errors.Is(<-failed, ledger.ErrPostgres) {
				t.Fatal("a commit that was cut did not fail")
			}
			if fate == "overtaken" {
				want = []string{"takeover"}
				mustAppend(t, ledger.NewPostgres(r.DB), 2, want...)
			}
			expectBodies(t, l, 1, want...)
			if fate == "delivered late" || fate == "overtaken" {
				commit.Deliver()
			}
			mustAppend(t, l, uint64(2+len(want)), "next")
			expectBodies(t, ledger.NewPostgres(r.DB), 1, append(want, "next")...)
		})
	}
}

func (r postgresRig) noticesLostRows(t *testing.T) {
	for _, others := range [][]string{nil, {"x"}, {"x", "y"}, {"x", "y", "z"}} {
		writer, follower := r.fresh(t, "a", "b", "c"), ledger.NewPostgres(r.DB)
		expectBodies(t, follower, 0, "a", "b", "c")
		if r.dropFrom(t, 2); others != nil {
			mustAppend(t, ledger.NewPostgres(r.DB), 2, others...)
		}
		read := follower.Read(t.Context(), 3, func(ledger.Row) error { return errors.New("a row was visited") })
		if appended := writer.Append(t.Context(), rowsFrom(4, "d")); !errors.Is(appended, ledger.ErrRewound) ||
			!errors.Is(read, ledger.ErrRewound) {
			t.Fatalf("with %v in place of the lost rows, a write gave %v and a read %v", others, appended, read)
		}
		expectBodies(t, ledger.NewPostgres(r.DB), 1, others...)
	}
}
