package ledger_test

import (
	"testing"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/ledger/ledgertest"
)

func TestSQLiteKeepsTheContract(t *testing.T) {
	ledgertest.Run(t, func(t *testing.T) func() engine.Ledger {
		dir := t.TempDir()
		return func() engine.Ledger {
			db, err := database.Open(t.Context(), database.Config{Dir: dir})
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = db.Close() })
			return ledger.NewSQLite(db, database.Path(dir))
		}
	})
}
