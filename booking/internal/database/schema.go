package database

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// Both dialects have the same versions, and every SQLite table has a PostgreSQL twin, so that Move needs to know none
// of them.
//
//go:embed migrations
var migrations embed.FS

const versionTable = "schema_versions"

func (db *DB) migrate(ctx context.Context) error {
	dialect, folder := goose.DialectSQLite3, "migrations/sqlite"
	options := []goose.ProviderOption{goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true)}
	if db.Postgres {
		// Nodes that start together take turns, asking every second for five minutes.
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
		if err != nil {
			return err
		}
		dialect, folder = goose.DialectPostgres, "migrations/postgres"
		options = append(options, goose.WithSessionLocker(locker))
	}
	files, err := fs.Sub(migrations, folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db.DB, files, options...)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("cannot bring the booking database up to date: %w", err)
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("cannot read the version of the booking database: %w", err)
	}
	if stored > known {
		return fmt.Errorf("the booking database has schema version %d, and this release reads up to %d: "+
			"run the newer release that wrote it, or restore a backup", stored, known)
	}
	return nil
}
