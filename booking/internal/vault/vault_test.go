package vault

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/database/databasetest"
)

const oldKey, newKey = "the old key, of 32 or more characters", "the new key, of 32 or more characters"

var plain = []byte("Li Wei E12345678")

func TestSealedDataHidesAndProtectsItsContent(t *testing.T) {
	v := New(Keys{Current: oldKey})
	sealed := v.Seal(plain)
	if got, err := v.Unseal(sealed); !bytes.Equal(got, plain) || err != nil {
		t.Fatal(got, err)
	}
	if bytes.Contains(sealed, plain[:6]) || bytes.Equal(sealed, v.Seal(plain)) {
		t.Error("sealed data shows its content, or that it is the same")
	}
	for i := range sealed {
		altered := bytes.Clone(sealed)
		altered[i] ^= 3
		if _, err := v.Unseal(altered); err == nil || (i == 0 && !strings.Contains(err.Error(), "newer release")) {
			t.Errorf("with byte %d altered: %v", i, err)
		}
	}
}

func TestHashesDifferByPurposeValueAndInstallation(t *testing.T) {
	v := New(Keys{Current: oldKey})
	distinct := map[Hash]bool{
		v.Hash("ab", "c"): true, v.Hash("a", "bc"): true, v.Hash("ab", "d"): true,
		New(Keys{Current: oldKey}).Hash("ab", "c"): true,
	}
	if len(distinct) != 4 || !distinct[v.Hash("ab", "c")] {
		t.Error(distinct)
	}
}

func TestRotationRetiresTheOldKeyAndKeepsHashes(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, fresh func(*testing.T) database.Config) {
		ctx, db := t.Context(), databasetest.Open(t, fresh(t))
		open := func(keys Keys) *Vault {
			t.Helper()
			v, err := Open(ctx, db, keys)
			if err != nil {
				t.Fatal(err)
			}
			return v
		}
		refuse := func(keys Keys, missing string) {
			t.Helper()
			_, err := Open(ctx, db, keys)
			want := "whose fingerprint is " + newDataKey(missing).fingerprint.String()
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Fatalf("opened with %+v: %v", keys, err)
			}
		}
		before := open(Keys{Current: oldKey})
		const orders = rotateBatch + 3
		_, err := db.ExecContext(ctx, `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $1)
			INSERT INTO ledger (seq, body, personal) SELECT i, $2, $2 FROM n`, orders, before.Seal(plain))
		if err == nil {
			_, err = db.ExecContext(ctx, `INSERT INTO accounts VALUES ('li', 1, $1)`, before.Seal(plain))
		}
		if err == nil {
			_, err = db.ExecContext(ctx, `UPDATE ledger SET personal = NULL WHERE seq = 2`)
		}
		if err != nil {
			t.Fatal(err)
		}

		refuse(Keys{Current: newKey}, oldKey)
		during := open(Keys{Current: newKey, Previous: oldKey})
		refuse(Keys{Current: newKey}, oldKey)
		refuse(Keys{Current: oldKey}, newKey)
		// The orders but the erased one, the account and the hash key; then nothing.
		for _, want := range []int{orders - 1 + 2, 0} {
			if rows, err := during.Rotate(ctx, db); rows != want || err != nil {
				t.Fatalf("rotated %d rows, want %d: %v", rows, want, err)
			}
		}
		refuse(Keys{Current: oldKey}, newKey)

		after, opened := open(Keys{Current: newKey}), 0
		err = db.Each(ctx, func(rows *sql.Rows) error {
			var sealed []byte
			err := rows.Scan(&sealed)
			if got, _ := after.Unseal(sealed); bytes.Equal(got, plain) {
				opened++
			}
			return err
		}, `SELECT personal FROM ledger UNION ALL SELECT personal FROM accounts`)
		if opened != orders || err != nil {
			t.Errorf("the new key opens %d rows of %d: %v", opened, orders, err)
		}
		if after.Document("E1") != before.Document("E1") || !bytes.Equal(after.Key("tokens"), before.Key("tokens")) {
			t.Error("hashes or signing keys changed")
		}
	})
}

func TestKeysAreGeneratedOnlyForSQLite(t *testing.T) {
	t.Setenv(currentVariable, "")
	dir := t.TempDir()
	_, err := LoadKeys(database.Config{Dir: dir, Postgres: "postgres://"})
	if err == nil || !strings.Contains(err.Error(), currentVariable) {
		t.Errorf("with PostgreSQL: %v", err)
	}
	first, _ := LoadKeys(database.Config{Dir: dir})
	if err := os.Rename(filepath.Join(dir, "data_key"), filepath.Join(dir, "data_key_previous")); err != nil {
		t.Fatal(err)
	}
	second, err := LoadKeys(database.Config{Dir: dir})
	if err != nil || second.Previous != first.Current || second.Current == first.Current {
		t.Errorf("%+v, then %+v, %v", first, second, err)
	}
}

func FuzzUnseal(f *testing.F) {
	v := New(Keys{Current: oldKey})
	f.Add(v.Seal(plain))
	f.Add(v.header())
	f.Add([]byte{version})
	f.Fuzz(func(t *testing.T, sealed []byte) {
		if got, err := v.Unseal(sealed); err == nil && !bytes.Equal(got, plain) {
			t.Errorf("%x opened as %q", sealed, got)
		}
	})
}

// BenchmarkOrder is the vault's share of an order for one passenger.
func BenchmarkOrder(b *testing.B) {
	v, personal := New(Keys{Current: oldKey}), bytes.Repeat(plain, 8)
	for b.Loop() {
		v.Document("E12345678")
		v.Seal(personal)
	}
}
