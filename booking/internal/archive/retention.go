package archive

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/stanchion/stanchion/booking/internal/timetable"
)

const (
	forgetPassengers = `DELETE FROM archive_passengers WHERE id = $1`
	unerased         = `SELECT id, personal_seq FROM archive_orders WHERE personal_seq <> 0 AND last_day < $1 LIMIT $2`
)

// personalRow is the ledger row that has an order's passengers.
type personalRow struct{ id, seq int64 }

// EraseBefore erases the names, documents and contacts of the archived orders whose last service date is before date,
// and returns how many orders that was. No node has them in memory, so it needs no row in the ledger.
func (a *Archive) EraseBefore(ctx context.Context, date timetable.Date) (total int, err error) {
	for {
		var due []personalRow
		err := a.db.Each(ctx, func(rows *sql.Rows) error {
			var row personalRow
			err := rows.Scan(&row.id, &row.seq)
			due = append(due, row)
			return err
		}, unerased, date.String(), batchOrders)
		if err == nil {
			err = inBatches(ctx, a.db, due, a.erase)
		}
		switch total += len(due); {
		case err != nil:
			return total - len(due), fmt.Errorf("cannot erase passengers' details: %w", err)
		case total == 0:
			return 0, nil
		case len(due) == 0:
			return total, a.db.Scrub(ctx)
		}
	}
}

func (a *Archive) erase(b *batch, row personalRow) {
	b.change(`UPDATE ledger SET documents = NULL, personal = NULL WHERE seq = $1`, row.seq)
	b.change(`UPDATE archive_orders SET personal_seq = 0 WHERE id = $1 AND personal_seq = $2`, row.id, row.seq)
	b.change(forgetPassengers, row.id)
	if a.db.Postgres {
		b.change(`DELETE FROM passenger_orders WHERE id = $1`, row.id)
	}
}
