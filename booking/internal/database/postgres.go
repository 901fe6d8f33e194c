package database

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	postgresWriters = 8
	postgresReaders = 8
	connectTimeout  = 5 * time.Second
)

func openPostgres(ctx context.Context, config Config) (*DB, error) {
	settings, err := pgx.ParseConfig(config.Postgres)
	if err != nil {
		return nil, fmt.Errorf("--postgres must look like postgres://user@host/database: %w", err)
	}
	if settings.ConnectTimeout == 0 {
		settings.ConnectTimeout = connectTimeout
	}
	// A frozen node must not keep its locks.
	settings.RuntimeParams["idle_in_transaction_session_timeout"] = "30s"
	// A plan made while the ledger was short is kept while it grows, so it must not be a scan.
	indexed := settings.Copy()
	indexed.RuntimeParams["enable_seqscan"], indexed.RuntimeParams["jit"] = "off", "off"
	db := &DB{Postgres: true}
	db.DB, db.Read, db.Reserved = stdlib.OpenDB(*settings), stdlib.OpenDB(*settings), stdlib.OpenDB(*indexed)
	db.SetMaxOpenConns(postgresWriters)
	db.SetMaxIdleConns(postgresWriters)
	db.Read.SetMaxOpenConns(postgresReaders)
	db.Read.SetMaxIdleConns(postgresReaders)

	if err := db.checkServer(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// checkServer refuses a server on which an answered order could be lost.
func (db *DB) checkServer(ctx context.Context) error {
	const query = "SELECT current_setting('synchronous_commit'), current_setting('fsync'), pg_is_in_recovery()"
	var commit, fsync string
	var standby bool
	switch err := db.QueryRowContext(ctx, query).Scan(&commit, &fsync, &standby); {
	case err != nil:
		return fmt.Errorf("cannot reach PostgreSQL: %w", err)
	case standby:
		return errors.New("--postgres leads to a standby: " +
			"give the primary, or list both hosts and add target_session_attrs=read-write")
	case commit == "off":
		return errors.New("PostgreSQL runs with synchronous_commit = off, which loses answered orders in a crash: " +
			"turn it on for this database")
	case fsync == "off":
		return errors.New("PostgreSQL runs with fsync = off, which loses answered orders in a power cut: " +
			"turn it on in postgresql.conf")
	}
	return nil
}
