package accounts

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/stanchion/stanchion/internal/document"
)

func (a *Accounts) register(c *call) (any, error) {
	var typed fields
	if err := c.decode(&typed); err != nil {
		return nil, err
	}
	username, err := document.Username(*cmp.Or(typed.Username, new("")))
	if err != nil {
		return nil, invalid("invalid_account", "username", err)
	}
	fresh := &account{ID: 1 + rand.Int64N(math.MaxInt64), profile: profile{Username: username}}
	if err := typed.apply(&fresh.profile); err != nil {
		return nil, err
	}
	if fresh.Password, err = a.cost.hashNew(*cmp.Or(typed.Password, new(""))); err != nil {
		return nil, err
	}
	token := a.grantLogin(fresh)
	a.names.add(username) // First, so that a commit whose outcome is unknown cannot leave it out.
	err = a.store.db.Transact(c.Context(), func(tx *sql.Tx) error {
		if err := a.store.insert(c.Context(), tx, fresh, a.now()); err != nil {
			return err
		}
		return a.store.swapDocument(c.Context(), tx, "", fresh.Document)
	})
	if err != nil {
		return nil, err
	}
	a.attempts.clear(username) // Guesses made at the name before it was theirs.
	a.setCookie(c, token)
	return fresh.masked(), nil
}

func show(c *call) (any, error) {
	if c.reveals() {
		return c.account.profile, nil
	}
	return c.account.masked(), nil
}

func (a *Accounts) edit(c *call) (any, error) {
	var typed fields
	if err := c.decode(&typed); err != nil {
		return nil, err
	}
	if name, _ := document.Username(*cmp.Or(typed.Username, &c.account.Username)); name != c.account.Username {
		return nil, invalid("invalid_account", "username", errors.New("a username cannot be changed"))
	}
	err := a.confirm(c, typed.CurrentPassword)
	var password, token string
	if err == nil && typed.Password != nil {
		password, err = a.cost.hashNew(*typed.Password)
	}
	if err != nil {
		return nil, err
	}
	var changed *account
	err = a.store.db.Transact(c.Context(), func(tx *sql.Tx) error {
		changed, err = a.store.change(c.Context(), tx, c.account, func(current *account) error {
			if current.Password != c.account.Password {
				return errWrongPassword
			}
			before := current.Document
			if err := typed.apply(&current.profile); err != nil {
				return err
			}
			current.Resets = nil // They may have gone to an address that is no longer the owner's.
			if password != "" {
				current.Password, current.Logins = password, nil
				token = a.grantLogin(current)
			}
			return a.store.swapDocument(c.Context(), tx, before, current.Document)
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	if token != "" {
		a.setCookie(c, token)
	}
	return changed.masked(), nil
}

func (a *Accounts) remove(c *call) (any, error) {
	var typed fields
	if err := c.decode(&typed); err != nil {
		return nil, err
	}
	if err := a.confirm(c, typed.CurrentPassword); err != nil {
		return nil, err
	}
	ctx := c.Context()
	if err := a.config.Erase(ctx, c.account.ID); err != nil {
		return nil, err
	}
	err := a.store.db.Transact(ctx, func(tx *sql.Tx) error {
		current, err := a.store.lock(ctx, tx, c.account)
		if err != nil {
			return err
		}
		return errors.Join(
			a.store.swapDocument(ctx, tx, current.Document, ""),
			a.config.Outbox.Forget(ctx, tx, current.ID),
			a.store.delete(ctx, tx, current),
		)
	})
	if err != nil {
		return nil, err
	}
	a.setCookie(c, "")
	// An order may have been placed since the first erasure. None can be now.
	ctx = context.WithoutCancel(ctx)
	return nil, errors.Join(a.config.Erase(ctx, c.account.ID), a.store.db.Scrub(ctx))
}
