// Package upkeep is what an operator does to the booking backend's data: back it up, restore it, move it to PostgreSQL
// and change its key. Each job checks that it cannot collide with a running backend, and none replaces data.
package upkeep

import (
	"context"
	"errors"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/datadir"
)

// owner is the name under which the backend locks its data folder.
const owner = "booking"

// Storage says where the data is, as the backend's flags of the same names do.
type Storage struct {
	Data     string
	Postgres string
}

func (s Storage) database() database.Config {
	return database.Config{Dir: s.Data, Postgres: s.Postgres}
}

// Backup writes a SQLite installation to a new file, while the backend runs or not.
// The file does not hold the data key.
func (s Storage) Backup(ctx context.Context, path string) error {
	if s.Postgres != "" {
		return errors.New("this command is for SQLite: back up PostgreSQL with pg_dump")
	}
	return database.Backup(ctx, s.Data, path)
}

// Restore puts a backup into a data folder that has no booking database.
func (s Storage) Restore(ctx context.Context, path string) error {
	if s.Postgres != "" {
		return errors.New("this command is for SQLite: restore PostgreSQL with pg_restore")
	}
	lock, err := datadir.Lock(s.Data, owner)
	if err != nil {
		return err
	}
	defer lock.Close()
	return database.Restore(ctx, path, s.Data)
}

// Migrate moves a stopped SQLite installation to an empty PostgreSQL database, whole or not at all, and returns the
// count of rows.
func (s Storage) Migrate(ctx context.Context) (int64, error) {
	if s.Postgres == "" {
		return 0, errors.New("give --postgres, the URL of the empty database to move to")
	}
	if err := database.Exists(s.Data); err != nil {
		return 0, err
	}
	lock, err := datadir.Lock(s.Data, owner)
	if err != nil {
		return 0, err
	}
	defer lock.Close()
	return database.Move(ctx, s.database())
}

// Rekey encrypts with the current data key whatever the previous one encrypted, and returns the count of rows.
func (s Storage) Rekey(ctx context.Context) (int, error) {
	stopped := false
	if s.Postgres == "" {
		if err := database.Exists(s.Data); err != nil {
			return 0, err
		}
		if lock, err := datadir.Lock(s.Data, owner); err == nil {
			defer lock.Close()
			stopped = true
		}
	}
	keys, err := vault.LoadKeys(s.database())
	if err != nil {
		return 0, err
	}
	if keys.Previous == "" || keys.Previous == keys.Current {
		return 0, errors.New("there is no key to replace: " +
			"give the new one as STANCHION_DATA_KEY and the old one as STANCHION_DATA_KEY_PREVIOUS or, " +
			"for a generated key, rename data_key in --data to data_key_previous")
	}
	db, err := database.Open(ctx, s.database())
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if started, err := vault.Started(ctx, db, keys); err != nil {
		return 0, err
	} else if !started && !stopped {
		return 0, errors.New("the booking backend has not started with the new key, " +
			"and could not read what it encrypts: restart every node with both keys first")
	}
	v, err := vault.Open(ctx, db, keys)
	if err != nil {
		return 0, err
	}
	return v.Rotate(ctx, db)
}
