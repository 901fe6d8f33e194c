package archive

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
)

// findTimeout is enough for every order of a large railway's day.
const findTimeout = 20 * time.Second

// Find returns orders newest first, and for a Day also its facts. Their personal data is sealed with the current key,
// since it may be written to the ledger again after a rotation has passed.
func (a *Archive) Find(ctx context.Context, query engine.Query) (found ledger.Snapshot, err error) {
	ctx, cancel := context.WithTimeout(ctx, findTimeout)
	defer cancel()
	ids, seqs, err := a.locate(ctx, query)
	if err == nil {
		found, err = ledger.Fetch(ctx, a.db, seqs)
	}
	if err != nil {
		return found, fmt.Errorf("cannot read the archive: %w", err)
	}
	for i, id := range ids {
		if i >= len(found.Orders) || found.Orders[i].Order.Number.ID != id {
			return ledger.Snapshot{}, fmt.Errorf("the archive is damaged at order %d: to have it made again, "+
				"stop the backend and empty the table checkpoint and those whose names start with archive_", id)
		}
		if personal := found.Orders[i].Order.Personal; personal != nil && personal.Sealed != nil {
			personal.Sealed = a.vault.Renew(personal.Sealed)
		}
	}
	return found, nil
}

// locate returns the ids of the orders that a query finds, and the rows of those and then of its facts.
func (a *Archive) locate(ctx context.Context, query engine.Query) (ids, seqs []uint64, err error) {
	text, args := selectOrders(query)
	err = a.db.Each(ctx, func(rows *sql.Rows) error {
		var id, seq int64
		err := rows.Scan(&id, &seq)
		ids, seqs = append(ids, uint64(id)), append(seqs, uint64(seq))
		return err
	}, text, args...)
	if err != nil || query.Day == "" {
		return ids, seqs, err
	}
	err = a.db.Each(ctx, func(rows *sql.Rows) error {
		var seq int64
		err := rows.Scan(&seq)
		seqs = append(seqs, uint64(seq))
		return err
	}, `SELECT seq FROM archive_facts WHERE day = $1 ORDER BY seq`, query.Day)
	return ids, seqs, err
}

func selectOrders(query engine.Query) (text string, args []any) {
	bind := func(value any) string {
		args = append(args, value)
		return fmt.Sprint("$", len(args))
	}
	text = `SELECT id, seq FROM archive_orders WHERE `
	switch {
	case query.Account != 0:
		text += `account <> 0 AND account = ` + bind(query.Account)
	case query.Document != order.Hash{}:
		text += `id IN (SELECT id FROM archive_passengers WHERE document = ` + bind(query.Document[:]) + `)`
	case query.Day != "":
		text += `id IN (SELECT id FROM archive_days WHERE day = ` + bind(query.Day) + `)`
	default:
		text += `id = ` + bind(int64(query.ID))
	}
	if query.Below != 0 {
		text += ` AND id < ` + bind(int64(query.Below))
	}
	var states []string
	for _, state := range order.States {
		if slices.Contains(query.States, state) {
			states = append(states, bind(string(state)))
		}
	}
	if states != nil {
		text += ` AND state IN (` + strings.Join(states, ", ") + `)`
	}
	if text += ` ORDER BY id DESC`; query.Limit != 0 {
		text += ` LIMIT ` + bind(query.Limit)
	}
	return text, args
}
