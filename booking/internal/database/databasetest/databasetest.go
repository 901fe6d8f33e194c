// Package databasetest runs a test once on each database.
package databasetest

import (
	"testing"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/internal/testenv"
)

// Each runs test as the subtests "sqlite" and "postgres". Every call of fresh names a new, empty database.
func Each(t *testing.T, test func(t *testing.T, fresh func(*testing.T) database.Config)) {
	t.Run("sqlite", func(t *testing.T) {
		test(t, func(t *testing.T) database.Config { return database.Config{Dir: t.TempDir()} })
	})
	t.Run("postgres", func(t *testing.T) {
		server := testenv.StartPostgres(t)
		test(t, func(t *testing.T) database.Config { return database.Config{Postgres: server.NewDatabase(t)} })
	})
}

// Open returns a database that is closed when the test ends.
func Open(t *testing.T, config database.Config) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}
