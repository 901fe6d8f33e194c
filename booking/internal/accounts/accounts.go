// Package accounts keeps passengers' accounts, and serves the routes that change them.
//
// An account is one encrypted row, found by its username; routing tables lead there from the keyed hash of its e-mail
// address, phone number or document. Deleting that row erases everything, its logins included.
package accounts

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/outbox"
	"github.com/stanchion/stanchion/booking/internal/vault"
)

// Patience is how long a request waits for its account. A frozen PostgreSQL would never answer.
const Patience = 5 * time.Second

// Config is what accounts need from the rest of the backend.
type Config struct {
	DB     *database.DB
	Vault  *vault.Vault
	Outbox *outbox.Outbox
	// PublicURL is where passengers reach the site. Links are made from it, never from a request's Host.
	PublicURL string
	// Erase removes the personal data in an account's orders. It runs both before and after the account is deleted.
	// If it fails before, the account stays.
	Erase func(ctx context.Context, account int64) error
}

// Accounts is safe for concurrent use.
type Accounts struct {
	config        Config
	store         store
	names         *names
	passwordWork  *workLimit
	cost          cost
	attempts      *throttle
	resets        *throttle
	confirmations *throttle
	origins       *http.CrossOriginProtection
	now           func() time.Time
}

// Holder is who sent a request. The zero Holder is a guest.
type Holder struct {
	// Account is positive and random, and is never used again after a deletion.
	Account int64
	// Contact is the e-mail address, or else the phone number. It may be empty.
	Contact string
	// Document is the holder's own, as vault.Document hashes it, or zero. Anyone can type any number, so only when
	// Proved is true may it lead to tickets that others bought.
	Document vault.Hash
	Proved   bool
	// Lapsed marks a guest whose browser still sends a login that has ended.
	Lapsed bool
}

// Open reads every username into the Bloom filter.
func Open(ctx context.Context, config Config) (*Accounts, error) {
	config.PublicURL = strings.TrimRight(config.PublicURL, "/")
	a := &Accounts{
		config: config, store: store{config.DB, config.Vault},
		passwordWork: newWorkLimit(), cost: passwordCost,
		attempts: newThrottle(maxAttempts), resets: newThrottle(maxResets),
		confirmations: newThrottle(maxConfirmations),
		origins:       http.NewCrossOriginProtection(), now: time.Now,
	}
	if site, err := url.Parse(config.PublicURL); err == nil && site.Host != "" {
		if err := a.origins.AddTrustedOrigin(site.Scheme + "://" + site.Host); err != nil {
			return nil, err
		}
	}
	config.Outbox.Readdress(a.currentAddress)
	var err error
	a.names, err = loadNames(ctx, config.DB, a.now())
	return a, err
}

// Who returns the holder of the request's login, or a guest if it has no live one. A guest costs no database read.
// A logged-in browser's write from another origin is refused with a *problem.Problem.
func (a *Accounts) Who(r *http.Request) (Holder, error) {
	if loginToken(r) == "" {
		return Holder{}, nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), Patience)
	defer cancel()
	account, err := a.loggedIn(r.WithContext(ctx))
	if account == nil {
		return Holder{Lapsed: err == nil}, err
	}
	if a.origins.Check(r) != nil {
		return Holder{}, errCrossOrigin
	}
	holder := Holder{Account: account.ID, Contact: account.address(), Proved: account.Proved}
	if account.Document != "" {
		holder.Document = a.config.Vault.Document(account.Document)
	}
	return holder, nil
}

// ForgetLogin removes the browser's login cookie.
func (a *Accounts) ForgetLogin(w http.ResponseWriter, r *http.Request) {
	a.setCookie(&call{Request: r, response: w}, "")
}

// Find returns the account that has a username, e-mail address or phone number, or zero.
func (a *Accounts) Find(ctx context.Context, login string) (int64, error) {
	found, _, err := a.findLogin(ctx, login)
	if found == nil {
		return 0, err
	}
	return found.ID, nil
}
