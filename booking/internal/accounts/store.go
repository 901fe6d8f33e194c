package accounts

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/vault"
)

// account is the content of an account's row.
type account struct {
	profile
	ID         int64       `json:"id"`
	Password   string      `json:"password"` // Its argon2id hash.
	Logins     []grant     `json:"logins,omitempty"`
	Resets     []grant     `json:"resets,omitempty"`
	Passengers []passenger `json:"passengers,omitempty"`

	EmailState    contactState `json:"email_state,omitempty"`
	PhoneState    contactState `json:"phone_state,omitempty"`
	Confirmations []grant      `json:"confirmations,omitempty"`
	// FormerContacts are addresses that it has given up, and that its orders may still name.
	FormerContacts []string `json:"former_contacts,omitempty"`
}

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
	err := s.db.Read.QueryRowContext(ctx, by.query(), s.hash(by, value)).Scan(&username)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return s.find(ctx, username)
}

// insert adds an account that has no contact or document yet. It lets the primary key
// decide whether the username is free.
func (s store) insert(ctx context.Context, tx *sql.Tx, fresh *account, now time.Time) error {
	sealed, err := s.seal(fresh)
	if err != nil {
		return err
	}
	const query = `INSERT INTO accounts (username, created, personal) VALUES ($1, $2, $3)
		ON CONFLICT DO NOTHING RETURNING 1`
	err = tx.QueryRowContext(ctx, query, fresh.Username, now.UnixMilli(), sealed).Scan(new(int))
	if errors.Is(err, sql.ErrNoRows) {
		return taken("username", "username")
	}
	return err
}

// lock reads an account afresh, and keeps other writers from it until tx ends.
func (s store) lock(ctx context.Context, tx *sql.Tx, seen *account) (*account, error) {
	const query = `UPDATE accounts SET created = created WHERE username = $1 RETURNING personal`
	current, err := s.scan(tx.QueryRowContext(ctx, query, seen.Username))
	if err == nil && (current == nil || current.ID != seen.ID) {
		err = ErrLoginRequired // It was deleted meanwhile.
	}
	return current, err
}

// edit changes the latest state of an account, and may add to the transaction that stores it.
type edit func(tx *sql.Tx, current *account) error

// change applies an edit, and returns the result.
func (s store) change(ctx context.Context, tx *sql.Tx, seen *account, apply edit) (*account, error) {
	current, err := s.lock(ctx, tx, seen)
	if err != nil {
		return nil, err
	}
	before := *current
	if err := apply(tx, current); err != nil {
		return nil, err
	}
	current.noteNewContacts(&before)
	sealed, err := s.seal(current)
	if err != nil {
		return nil, err
	}
	const query = `UPDATE accounts SET personal = $1 WHERE username = $2`
	if _, err := tx.ExecContext(ctx, query, sealed, current.Username); err != nil {
		return nil, err
	}
	return current, s.reroute(ctx, tx, &before, current)
}

// update is change in a transaction of its own.
func (s store) update(ctx context.Context, seen *account, apply edit) (changed *account, err error) {
	err = s.db.Transact(ctx, func(tx *sql.Tx) error {
		changed, err = s.change(ctx, tx, seen, apply)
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
