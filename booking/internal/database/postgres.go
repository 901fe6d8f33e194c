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
	db := &DB{DB: stdlib.OpenDB(*settings), Read: stdlib.OpenDB(*settings), Postgres: true}
	db.SetMaxOpenConns(postgresWriters)
	db.SetMaxIdleConns(postgresWriters)
	db.Read.SetMaxOpenConns(postgresReaders)
	db.Read.SetMaxIdleConns(postgresReaders)

	var commit string
	if err = db.QueryRowContext(ctx, "SHOW synchronous_commit").Scan(&commit); err != nil {
		err = fmt.Errorf("cannot reach PostgreSQL: %w", err)
	} else if commit == "off" {
		err = errors.New("PostgreSQL runs with synchronous_commit = off, which loses answered orders in a crash: turn it on for this database")
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
