package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/order"
)

const (
	sqliteAmong   = ` FROM ledger WHERE seq IN (SELECT value FROM json_each($1))`
	postgresAmong = ` FROM ledger WHERE seq = ANY(ARRAY(SELECT json_array_elements_text($1::text::json)::bigint))`
)

// Fetch reads the rows with the given numbers, and keeps their order. Each order gets its personal data from whichever
// row has that. Any goroutine may call it.
func Fetch(ctx context.Context, db *database.DB, seqs []uint64) (found Snapshot, err error) {
	if len(seqs) <= pageRows {
		return fetch(ctx, db, seqs)
	}
	// Reading and decoding are most of a start, so two cores share them.
	var later Snapshot
	var laterErr error
	var reading sync.WaitGroup
	reading.Go(func() { later, laterErr = fetch(ctx, db, seqs[len(seqs)/2:]) })
	found, err = fetch(ctx, db, seqs[:len(seqs)/2])
	reading.Wait()
	found.Facts, found.Orders = append(found.Facts, later.Facts...), append(found.Orders, later.Orders...)
	return found, cmp.Or(err, laterErr)
}

func fetch(ctx context.Context, db *database.DB, seqs []uint64) (found Snapshot, err error) {
	var decoder Decoder
	entries := map[uint64]Entry{}
	for page := range slices.Chunk(seqs, pageRows) {
		clear(entries)
		if err := fetchPage(ctx, db, page, &decoder, entries); err != nil {
			return Snapshot{}, err
		}
		for _, seq := range page {
			switch entry, ok := entries[seq]; {
			case !ok:
				return Snapshot{}, fmt.Errorf("the ledger has no row %d", seq)
			case entry.Order != nil:
				found.Orders = append(found.Orders, OrderRow{seq, entry.Order})
			default:
				found.Facts = append(found.Facts, Fact{seq, entry})
			}
		}
	}
	return found, nil
}

func fetchPage(ctx context.Context, db *database.DB, seqs []uint64, decoder *Decoder, into map[uint64]Entry) error {
	var earlier []uint64
	lacking := map[uint64]*order.Order{}
	err := readRows(ctx, db, "body", seqs, func(row Row) error {
		entry, err := decoder.Decode(row)
		into[row.Seq] = entry
		if o := entry.Order; o != nil && o.Personal != nil && o.Personal.Documents == nil {
			earlier, lacking[o.Personal.Row] = append(earlier, o.Personal.Row), o
		}
		return err
	})
	if err != nil || len(earlier) == 0 {
		return err
	}
	err = readRows(ctx, db, "NULL", earlier, func(row Row) error {
		o := lacking[row.Seq]
		delete(lacking, row.Seq)
		if row.Documents == nil {
			o.Personal = nil
		} else if !readPersonal(row, o) {
			return fmt.Errorf("row %d: %w", row.Seq, errDamaged)
		}
		return nil
	})
	if err == nil && len(lacking) > 0 {
		return fmt.Errorf("the ledger lacks the rows with the passengers of %d orders", len(lacking))
	}
	return err
}

// readRows visits rows in any order. What it selects as their body is that column, or NULL.
func readRows(ctx context.Context, db *database.DB, body string, seqs []uint64, visit func(Row) error) error {
	among := sqliteAmong
	if db.Postgres {
		among = postgresAmong
	}
	list, _ := json.Marshal(seqs) // Integers always encode.
	var seq int64
	var raw [3]sql.RawBytes
	columns := []any{&seq, &raw[0], &raw[1], &raw[2]}
	return db.Each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		return visit(Row{Seq: uint64(seq), Body: raw[0], Documents: raw[1], Personal: raw[2]})
	}, `SELECT seq, `+body+`, documents, personal`+among, string(list))
}
