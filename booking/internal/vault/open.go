package vault

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/internal/secret"
)

const (
	currentVariable  = "STANCHION_DATA_KEY"
	previousVariable = "STANCHION_DATA_KEY_PREVIOUS"
)

// Keys are the operator's secrets. Current seals; Previous, set during a rotation, only opens.
type Keys struct {
	Current  string
	Previous string
}

// LoadKeys reads the data keys for a database. Only a SQLite installation has its key generated, into its data folder,
// where renaming data_key to data_key_previous starts a rotation.
func LoadKeys(config database.Config) (Keys, error) {
	dir := config.Dir
	if config.Postgres != "" {
		dir = ""
	}
	current, err := secret.Load(currentVariable, dir)
	if err != nil {
		return Keys{}, err
	}
	previous, err := secret.Lookup(previousVariable)
	if _, absent := os.Stat(secret.Path(previousVariable, dir)); dir != "" && absent == nil {
		previous, err = secret.Load(previousVariable, dir)
	}
	return Keys{current, previous}, err
}

// Open returns the vault of db. It fails unless keys has every data key that something in db may be sealed with.
func Open(ctx context.Context, db *database.DB, keys Keys) (*Vault, error) {
	v := New(keys)
	err := db.Transact(ctx, func(tx *sql.Tx) error {
		const storeHashKey = `INSERT INTO hash_key (id, personal) VALUES (1, $1) ON CONFLICT DO NOTHING`
		if _, err := tx.ExecContext(ctx, storeHashKey, v.Seal(v.hashKey)); err != nil {
			return err
		}
		var sealed []byte
		err := tx.QueryRowContext(ctx, `SELECT personal FROM hash_key`).Scan(&sealed)
		if err != nil {
			return err
		}
		if v.hashKey, err = v.Unseal(sealed); err != nil {
			return err
		}
		var unknown string
		err = tx.QueryRowContext(ctx, `SELECT fingerprint FROM data_keys WHERE fingerprint NOT IN ($1, $2)`,
			v.keys[0].fingerprint.String(), v.keys[len(v.keys)-1].fingerprint.String()).Scan(&unknown)
		if err == nil {
			return v.missing(unknown)
		} else if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO data_keys (fingerprint) VALUES ($1) ON CONFLICT DO NOTHING`,
			v.keys[0].fingerprint.String())
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open personal data: %w", err)
	}
	return v, nil
}

func (v *Vault) missing(id string) error {
	return fmt.Errorf("it is sealed with the data key whose fingerprint is %s, and %s has fingerprint %s: "+
		"set %[2]s (or the file data_key in --data) to the key that this database was written with "+
		"or, during a rotation, give that key as %[4]s",
		id, currentVariable, v.keys[0].fingerprint, previousVariable)
}
