package database_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/database/databasetest"
	"github.com/stanchion/stanchion/internal/testenv"
)

func exec(t *testing.T, db *database.DB, query string, args ...any) {
	t.Helper()
	if _, err := db.ExecContext(t.Context(), query, args...); err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %v, want an error with %q", err, cause)
	}
}

func TestBothDatabases(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, fresh func(*testing.T) database.Config) {
		config := fresh(t)
		db := databasetest.Open(t, config)
		t.Run("a failed transaction writes nothing", func(t *testing.T) {
			refused(t, db.Transact(t.Context(), func(tx *sql.Tx) error {
				_, err := tx.ExecContext(t.Context(), `INSERT INTO data_keys VALUES ($1)`, "a")
				return errors.Join(err, errors.New("changed my mind"))
			}), "changed my mind")
			if rows := dump(t, db, db)["data_keys"]; len(rows) != 0 {
				t.Error(rows)
			}
		})
		t.Run("a newer schema is refused", func(t *testing.T) {
			exec(t, db, `INSERT INTO schema_versions (version_id, is_applied) VALUES (999, true)`)
			_, err := database.Open(t.Context(), config)
			refused(t, err, "schema version 999")
		})
	})
}

func TestSQLiteIsPrivateAndWorksInAnyFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my data?#%41")
	db := databasetest.Open(t, database.Config{Dir: dir})
	for _, path := range []string{database.Path(dir), database.Path(dir) + "-wal"} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	_, err := db.Read.ExecContext(t.Context(), `INSERT INTO data_keys VALUES ('a')`)
	refused(t, err, "readonly")
}

func TestAFileThatIsNoDatabaseIsNamedAndLeftAlone(t *testing.T) {
	dir, text := t.TempDir(), bytes.Repeat([]byte("not a database "), 100)
	if err := os.WriteFile(database.Path(dir), text, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := database.Open(t.Context(), database.Config{Dir: dir})
	refused(t, err, database.Path(dir))
	if after, _ := os.ReadFile(database.Path(dir)); !bytes.Equal(after, text) {
		t.Error("the file was changed")
	}
}

func TestScrubLeavesNoCopyOnDisk(t *testing.T) {
	dir, mark := t.TempDir(), []byte("to be erased")
	db := databasetest.Open(t, database.Config{Dir: dir})
	onDisk := func() bool {
		file, _ := os.ReadFile(database.Path(dir))
		log, _ := os.ReadFile(database.Path(dir) + "-wal")
		return bytes.Contains(append(file, log...), mark)
	}
	exec(t, db, `INSERT INTO accounts VALUES ('li', 1, $1)`, mark)
	exec(t, db, `DELETE FROM accounts`)
	before := onDisk()
	if err := db.Scrub(t.Context()); err != nil || !before || onDisk() {
		t.Errorf("on disk before: %t, after: %t, %v", before, onDisk(), err)
	}
	var patience int
	if err := db.QueryRowContext(t.Context(), `PRAGMA busy_timeout`).Scan(&patience); err != nil || patience != 10000 {
		t.Errorf("the writer now waits %d ms: %v", patience, err)
	}
}

func TestPostgres(t *testing.T) {
	server := testenv.StartPostgres(t)
	t.Run("nodes may start together", func(t *testing.T) {
		config := database.Config{Postgres: server.NewDatabase(t)}
		var nodes sync.WaitGroup
		for range 3 {
			nodes.Go(func() {
				if db, err := database.Open(t.Context(), config); err != nil || db.Close() != nil {
					t.Error(err)
				}
			})
		}
		nodes.Wait()
	})
	t.Run("commits must be durable", func(t *testing.T) {
		config := database.Config{Postgres: server.NewDatabase(t)}
		exec(t, databasetest.Open(t, config),
			`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$`)
		_, err := database.Open(t.Context(), config)
		refused(t, err, "synchronous_commit")
	})
	t.Run("the disk must be synced", func(t *testing.T) {
		config := database.Config{Postgres: server.NewDatabase(t)}
		db := databasetest.Open(t, config)
		reopen := func(fsync string) (err error) {
			exec(t, db, `ALTER SYSTEM SET fsync = `+fsync)
			exec(t, db, `SELECT pg_reload_conf()`)
			testenv.Eventually(t, "the setting", func() bool {
				var now string
				return db.QueryRow(`SHOW fsync`).Scan(&now) == nil && now == fsync
			})
			again, err := database.Open(t.Context(), config)
			if err != nil {
				return err
			}
			return again.Close()
		}
		refused(t, reopen("off"), "fsync = off")
		if err := reopen("on"); err != nil {
			t.Fatal(err)
		}
	})
	t.Run("a move is whole or nothing", func(t *testing.T) {
		config := database.Config{Dir: t.TempDir(), Postgres: server.NewDatabase(t)}
		source, target := databasetest.Open(t, database.Config{Dir: config.Dir}), databasetest.Open(t, config)
		fill(t, source)
		want := dump(t, source, source)
		schema := databasetest.Open(t, database.Config{Dir: t.TempDir()})
		if err := source.Close(); err != nil {
			t.Fatal(err)
		}
		exec(t, target, `INSERT INTO outbox VALUES ('earlier', 0, NULL, 0, 0, 0)`)
		_, err := database.Move(t.Context(), config)
		refused(t, err, "already has rows")
		exec(t, target, `DELETE FROM outbox`) // Any row left by the refused move would refuse the next.
		if rows, err := database.Move(t.Context(), config); err != nil || rows != int64(len(want)) {
			t.Fatalf("moved %d rows of %d: %v", rows, len(want), err)
		}
		if got := dump(t, target, schema); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v\nwant %v", got, want)
		}
		_, err = database.Open(t.Context(), database.Config{Dir: config.Dir})
		refused(t, err, "moved to PostgreSQL")
	})
}

