package archive

import (
	"context"
	"database/sql"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/database"
)

// batchOrders is how many orders one transaction takes, and so how long a sale on SQLite can wait for it.
const batchOrders = 250

// batch is a transaction that prepares each statement once, and does nothing more after a fault.
type batch struct {
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	err      error
}

func inBatches[T any](ctx context.Context, db *database.DB, items []T, write func(*batch, T)) error {
	for some := range slices.Chunk(items, batchOrders) {
		err := db.Transact(ctx, func(tx *sql.Tx) error {
			// A context that can be cancelled costs SQLite's driver a goroutine for each statement.
			b := &batch{ctx: context.WithoutCancel(ctx), tx: tx, prepared: map[string]*sql.Stmt{}}
			for _, item := range some {
				write(b, item)
			}
			return b.err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// change reports whether the statement changed a row.
func (b *batch) change(statement string, args ...any) bool {
	if b.err == nil && b.prepared[statement] == nil {
		b.prepared[statement], b.err = b.tx.PrepareContext(b.ctx, statement)
	}
	var result sql.Result
	var rows int64
	if b.err == nil {
		result, b.err = b.prepared[statement].ExecContext(b.ctx, args...)
	}
	if b.err == nil {
		rows, b.err = result.RowsAffected()
	}
	return rows > 0
}
