package accounts

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/outbox"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	confirmationLifetime = 24 * time.Hour
	// maxConfirmations bounds the links of one account, and those to one address, in one throttleWindow.
	maxConfirmations = 5
)

var (
	errBadConfirmation = problem.New(http.StatusForbidden, "bad_confirmation",
		"This link has expired, has been used, or is for another account than the one that is logged in.")
	errAlreadyConfirmed = problem.New(http.StatusConflict, "already_confirmed", "This contact is confirmed already.")
	errTooManyLinks     = problem.New(http.StatusTooManyRequests, "throttled",
		"Too many links have been sent. Use one of them, or wait a quarter of an hour.")
	errNoConfirmations = problem.New(http.StatusServiceUnavailable, "confirm_unavailable",
		"This site is not set up to send messages to such a contact, so it cannot be confirmed.")
)

// sendConfirmation sends a link to the contact that the owner names.
func (a *Accounts) sendConfirmation(c *call) (any, error) {
	var typed struct {
		Field string `json:"field"`
	}
	if err := c.decode(&typed); err != nil {
		return nil, err
	}
	_, err := a.store.update(c.Context(), c.account, func(tx *sql.Tx, current *account) error {
		contacts := current.contacts()
		at := slices.IndexFunc(contacts, func(c contact) bool { return c.field == typed.Field && c.address != "" })
		switch {
		case at < 0:
			return invalid("invalid_account", "field", errors.New("give email or phone, if the account has it"))
		case *contacts[at].state == confirmed:
			return errAlreadyConfirmed
		case !a.canSendLink(contacts[at].address):
			return errNoConfirmations
		case !a.mayConfirm(current, contacts[at].address):
			return errTooManyLinks
		}
		return a.addConfirmation(c, tx, current, contacts[at].address)
	})
	return nil, err
}

// confirmNewContact sends a link to the first contact that differs from before, if it can.
func (a *Accounts) confirmNewContact(c *call, tx *sql.Tx, before profile, current *account) error {
	for _, now := range current.contacts() {
		isNew := now.address != before.Email && now.address != before.Phone
		if isNew && a.canSendLink(now.address) && a.mayConfirm(current, now.address) {
			return a.addConfirmation(c, tx, current, now.address)
		}
	}
	return nil
}

// mayConfirm counts a link against both ends, so that neither one account nor many can flood a stranger.
func (a *Accounts) mayConfirm(from *account, to string) bool {
	return a.confirmations.take(from.Username, a.now()) == 0 && a.confirmations.take(to, a.now()) == 0
}

func (a *Accounts) addConfirmation(c *call, tx *sql.Tx, current *account, to string) error {
	expires := a.now().Add(confirmationLifetime)
	token := issue(&current.Confirmations, current.Username, grant{Expires: expires, To: to}, maxConfirmations)
	return a.config.Outbox.AddWithin(c.Context(), tx, outbox.Message{
		ID: "confirm-" + rand.Text(), Kind: outbox.ConfirmContact, To: to, Account: current.ID,
		Language: c.Header.Get("Accept-Language"), Deadline: expires,
		Link: a.config.PublicURL + "/account/confirm#" + token,
	})
}

// confirm needs both the link and the login. The link alone would let a stranger at a mistyped address confirm it,
// and then reset the password.
func (a *Accounts) confirm(c *call) (any, error) {
	var typed struct {
		Token string `json:"token"`
	}
	if err := c.decode(&typed); err != nil {
		return nil, err
	}
	changed, err := a.store.update(c.Context(), c.account, func(_ *sql.Tx, current *account) error {
		link, ok := granted(current.Confirmations, strings.TrimSpace(typed.Token), a.now())
		contacts := current.contacts()
		at := slices.IndexFunc(contacts, func(c contact) bool { return c.address == link.To })
		if !ok || at < 0 {
			return errBadConfirmation
		}
		*contacts[at].state = confirmed
		current.Confirmations = slices.DeleteFunc(current.Confirmations, func(g grant) bool { return g.To == link.To })
		return nil
	})
	if err != nil {
		return nil, err
	}
	return a.view(changed).masked(), nil
}