func TestBackupOfAnOpenDatabaseRestores(t *testing.T) {
	dir, restored, file := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "it's monday.db")
	db := databasetest.Open(t, database.Config{Dir: dir})
	fill(t, db)
	refused(t, database.Backup(t.Context(), restored, file), "point --data")
	if err := database.Backup(t.Context(), dir, file); err != nil {
		t.Fatal(err)
	}
	refused(t, database.Backup(t.Context(), dir, file), "exists already")
	refused(t, database.Restore(t.Context(), file, dir), "in the way")
	whole, _ := os.ReadFile(file)
	for _, damaged := range [][]byte{whole[:len(whole)/2], nil, []byte("hello")} {
		if err := os.WriteFile(file+".bad", damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		refused(t, database.Restore(t.Context(), file+".bad", restored), "is damaged")
	}
	if err := database.Restore(t.Context(), file, restored); err != nil {
		t.Fatal(err)
	}
	if got, want := dump(t, databasetest.Open(t, database.Config{Dir: restored}),
		db), dump(t, db, db); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

// fill puts one row into every table of a SQLite database, whatever tables there are.
func fill(t *testing.T, db *database.DB) {
	var inserts []string
	err := db.Each(t.Context(), func(rows *sql.Rows) error {
		inserts = append(inserts, "")
		return rows.Scan(&inserts[len(inserts)-1])
	}, `SELECT 'INSERT INTO ' || t.name || ' VALUES (' || group_concat(CASE c.type
			WHEN 'BLOB' THEN iif(c."notnull" OR c.pk OR c.cid % 2, 'x''00ff0' || c.cid || '''', 'NULL')
			WHEN 'TEXT' THEN '''李' || c.cid || ''''
			ELSE c.cid + 1 END) || ')'
		FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT IN ('schema_versions', 'sqlite_sequence') GROUP BY t.name`)
	if err != nil || len(inserts) == 0 {
		t.Fatal(inserts, err)
	}
	exec(t, db, strings.Join(inserts, ";"))
}

// dump reads from db every table that schema has.
func dump(t *testing.T, db, schema *database.DB) map[string][][]any {
	tables, err := schema.Tables(t.Context())
	all := map[string][][]any{}
	for _, table := range tables {
		err = errors.Join(err, db.Each(t.Context(), func(rows *sql.Rows) error {
			row, into := make([]any, len(table.Columns)), []any{}
			for i := range row {
				into = append(into, &row[i])
			}
			all[table.Name] = append(all[table.Name], row)
			return rows.Scan(into...)
		}, `SELECT `+strings.Join(table.Columns, ", ")+` FROM `+table.Name))
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}
