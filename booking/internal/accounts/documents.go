package accounts

import (
	"context"
	"database/sql"
	"errors"
	"net/http"

	"github.com/stanchion/stanchion/internal/problem"
)

const (
	maxDeletions   = 5
	deletionsQuery = `SELECT deletions FROM document_deletions WHERE hash = $1`
)

var errTooManyDeletions = problem.New(http.StatusForbidden, "too_many_deletions",
	"An account with this document has been deleted five times. To use it again, show the document to the railway's staff.").With("field", "document")

// swapDocument enforces the limit on deletions when an owner gives up one document, takes on another, or both.
// Removing a document counts as a deletion, or it would be a way round the limit. Erasing is never refused: using it again is.
func (s store) swapDocument(ctx context.Context, tx *sql.Tx, old, fresh string) error {
	if old == fresh {
		return nil
	}
	if old != "" {
		_, err := tx.ExecContext(ctx, `INSERT INTO document_deletions (hash, deletions) VALUES ($1, 1)
			ON CONFLICT (hash) DO UPDATE SET deletions = document_deletions.deletions + 1`, s.hash(byDocument, old))
		if err != nil {
			return err
		}
	}
	var deletions int
	if err := tx.QueryRowContext(ctx, deletionsQuery, s.hash(byDocument, fresh)).Scan(&deletions); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if deletions >= maxDeletions {
		return errTooManyDeletions
	}
	return nil
}

// prove records that the railway has seen an account's owner with a document, and takes it from any account that only typed it.
// Nothing that a passenger can do alone is proof: anyone can buy a ticket for a stranger's number.
func (a *Accounts) prove(c *call) (any, error) {
	var typed fields
	if err := c.decode(&typed); err != nil {
		return nil, err
	}
	var seen profile
	if err := (fields{Document: typed.Document, DocumentType: typed.DocumentType}).apply(&seen); err != nil {
		return nil, err
	} else if seen.Document == "" {
		return nil, invalid("invalid_account", "document", errors.New("give the number of the document that was shown"))
	}
	ctx := c.Context()
	owner, _, err := a.findLogin(ctx, c.PathValue("login"))
	if err != nil {
		return nil, err
	} else if owner == nil {
		return nil, problem.New(http.StatusNotFound, "unknown_account", "No account has this username, e-mail address or phone number.")
	}
	other, err := a.store.findBy(ctx, byDocument, seen.Document)
	if err != nil {
		return nil, err
	}
	err = a.store.db.Transact(ctx, func(tx *sql.Tx) error {
		if other != nil && other.ID != owner.ID {
			if _, err := a.store.change(ctx, tx, other, func(current *account) error {
				if current.Document == seen.Document {
					current.Document, current.DocumentType, current.Proved = "", "", false
				}
				return nil
			}); err != nil {
				return err
			}
		}
		owner, err = a.store.change(ctx, tx, owner, func(current *account) error {
			current.Document, current.DocumentType, current.Proved = seen.Document, seen.DocumentType, true
			return nil
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return owner.masked(), nil
}
