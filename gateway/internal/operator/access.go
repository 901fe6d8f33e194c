package operator

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"net/http"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/control"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/seal"
)

const (
	loginLinkTime    = time.Hour
	consoleTokenTime = 12 * time.Hour
	nonceBytes       = 16
)

// role is what a token opens. Each includes those before it.
type role int

const (
	anyone role = iota
	adapter
	console
	admin
)

// backend is who holds the adapter token.
const backend = "backend"

var roleNames = map[role]string{adapter: backend, console: "console", admin: "admin"}

var errBadLogin = problem.New(http.StatusUnauthorized, "unauthorized",
	"This login link has been used or has expired. Get another with: stanchion room login")

// access knows who is calling, and signs operators in to the console.
type access struct {
	config                Config
	loginKeys, bearerKeys seal.Keys
}

func newAccess(config Config) *access {
	secrets := []string{config.AdminToken}
	return &access{config, seal.New("console login", secrets), seal.New("console token", secrets)}
}

// authorize returns who the caller is, as records and the history name them.
func (a *access) authorize(w http.ResponseWriter, r *http.Request, needs role) (string, error) {
	switch has := a.roleOf(httpapi.Bearer(r)); {
	case has >= needs:
		return roleNames[has], nil
	case has == anyone:
		return "", httpapi.Unauthorized(w, "Send Authorization: Bearer with this gateway's STANCHION_ADMIN_TOKEN.")
	}
	return "", problem.New(http.StatusForbidden, "forbidden", "This route needs the admin token.")
}

func (a *access) roleOf(token string) role {
	switch _, _, signedIn := a.open(a.bearerKeys, token); {
	case httpapi.SameSecret(token, a.config.AdminToken):
		return admin
	case httpapi.SameSecret(token, a.config.AdapterToken):
		return adapter
	case signedIn:
		return console
	}
	return anyone
}

func (a *access) issue(keys seal.Keys, lifetime time.Duration) (string, time.Time) {
	expires := a.config.Clock().UTC().Add(lifetime).Truncate(time.Second)
	var payload seal.Payload
	_, _ = rand.Read(payload[:nonceBytes]) // It never fails.
	payload.Put48(nonceBytes, uint64(expires.Unix()))
	return string(keys.Append(nil, payload)), expires
}

func (a *access) open(keys seal.Keys, token string) (nonce string, expires time.Time, ok bool) {
	payload, ok := keys.Open([]byte(token))
	expires = time.Unix(int64(payload.Get48(nonceBytes)), 0)
	return hex.EncodeToString(payload[:nonceBytes]), expires, ok && a.config.Clock().Before(expires)
}

// LoginLink returns a path on the admin address that opens the console once, and when it stops working.
// The code is in the fragment, which no proxy logs and no link preview spends.
func (a *access) LoginLink() (string, time.Time) {
	code, expires := a.issue(a.loginKeys, loginLinkTime)
	return "/#login=" + code, expires
}

func (a *access) addLoginLink(*call) (any, error) {
	path, expires := a.LoginLink()
	return created{map[string]any{"path": path, "expires_at": expires}}, nil
}

func (a *access) login(c *call) (any, error) {
	var body struct {
		Code string `json:"code"`
	}
	if err := c.read(&body); err != nil {
		return nil, err
	}
	nonce, expires, ok := a.open(a.loginKeys, body.Code)
	if !ok {
		return nil, errBadLogin
	}
	if err := c.rooms.Control.SpendLogins(map[string]time.Time{nonce: expires}); errors.Is(err, control.ErrSpent) {
		return nil, errBadLogin
	} else if err != nil {
		return nil, err
	}
	a.config.Log.Info("console login", "from", c.RemoteAddr)
	token, expires := a.issue(a.bearerKeys, consoleTokenTime)
	return map[string]any{"token": token, "expires_at": expires}, nil
}
