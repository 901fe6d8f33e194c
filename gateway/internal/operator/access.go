package operator

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/seal"
)

const (
	loginLinkTime    = time.Hour
	consoleTokenTime = 12 * time.Hour
	spentPrefix      = "login/"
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

var roleNames = map[role]string{console: "console", admin: "admin"}

func (o *Operator) authorize(c *call, needs role) error {
	if scheme, token, _ := strings.Cut(c.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		c.role = o.roleOf(strings.TrimSpace(token))
	}
	switch {
	case c.role >= needs:
		return nil
	case c.role == anyone:
		c.response.Header().Set("WWW-Authenticate", "Bearer")
		return problem.New(http.StatusUnauthorized, "unauthorized", "Send Authorization: Bearer with this gateway's STANCHION_ADMIN_TOKEN.")
	}
	return problem.New(http.StatusForbidden, "forbidden", "This route needs the admin token.")
}

func (o *Operator) roleOf(token string) role {
	switch {
	case token == "":
		return anyone
	case sameSecret(token, o.config.AdminToken):
		return admin
	case sameSecret(token, o.config.AdapterToken):
		return adapter
	}
	if _, ok := o.open(o.bearerKeys, token); ok {
		return console
	}
	return anyone
}

// sameSecret compares hashes, so that the time taken does not tell the length either.
func sameSecret(a, b string) bool {
	hashA, hashB := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(hashA[:], hashB[:]) == 1
}

// home is the room whose clock and notes serve the whole gateway.
func (o *Operator) home() *room.Room { return o.config.Desks[0].Room() }

func (o *Operator) issue(keys seal.Keys, lifetime time.Duration) (string, time.Time) {
	expires := o.home().Now().Add(lifetime).Truncate(time.Second)
	var payload seal.Payload
	_, _ = rand.Read(payload[:nonceBytes]) // It never fails.
	payload.Put48(nonceBytes, uint64(expires.Unix()))
	return string(keys.Append(nil, payload)), expires
}

func (o *Operator) open(keys seal.Keys, token string) (seal.Payload, bool) {
	payload, ok := keys.Open([]byte(token))
	return payload, ok && o.home().Now().Unix() < int64(payload.Get48(nonceBytes))
}

// LoginPath returns a path on the admin address that opens the console once, within an hour.
// The code is in the fragment, which no proxy logs and no link preview spends.
func (o *Operator) LoginPath() string {
	path, _ := o.loginLink()
	return path
}

func (o *Operator) loginLink() (string, time.Time) {
	code, expires := o.issue(o.loginKeys, loginLinkTime)
	return "/#login=" + code, expires
}

func (o *Operator) addLoginLink(*call) (any, error) {
	path, expires := o.loginLink()
	return created{map[string]any{"path": path, "expires_at": expires}}, nil
}

func (o *Operator) login(c *call) (any, error) {
	var body struct {
		Code string `json:"code"`
	}
	if err := c.read(&body); err != nil {
		return nil, err
	}
	refusal := problem.New(http.StatusUnauthorized, "unauthorized", "This login link has been used or has expired. Get another with: stanchion room login")
	payload, ok := o.open(o.loginKeys, body.Code)
	if !ok {
		return nil, refusal
	}
	if err := o.home().Add(spentKey(int64(payload.Get48(nonceBytes)), payload[:nonceBytes]), nil); errors.Is(err, room.ErrConflict) {
		return nil, refusal
	} else if err != nil {
		return nil, err
	}
	o.forgetExpiredLogins()
	o.config.Log.Info("console login", "from", c.RemoteAddr)
	token, expires := o.issue(o.bearerKeys, consoleTokenTime)
	return map[string]any{"token": token, "expires_at": expires}, nil
}

// spentKey sorts by expiry.
func spentKey(expires int64, nonce []byte) string {
	return fmt.Sprintf("%s%012d/%x", spentPrefix, expires, nonce)
}

// forgetExpiredLogins allows an hour for a gateway whose clock is behind.
func (o *Operator) forgetExpiredLogins() {
	firstKept := spentKey(o.home().Now().Add(-time.Hour).Unix(), nil)
	for _, spent := range o.home().Notes(spentPrefix) {
		if spent.Key < firstKept {
			_ = o.home().Delete(spent.Key) // The next login tries again.
		}
	}
}

func (o *Operator) keys(*call) (any, error) { return o.home().Keys(), nil }
