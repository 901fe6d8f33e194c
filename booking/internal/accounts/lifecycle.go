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
	wanted := profile{Username: username}
	if err := typed.apply(&wanted); err != nil {
		return nil, err
	}
	fresh := &account{ID: 1 + rand.Int64N(math.MaxInt64), profile: profile{Username: username}}
	if fresh.Password, err = a.cost.hashNew(*cmp.Or(typed.Password, new(""))); err != nil {
		return nil, err
	}
	token := a.grantLogin(fresh)
	a.names.add(username) // First, so that a commit whose outcome is unknown cannot leave it out.
	err = a.store.db.Transact(c.Context(), func(tx *sql.Tx) error {
		if err := a.store.insert(c.Context(), tx, fresh, a.now()); err != nil {
			return err
		}
		fresh, err = a.store.change(c.Context(), tx, fresh, func(tx *sql.Tx, current *account) error {
			return a.setProfile(c, tx, current, wanted)
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	a.attempts.clear(username) // Guesses made at the name before it was theirs.
	a.setCookie(c, token)
	return a.view(fresh).masked(), nil
}

func (a *Accounts) setProfile(c *call, tx *sql.Tx, current *account, wanted profile) error {
	before := current.profile
	current.profile = wanted
	if err := a.store.swapDocument(c.Context(), tx, before, wanted.Document); err != nil {
		return err
	}
	return a.confirmNewContact(c, tx, before, current)
}

func (a *Accounts) show(c *call) (any, error) {
	if c.reveals() {
		return a.view(c.account), nil
	}
	return a.view(c.account).masked(), nil
}

func (a *Accounts) edit(c *call) (any, error) {
	var typed fields
	if err := c.decode(&typed); err != nil {
		return nil, err
	}
	if name, _ := document.Username(*cmp.Or(typed.Username, &c.account.Username)); name != c.account.Username {
		return nil, invalid("invalid_account", "username", errors.New("a username cannot be changed"))
	}
	err := a.checkPassword(c, typed.CurrentPassword)
	var password, token string
	if err == nil && typed.Password != nil {
		password, err = a.cost.hashNew(*typed.Password)
	}
	if err != nil {
		return nil, err
	}
	changed, err := a.store.update(c.Context(), c.account, func(tx *sql.Tx, current *account) error {
		if current.Password != c.account.Password {
			return errWrongPassword
		}
		wanted := current.profile
		if err := typed.apply(&wanted); err != nil {
			return err
		}
		current.Resets = nil // They may have gone to an address that is no longer the owner's.
		if password != "" {
			current.Password, current.Logins = password, nil
			token = a.grantLogin(current)
		}
		return a.setProfile(c, tx, current, wanted)
	})
	if err != nil {
		return nil, err
	}
	if token != "" {
		a.setCookie(c, token)
	}
	return a.view(changed).masked(), nil
}

func (a *Accounts) remove(c *call) (any, error) {
	var typed fields
	if err := c.decode(&typed); err != nil {
		return nil, err
	}
	if err := a.checkPassword(c, typed.CurrentPassword); err != nil {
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
			a.store.swapDocument(ctx, tx, current.profile, ""),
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
