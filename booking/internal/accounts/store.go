package accounts

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/problem"
)

// account is the content of an account's row.
type account struct {
	profile
	ID         int64       `json:"id"`
	Password   string      `json:"password"` // Its argon2id hash.
	Logins     []grant     `json:"logins,omitempty"`
	Resets     []grant     `json:"resets,omitempty"`
	Passengers []passenger `json:"passengers,omitempty"`
}

// routing is a table that leads from the keyed hash of one field to the only account that has it.
type routing struct {
	table, field, noun string
	value              func(*account) string
}

var (
	byEmail    = routing{"account_emails", "email", "e-mail address", func(a *account) string { return a.Email }}
	byPhone    = routing{"account_phones", "phone", "phone number", func(a *account) string { return a.Phone }}
	byDocument = routing{"account_documents", "document", "document", func(a *account) string { return a.Document }}
)

func (r routing) query() string { return `SELECT username FROM ` + r.table + ` WHERE hash = $1` }

const accountQuery = `SELECT personal FROM accounts WHERE username = $1`

// store keeps accounts and their routing tables in step. Its look-ups return nil when there is no such account.
type store struct {
	db    *database.DB
	vault *vault.Vault
}

func (s store) find(ctx context.Context, username string) (*account, error) {
	return s.scan(s.db.Read.QueryRowContext(ctx, accountQuery, username))
}

func (s store) findBy(ctx context.Context, by routing, value string) (*account, error) {
	var username string
	if err := s.db.Read.QueryRowContext(ctx, by.query(), s.hash(by, value)).Scan(&username); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return s.find(ctx, username)
}

func (s store) insert(ctx context.Context, tx *sql.Tx, fresh *account, now time.Time) error {
	sealed, err := s.seal(fresh)
	if err != nil {
		return err
	}
	err = insertUnique(ctx, tx, "username", "username", `INSERT INTO accounts (username, created, personal) VALUES ($1, $2, $3)`, fresh.Username, now.UnixMilli(), sealed)
	if err != nil {
		return err
	}
	return s.reroute(ctx, tx, &account{}, fresh)
}

// lock reads an account afresh, and keeps other writers from it until tx ends.
func (s store) lock(ctx context.Context, tx *sql.Tx, seen *account) (*account, error) {
	current, err := s.scan(tx.QueryRowContext(ctx, `UPDATE accounts SET created = created WHERE username = $1 RETURNING personal`, seen.Username))
	if err == nil && (current == nil || current.ID != seen.ID) {
		err = ErrLoginRequired // It was deleted meanwhile.
	}
	return current, err
}

// change applies edit to the latest state of an account, and returns the result.
func (s store) change(ctx context.Context, tx *sql.Tx, seen *account, edit func(*account) error) (*account, error) {
	current, err := s.lock(ctx, tx, seen)
	if err != nil {
		return nil, err
	}
	before := *current
	if err := edit(current); err != nil {
		return nil, err
	}
	sealed, err := s.seal(current)
	if err != nil {
		return nil, err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE accounts SET personal = $1 WHERE username = $2`, sealed, current.Username); err != nil {
		return nil, err
	}
	return current, s.reroute(ctx, tx, &before, current)
}

// update is change in a transaction of its own.
func (s store) update(ctx context.Context, seen *account, edit func(*account) error) (changed *account, err error) {
	err = s.db.Transact(ctx, func(tx *sql.Tx) error {
		changed, err = s.change(ctx, tx, seen, edit)
		return err
	})
	return changed, err
}

// delete removes an account that tx has locked.
func (s store) delete(ctx context.Context, tx *sql.Tx, locked *account) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM accounts WHERE username = $1`, locked.Username); err != nil {
		return err
	}
	return s.reroute(ctx, tx, locked, &account{})
}

func (s store) reroute(ctx context.Context, tx *sql.Tx, before, after *account) error {
	for _, by := range []routing{byEmail, byPhone, byDocument} {
		old, fresh := by.value(before), by.value(after)
		if old != fresh && old != "" {
			if _, err := tx.ExecContext(ctx, `DELETE FROM `+by.table+` WHERE hash = $1`, s.hash(by, old)); err != nil {
				return err
			}
		}
		if old != fresh && fresh != "" {
			if err := insertUnique(ctx, tx, by.field, by.noun, `INSERT INTO `+by.table+` (hash, username) VALUES ($1, $2)`, s.hash(by, fresh), after.Username); err != nil {
				return err
			}
		}
	}
	return nil
}

// insertUnique lets the table's primary key decide whether a field's value is free.
func insertUnique(ctx context.Context, tx *sql.Tx, field, noun, insert string, args ...any) error {
	err := tx.QueryRowContext(ctx, insert+` ON CONFLICT DO NOTHING RETURNING 1`, args...).Scan(new(int))
	if errors.Is(err, sql.ErrNoRows) {
		return problem.New(http.StatusConflict, "taken", "Another account has this "+noun+".").With("field", field)
	}
	return err
}

func (s store) hash(by routing, value string) []byte {
	hash := s.vault.Hash("account "+by.field, value)
	return hash[:]
}

func (s store) seal(a *account) ([]byte, error) {
	plain, err := json.Marshal(a)
	return s.vault.Seal(plain), err
}

func (s store) scan(row *sql.Row) (*account, error) {
	var sealed []byte
	if err := row.Scan(&sealed); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	plain, err := s.vault.Unseal(sealed)
	if err != nil {
		return nil, err
	}
	var found account
	if err := json.Unmarshal(plain, &found); err != nil {
		return nil, err
	}
	return &found, nil
}
