package backend

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/session"
)

// The headers that pass between the gateway and an origin.
const (
	// PassHeader carries the pass on a request.
	PassHeader = "Stanchion-Pass"
	// CommandHeader, with the value "finish" on a response, ends the visitor's session. The visitor never sees it.
	CommandHeader = "Stanchion-Command"
)

// Pass tells a backend that a request has a session.
type Pass = session.Pass

var (
	errNoPass  = problem.New(http.StatusUnauthorized, "no_pass", "This request must come through the waiting room.")
	errBadPass = problem.New(http.StatusUnauthorized, "bad_pass",
		"The waiting room's pass is not valid, or has expired.")
	errNoKeys = problem.New(http.StatusServiceUnavailable, "unavailable",
		"The waiting room's keys cannot be fetched. Try again shortly.")
)

// GuardConfig says whose passes a Guard accepts.
type GuardConfig struct {
	// Keys is required: Client.Keys, or the result of KeysAt.
	Keys KeySource
	// Room defaults to "main".
	Room string
	// Logger hears of failures to fetch keys. It defaults to slog.Default().
	Logger *slog.Logger
}

// Guard verifies passes offline. It fetches keys when first needed, when a pass names one that it lacks, and once a
// minute while in use. It keeps the keys that it has for as long as the gateway cannot be reached.
type Guard struct {
	room string
	keys *keyCache
}

// NewGuard does not contact the gateway, so a backend may start first.
func NewGuard(config GuardConfig) (*Guard, error) {
	if config.Keys == nil {
		return nil, errors.New("GuardConfig.Keys is not set: use Client.Keys or KeysAt")
	}
	return &Guard{
		room: cmp.Or(config.Room, "main"),
		keys: &keyCache{source: config.Keys, logger: cmp.Or(config.Logger, slog.Default())},
	}, nil
}

// Require lets through only requests with a valid pass, which next gets from PassFrom.
// The others are answered with the problem 401 no_pass, 401 bad_pass or 503 unavailable.
func (g *Guard) Require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pass, refusal := g.verify(r)
		if refusal != nil {
			refusal.Write(w)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), passKey{}, pass)))
	})
}

// Verify returns the request's pass, for handlers that serve visitors with and without one.
func (g *Guard) Verify(r *http.Request) (Pass, error) {
	pass, refusal := g.verify(r)
	if refusal != nil {
		return Pass{}, refusal
	}
	return pass, nil
}

type passKey struct{}

// PassFrom returns the pass that Require verified.
func PassFrom(ctx context.Context) (Pass, bool) {
	pass, ok := ctx.Value(passKey{}).(Pass)
	return pass, ok
}

func (g *Guard) verify(r *http.Request) (Pass, *problem.Problem) {
	token := r.Header.Get(PassHeader)
	if token == "" {
		return Pass{}, errNoPass
	}
	pass, err := g.keys.current().Verify(token, g.room, time.Now())
	if errors.Is(err, session.ErrPassUnknownKey) {
		keys, fetchErr := g.keys.refreshed(r.Context())
		if fetchErr != nil {
			return Pass{}, errNoKeys
		}
		pass, err = keys.Verify(token, g.room, time.Now())
	}
	if err != nil {
		return Pass{}, errBadPass
	}
	return pass, nil
}
