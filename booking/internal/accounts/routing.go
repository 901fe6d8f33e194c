package accounts

import (
	"context"
	"database/sql"
	"net/http"
	"strconv"

	"github.com/stanchion/stanchion/internal/problem"
)

// routing is a table that leads from the keyed hash of one field to one account that has it.
//
// Anyone can type anyone's address or document, so typing one blocks nobody. It leads to the first account that typed
// it, until another shows that it is theirs. Only then is it taken.
type routing struct {
	table, field, noun string
	value              func(*account) string
	// shown reports whether the account has shown that the value is its own.
	shown  func(*account) bool
	remove func(*account)
}

var (
	byEmail = routing{
		table: "account_emails", field: "email", noun: "e-mail address",
		value:  func(a *account) string { return a.Email },
		shown:  func(a *account) bool { return a.EmailState == confirmed },
		remove: func(a *account) { a.Email, a.Resets = "", nil },
	}
	byPhone = routing{
		table: "account_phones", field: "phone", noun: "phone number",
		value:  func(a *account) string { return a.Phone },
		shown:  func(a *account) bool { return a.PhoneState == confirmed },
		remove: func(a *account) { a.Phone, a.Resets = "", nil },
	}
	byDocument = routing{
		table: "account_documents", field: "document", noun: "document",
		value:  func(a *account) string { return a.Document },
		shown:  func(a *account) bool { return a.Proved },
		remove: func(a *account) { a.Document, a.DocumentType, a.Proved = "", "", false },
	}
	// byID has only the accounts whose messages may need another address. No two have one id.
	byID = routing{
		table: "account_ids", field: "id",
		value: func(a *account) string {
			if len(a.FormerContacts) == 0 {
				return ""
			}
			return strconv.FormatInt(a.ID, 10)
		},
		shown: func(*account) bool { return true },
	}
)

func (r routing) query() string { return `SELECT username FROM ` + r.table + ` WHERE hash = $1` }

func taken(field, noun string) error {
	return problem.New(http.StatusConflict, "taken", "Another account has this "+noun+".").With("field", field)
}

// reroute brings the routing tables into step with a change of one account.
func (s store) reroute(ctx context.Context, tx *sql.Tx, before, after *account) error {
	for _, by := range []routing{byEmail, byPhone, byDocument, byID} {
		old, fresh := by.value(before), by.value(after)
		if old != fresh && old != "" {
			query := `DELETE FROM ` + by.table + ` WHERE hash = $1 AND username = $2`
			if _, err := tx.ExecContext(ctx, query, s.hash(by, old), before.Username); err != nil {
				return err
			}
		}
		if fresh != "" && (old != fresh || by.shown(after) && !by.shown(before)) {
			if err := s.route(ctx, tx, by, after); err != nil {
				return err
			}
		}
	}
	return nil
}

// route leads a value to an account, unless another has as good a right to it.
func (s store) route(ctx context.Context, tx *sql.Tx, by routing, to *account) error {
	// The update changes nothing. It locks the row, so that accounts which want one value take turns.
	query := `INSERT INTO ` + by.table + ` (hash, username) VALUES ($1, $2)
		ON CONFLICT (hash) DO UPDATE SET username = ` + by.table + `.username RETURNING username`
	var username string
	err := tx.QueryRowContext(ctx, query, s.hash(by, by.value(to)), to.Username).Scan(&username)
	if err != nil || username == to.Username {
		return err
	}
	other, err := s.scan(tx.QueryRowContext(ctx, accountQuery, username))
	switch {
	case other == nil:
		return err
	case by.shown(other):
		return taken(by.field, by.noun)
	case !by.shown(to):
		return nil
	}
	if err := s.takeAway(ctx, tx, by, other); err != nil {
		return err
	}
	return tx.QueryRowContext(ctx, query, s.hash(by, by.value(to)), to.Username).Scan(&username)
}

// takeAway removes a value from an account, unless that has changed it since it was read.
func (s store) takeAway(ctx context.Context, tx *sql.Tx, by routing, from *account) error {
	_, err := s.change(ctx, tx, from, func(_ *sql.Tx, current *account) error {
		if by.value(current) == by.value(from) {
			by.remove(current)
		}
		return nil
	})
	return err
}
