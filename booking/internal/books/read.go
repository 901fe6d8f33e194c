package books

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"sort"

	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// pageRows keeps each query short, so that a slow reader holds no snapshot of the database for long.
const pageRows = 4096

// errEnough ends a scan.
var errEnough = errors.New("enough rows have been read")

// eachLine visits a day's movements in the order of the ledger, up to its row last.
func (b *books) eachLine(ctx context.Context, day timetable.Date, last uint64, visit func(line)) error {
	first, err := b.firstRowFrom(ctx, day, last)
	if err != nil {
		return err
	}
	dated, err := b.firstRowFrom(ctx, 1, last)
	if err != nil {
		return err
	}
	if first == dated { // No row is dated before this day, so release 0.1.0 may have sold on it.
		if err := b.eachUndatedLine(ctx, day, dated-1, visit); err != nil {
			return err
		}
	}
	return b.scan(ctx, first, last, func(entry ledger.Entry) error {
		if entry.Booked.Day > day {
			return errEnough
		}
		for _, movement := range entry.Booked.Movements {
			visit(lineOf(entry.Order, movement, entry.Booked.Time()))
		}
		return nil
	})
}

// eachUndatedLine reads the rows of release 0.1.0, which have no time. All that became of an order goes on the day
// that it was placed, which its number tells.
func (b *books) eachUndatedLine(ctx context.Context, day timetable.Date, last uint64, visit func(line)) error {
	latest := map[order.Number]*order.Order{}
	return b.scan(ctx, 1, last, func(entry ledger.Entry) error {
		o := entry.Order
		if o == nil || len(o.Charges) == 0 || timetable.DateOf(o.Number.Time().In(b.Zone)) != day {
			return nil
		}
		for _, movement := range order.MovementsOf(latest[o.Number], o) {
			visit(lineOf(o, movement, o.Number.Time()))
		}
		latest[o.Number] = o
		return nil
	})
}

// firstRowFrom finds by bisection where the rows of a day and of later days start. That is last+1 if there are none.
func (b *books) firstRowFrom(ctx context.Context, day timetable.Date, last uint64) (seq uint64, err error) {
	skipped := sort.Search(int(last), func(i int) bool {
		var found timetable.Date
		if err == nil {
			found, err = b.dayAt(ctx, uint64(i)+1, last)
		}
		return found >= day
	})
	return uint64(skipped) + 1, err
}

// dayAt is the day of a row, or zero for an order of release 0.1.0. Other rows without one go with the next.
func (b *books) dayAt(ctx context.Context, seq, last uint64) (day timetable.Date, err error) {
	for ; seq <= last; seq++ {
		known := false
		err := b.scan(ctx, seq, seq, func(entry ledger.Entry) error {
			day, known = entry.Booked.Day, entry.Booked.Day != 0 || entry.Order != nil
			return nil
		})
		if err != nil || known {
			return day, err
		}
	}
	return math.MaxInt32, nil
}

// scan visits the rows from first to last, or until visit returns errEnough. It never reads their personal data.
func (b *books) scan(ctx context.Context, first, last uint64, visit func(ledger.Entry) error) error {
	for ; first <= last; first += pageRows {
		var decoder ledger.Decoder
		err := b.DB.Each(ctx, func(rows *sql.Rows) error {
			var row ledger.Row
			if err := rows.Scan(&row.Seq, &row.Body); err != nil {
				return err
			}
			entry, err := decoder.Decode(row)
			if err != nil {
				return err
			}
			return visit(entry)
		}, `SELECT seq, body FROM ledger WHERE seq BETWEEN $1 AND $2 ORDER BY seq`,
			int64(first), int64(min(first+pageRows-1, last)))
		if errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}
