package accounts

import (
	"cmp"
	"context"
	"database/sql"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stanchion/stanchion/internal/document"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	cookieName    = "booking_login" // Not stanchion_*: the gateway keeps those cookies to itself.
	loginLifetime = 30 * 24 * time.Hour
	maxLogins     = 10
)

var (
	errBadLogin      = problem.New(http.StatusUnauthorized, "bad_login", "No account has this login and password.")
	errWrongPassword = problem.New(http.StatusForbidden, "wrong_password",
		"That is not this account's password.").With("field", "current_password")
	errTooManyGuesses = problem.New(http.StatusTooManyRequests, "throttled",
		"Too many wrong passwords. Wait a quarter of an hour, or reset the password.")
)

type credentials struct {
	Login    string `json:"login"`
	Password string `json:"password"`
}

func (a *Accounts) logIn(c *call) (any, error) {
	var typed credentials
	if err := c.decode(&typed); err != nil {
		return nil, err
	}
	found, key, err := a.findLogin(c.Context(), typed.Login)
	if err != nil {
		return nil, err
	}
	if key == "" {
		return nil, errBadLogin
	} else if found == nil { // It takes as long, and is throttled alike, as a wrong password.
		found = &account{Password: a.cost.encode(nil, nil)}
	}
	if err := a.attempt(c, key, found.Password, typed.Password, errBadLogin); err != nil {
		return nil, err
	}
	var token string
	current, err := a.store.update(c.Context(), found, func(_ *sql.Tx, current *account) error {
		if current.Password != found.Password {
			return errBadLogin
		}
		token = a.grantLogin(current)
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.setCookie(c, token)
	return a.view(current).masked(), nil
}

// logOut removes the cookie first, so that a shared browser is logged out even while the database is down.
func (a *Accounts) logOut(c *call) (any, error) {
	a.setCookie(c, "")
	found, err := a.loggedIn(c.Request)
	if found == nil {
		return nil, err
	}
	ended := digest(loginToken(c.Request))
	_, err = a.store.update(c.Context(), found, func(_ *sql.Tx, current *account) error {
		current.Logins = slices.DeleteFunc(current.Logins, func(g grant) bool { return g.Digest == ended })
		return nil
	})
	return nil, err
}

// findLogin looks up a username, e-mail address or phone number as it was typed. Attempts are counted under key,
// which is the same for every way to name one account, and empty for text that can name none.
func (a *Accounts) findLogin(ctx context.Context, typed string) (found *account, key string, err error) {
	if name, bad := document.Username(typed); bad == nil {
		found, err = a.store.find(ctx, name)
		key = name
	} else if email, bad := document.Email(typed); bad == nil {
		found, err = a.store.findBy(ctx, byEmail, email)
		key = email
	} else if digits, bad := document.PhoneAsTyped(typed); bad == nil {
		// A number may be stored as it was typed, from before numbering plans were checked.
		found, err = a.store.findBy(ctx, byPhone, digits)
		phone, _ := document.Phone(typed)
		if key = cmp.Or(phone, digits); found == nil && err == nil && key != digits {
			found, err = a.store.findBy(ctx, byPhone, phone)
		}
	}
	if found != nil {
		key = found.Username
	}
	return found, key, err
}

// checkPassword asks for it again, so that a browser left logged in cannot take or destroy the account.
func (a *Accounts) checkPassword(c *call, password string) error {
	return a.attempt(c, c.account.Username, c.account.Password, password, errWrongPassword)
}

// attempt checks a password. It is counted before it is checked, so that guesses made at once do not share a count.
func (a *Accounts) attempt(c *call, key, hash, password string, wrong error) error {
	if wait := a.attempts.take(key, a.now()); wait > 0 {
		c.response.Header().Set("Retry-After", strconv.Itoa(int(wait/time.Second)+1))
		return errTooManyGuesses
	}
	if !passwordMatches(hash, password) {
		return wrong
	}
	a.attempts.clear(key)
	return nil
}

func (a *Accounts) grantLogin(to *account) string {
	return issue(&to.Logins, to.Username, grant{Expires: a.now().Add(loginLifetime)}, maxLogins)
}

// loggedIn returns the account of the request's live login, or nil.
func (a *Accounts) loggedIn(r *http.Request) (*account, error) {
	token := loginToken(r)
	if token == "" {
		return nil, nil
	}
	found, err := a.store.find(r.Context(), tokenOwner(token))
	if found == nil || !isGranted(found.Logins, token, a.now()) {
		return nil, err
	}
	return found, nil
}

func loginToken(r *http.Request) string {
	if cookie, err := r.Cookie(cookieName); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie hands over a login's token. An empty one removes the cookie.
func (a *Accounts) setCookie(c *call, token string) {
	cookie := &http.Cookie{
		Name: cookieName, Value: token, Path: "/", MaxAge: int(loginLifetime / time.Second),
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(a.config.PublicURL, "https:") || c.Header.Get("X-Forwarded-Proto") == "https",
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(c.response, cookie)
}
