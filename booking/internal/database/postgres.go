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
	db := &DB{DB: stdlib.OpenDB(*settings), Read: stdlib.OpenDB(*settings), Reserved: stdlib.OpenDB(*indexed), Postgres: true}
	db.SetMaxOpenConns(postgresWriters)
	db.SetMaxIdleConns(postgresWriters)
	db.Read.SetMaxOpenConns(postgresReaders)
	db.Read.SetMaxIdleConns(postgresReaders)

	var commit string
	var standby bool
	if err = db.QueryRowContext(ctx, "SELECT current_setting('synchronous_commit'), pg_is_in_recovery()").Scan(&commit, &standby); err != nil {
		err = fmt.Errorf("cannot reach PostgreSQL: %w", err)
	} else if standby {
		err = errors.New("--postgres leads to a standby: give the primary, or list both hosts and add target_session_attrs=read-write")
	} else if commit == "off" {
		err = errors.New("PostgreSQL runs with synchronous_commit = off, which loses answered orders in a crash: turn it on for this database")
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
