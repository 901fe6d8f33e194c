package database

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/stanchion/stanchion/internal/datadir"
)

// Backup writes the SQLite database of dir, as it stands at one moment, to a new file. The backend may be running.
// The schema is left as it is, so a new release can back up the data of the one that it is about to replace.
func Backup(ctx context.Context, dir, path string) error {
	if err := Exists(dir); err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already: name a new file", path)
	}
	db, err := openSQLite(ctx, Config{Dir: dir})
	if err != nil {
		return err
	}
	defer db.Close()
	temp, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.tmp")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(temp.Name())
	_, err = db.ExecContext(ctx, `VACUUM INTO $1`, temp.Name())
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := os.Rename(temp.Name(), path); err != nil {
		return err
	}
	return datadir.Sync(filepath.Dir(path))
}

// Restore checks a file that Backup wrote, and makes it the database of dir. It replaces nothing.
func Restore(ctx context.Context, path, dir string) error {
	// SQLite would play the log of an earlier database over the restored one.
	for _, taken := range []string{Path(dir), Path(dir) + "-wal", MovedPath(dir)} {
		if _, err := os.Lstat(taken); err == nil {
			const inTheWay = "%s is in the way: move every booking.db* file out of %s, or restore into a new --data"
			return fmt.Errorf(inTheWay, taken, dir)
		}
	}
	backup, err := os.Open(path)
	if err != nil {
		return err
	}
	defer backup.Close()
	if err := checkBackup(ctx, path); err != nil {
		return fmt.Errorf("%s is damaged, or is not from `stanchion backup`: %w", path, err)
	}
	err = datadir.Create(Path(dir), func(w io.Writer) error {
		_, err := io.Copy(w, backup)
		return err
	})
	if err != nil {
		return err
	}
	// Going back in time is what was asked for. The mark goes last, so that it guards a restore that fails.
	if err := os.Remove(MarkPath(dir)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return datadir.Sync(dir)
}

func checkBackup(ctx context.Context, path string) error {
	db, err := openReadOnly(path, "mode=ro&immutable=1")
	if err != nil {
		return err
	}
	defer db.Close()
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil {
		return err
	} else if verdict != "ok" {
		return errors.New(verdict)
	}
	return db.QueryRowContext(ctx, `SELECT count(*) FROM `+versionTable).Scan(new(int))
}
