package accounts

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/outbox"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	resetLifetime = time.Hour
	maxResets     = 3 // Links sent in one throttleWindow, and links that are good at once.
)

var (
	errBadReset = problem.New(http.StatusForbidden, "bad_reset",
		"This link has expired or has been used. Ask for a new one.")
	errNoResets = problem.New(http.StatusServiceUnavailable, "reset_unavailable",
		"This site is not set up to send messages, so it cannot send a reset link.")
)

// sendReset gives the same answer whether or not it sent anything.
func (a *Accounts) sendReset(c *call) (any, error) {
	var typed credentials
	if err := c.decode(&typed); err != nil {
		return nil, err
	}
	if !a.config.Outbox.Enabled() || a.config.PublicURL == "" {
		return nil, errNoResets
	}
	found, key, err := a.findLogin(c.Context(), typed.Login)
	if key == "" {
		const remedy = "give a username, an e-mail address or a phone number"
		return nil, invalid("invalid_account", "login", errors.New(remedy))
	}
	if found == nil || a.resetAddress(found) == "" || a.resets.take(found.Username, a.now()) > 0 {
		return nil, err
	}
	_, err = a.store.update(c.Context(), found, func(tx *sql.Tx, current *account) error {
		expires := a.now().Add(resetLifetime)
		token := issue(&current.Resets, current.Username, grant{Expires: expires}, maxResets)
		return a.config.Outbox.AddWithin(c.Context(), tx, outbox.Message{
			ID: "reset-" + rand.Text(), Kind: outbox.PasswordReset, To: a.resetAddress(current), Account: current.ID,
			Language: c.Header.Get("Accept-Language"), Deadline: expires,
			Link: a.config.PublicURL + "/account/reset#" + token, // In the fragment, it reaches no server's log.
		})
	})
	return nil, err
}

func (a *Accounts) resetPassword(c *call) (any, error) {
	var typed struct {
		Token    string `json:"token"`
		Password string `json:"password"`
	}
	if err := c.decode(&typed); err != nil {
		return nil, err
	}
	token := strings.TrimSpace(typed.Token)
	found, err := a.store.find(c.Context(), tokenOwner(token))
	if err != nil {
		return nil, err
	} else if found == nil || !isGranted(found.Resets, token, a.now()) {
		return nil, errBadReset
	}
	password, err := a.cost.hashNew(typed.Password)
	if err != nil {
		return nil, err
	}
	_, err = a.store.update(c.Context(), found, func(_ *sql.Tx, current *account) error {
		if !isGranted(current.Resets, token, a.now()) {
			return errBadReset
		}
		current.Password, current.Logins, current.Resets = password, nil, nil
		a.attempts.clear(current.Username)
		return nil
	})
	return nil, err
}
