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
	"An account with this document has been deleted five times. "+
		"To use it again, show the document to the railway's staff.").With("field", "document")

// swapDocument enforces the limit on deletions when an owner gives up one document, takes on another, or both.
// Removing a document counts as a deletion, or it would be a way round the limit. Only a proved one counts, or anyone
// could use up a stranger's. Erasing is never refused: using the document again is.
func (s store) swapDocument(ctx context.Context, tx *sql.Tx, before profile, fresh string) error {
	if before.Document == fresh {
		return nil
	}
	if before.Proved {
		const count = `INSERT INTO document_deletions (hash, deletions) VALUES ($1, 1)
			ON CONFLICT (hash) DO UPDATE SET deletions = document_deletions.deletions + 1`
		if _, err := tx.ExecContext(ctx, count, s.hash(byDocument, before.Document)); err != nil {
			return err
		}
	}
	var deletions int
	err := tx.QueryRowContext(ctx, deletionsQuery, s.hash(byDocument, fresh)).Scan(&deletions)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if deletions >= maxDeletions {
		return errTooManyDeletions
	}
	return nil
}

var errUnknownAccount = problem.New(http.StatusNotFound, "unknown_account",
	"No account has this username, e-mail address or phone number.")

// prove records that staff have seen an account's owner with a document, and takes it from the account that had it.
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
		return nil, errUnknownAccount
	}
	other, err := a.store.findBy(ctx, byDocument, seen.Document)
	if err != nil {
		return nil, err
	}
	err = a.store.db.Transact(ctx, func(tx *sql.Tx) error {
		if other != nil && other.ID != owner.ID {
			if err := a.store.takeAway(ctx, tx, byDocument, other); err != nil {
				return err
			}
		}
		owner, err = a.store.change(ctx, tx, owner, func(_ *sql.Tx, current *account) error {
			current.Document, current.DocumentType, current.Proved = seen.Document, seen.DocumentType, true
			return nil
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return a.view(owner).masked(), nil
}
