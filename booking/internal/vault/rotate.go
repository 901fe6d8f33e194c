package vault

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/database"
)

// rotateBatch is how many rows one transaction seals again, and so how long an order can wait for it.
const rotateBatch = 200

// Started reports whether a backend has ever opened db with the current key of keys.
func Started(ctx context.Context, db *database.DB, keys Keys) (started bool, err error) {
	err = db.Read.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM data_keys WHERE fingerprint = $1)`,
		newDataKey(keys.Current).fingerprint.String()).Scan(&started)
	return started, err
}

// Rotate seals with the current key whatever the previous one sealed, and returns how many rows that was.
// From then on db opens without the previous key. Backends that seal with the current key may run meanwhile.
// Cut short, it can be run again.
func (v *Vault) Rotate(ctx context.Context, db *database.DB) (total int, err error) {
	tables, err := db.Tables(ctx)
	if err != nil {
		return 0, err
	}
	for _, table := range tables {
		if !slices.Contains(table.Columns, "personal") {
			continue
		}
		count, err := v.rotateTable(ctx, db, table)
		if total += count; err != nil {
			return total, fmt.Errorf("cannot encrypt table %s again: %w", table.Name, err)
		}
	}
	const forgetOtherKeys = `DELETE FROM data_keys WHERE fingerprint <> $1`
	if _, err := db.ExecContext(ctx, forgetOtherKeys, v.keys[0].fingerprint.String()); err != nil {
		return total, err
	}
	return total, db.Scrub(ctx)
}

type sealedRow struct {
	key    any
	sealed []byte
}

func (v *Vault) rotateTable(ctx context.Context, db *database.DB, table database.Table) (total int, err error) {
	if len(table.Key) != 1 {
		return 0, fmt.Errorf("its primary key has %d columns, not one", len(table.Key))
	}
	key := table.Key[0]
	// Matching the old bytes leaves alone a row that was changed or erased since it was read.
	update := fmt.Sprintf(`UPDATE %s SET personal = $1 WHERE %s = $2 AND personal = $3`, table.Name, key)
	var after []any
	for where := ""; ; where = "AND " + key + " > $1" {
		var stale []sealedRow
		var last any
		query := fmt.Sprintf(`SELECT %s, personal FROM %s WHERE personal IS NOT NULL %s ORDER BY %[1]s LIMIT %[4]d`,
			key, table.Name, where, rotateBatch)
		err := db.Each(ctx, func(rows *sql.Rows) error {
			var row sealedRow
			err := rows.Scan(&row.key, &row.sealed)
			if last = row.key; !bytes.HasPrefix(row.sealed, v.header()) {
				stale = append(stale, row)
			}
			return err
		}, query, after...)
		if err != nil || last == nil {
			return total, err
		}
		if err := v.reseal(ctx, db, update, stale); err != nil {
			return total, err
		}
		total, after = total+len(stale), []any{last}
	}
}

func (v *Vault) reseal(ctx context.Context, db *database.DB, update string, rows []sealedRow) error {
	return db.Transact(ctx, func(tx *sql.Tx) error {
		for _, row := range rows {
			plain, err := v.Unseal(row.sealed)
			if err == nil {
				_, err = tx.ExecContext(ctx, update, v.Seal(plain), row.key, row.sealed)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Renew seals with the current key what the previous one sealed. It returns anything else as it is.
func (v *Vault) Renew(sealed []byte) []byte {
	if !bytes.HasPrefix(sealed, v.header()) {
		if plain, err := v.Unseal(sealed); err == nil {
			return v.Seal(plain)
		}
	}
	return sealed
}
