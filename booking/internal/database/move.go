package database

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/stanchion/stanchion/internal/datadir"
)

// MovedPath is where Move leaves the SQLite file of the data folder dir.
func MovedPath(dir string) string { return Path(dir) + ".moved" }

// Move copies every row of config.Dir's SQLite database into the empty config.Postgres, in one transaction, and returns
// how many there were. It then sets the file aside, so that the same seats are not sold from both.
// Nothing else may have it open.
func Move(ctx context.Context, config Config) (rows int64, err error) {
	if err := Exists(config.Dir); err != nil {
		return 0, err
	}
	target, err := Open(ctx, config)
	if err != nil {
		return 0, err
	}
	if err := target.Close(); err != nil {
		return 0, err
	}
	source, err := Open(ctx, Config{Dir: config.Dir})
	if err != nil {
		return 0, err
	}
	rows, err = source.copyTo(ctx, config.Postgres)
	if err := errors.Join(err, source.Scrub(ctx), source.Close()); err != nil {
		return 0, err
	}
	if err := os.Rename(Path(config.Dir), MovedPath(config.Dir)); err != nil {
		return 0, fmt.Errorf("everything is in PostgreSQL now, but the SQLite file is still in place: %w", err)
	}
	return rows, datadir.Sync(config.Dir)
}

func (db *DB) copyTo(ctx context.Context, postgres string) (total int64, err error) {
	tables, err := db.Tables(ctx)
	if err != nil {
		return 0, err
	}
	conn, err := pgx.Connect(ctx, postgres)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		for _, table := range tables {
			rows, err := db.copyTable(ctx, tx, table)
			if err != nil {
				return fmt.Errorf("nothing was moved, because of table %s: %w", table.Name, err)
			}
			total += rows
		}
		return nil
	})
	return total, err
}

func (db *DB) copyTable(ctx context.Context, tx pgx.Tx, table Table) (int64, error) {
	var used bool
	if _, err := tx.Exec(ctx, `LOCK TABLE `+table.Name); err != nil {
		return 0, err
	}
	if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+table.Name+`)`).Scan(&used); err != nil {
		return 0, err
	} else if used {
		return 0, errors.New("it already has rows in PostgreSQL: " +
			"give a new database, on which no booking node has started")
	}
	rows, err := db.Read.QueryContext(ctx, `SELECT `+strings.Join(table.Columns, ", ")+` FROM `+table.Name)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	values, into := make([]any, len(table.Columns)), make([]any, len(table.Columns))
	for i := range values {
		into[i] = &values[i]
	}
	return tx.CopyFrom(ctx, pgx.Identifier{table.Name}, table.Columns, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		return values, rows.Scan(into...)
	}))
}

// Exists fails unless the data folder dir has a SQLite database. Tools call it first, since Open would create one.
func Exists(dir string) error {
	if err := checkNotMoved(dir); err != nil {
		return err
	}
	if _, err := os.Stat(Path(dir)); err != nil {
		return fmt.Errorf("point --data at the booking backend's folder: %w", err)
	}
	return nil
}

func checkNotMoved(dir string) error {
	if _, err := os.Stat(MovedPath(dir)); err == nil {
		return fmt.Errorf("the bookings of %s have moved to PostgreSQL: "+
			"give --postgres or, to go back to how they stood at the move, rename %s to booking.db",
			dir, MovedPath(dir))
	}
	return nil
}
