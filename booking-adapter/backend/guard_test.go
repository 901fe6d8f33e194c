package backend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stanchion/stanchion/session"
)

// guarded is a backend behind a Guard, and the gateway whose keys it fetches.
type guarded struct {
	handler http.Handler
	mu      sync.Mutex
	secrets []string // Nil while the gateway is down.
	fetches int
}

func newGuarded(t *testing.T, secrets ...string) *guarded {
	g := &guarded{secrets: secrets}
	quiet := slog.New(slog.DiscardHandler)
	guard, err := NewGuard(GuardConfig{Logger: quiet, Keys: func(context.Context) (session.PassKeys, error) {
		time.Sleep(10 * time.Millisecond)
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.fetches++; g.secrets == nil {
			return nil, errors.New("down")
		}
		return session.NewPassSigner(g.secrets).Keys(), nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	g.handler = guard.Require(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pass, _ := PassFrom(r.Context())
		fmt.Fprintf(w, `{"code": "served %s"}`, pass.SessionID)
	}))
	t.Cleanup(func() { time.Sleep(time.Second) }) // Lets the last fetch end.
	return g
}

func (g *guarded) publish(secrets ...string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.secrets = secrets
}

func (g *guarded) ask(pass string) string {
	request, recorder := httptest.NewRequest(http.MethodPost, "/", nil), httptest.NewRecorder()
	request.Header.Set(PassHeader, pass)
	g.handler.ServeHTTP(recorder, request)
	var answer struct{ Code string }
	_ = json.Unmarshal(recorder.Body.Bytes(), &answer)
	return fmt.Sprint(recorder.Code, " ", answer.Code)
}

func sign(secret, room string) string {
	return session.NewPassSigner([]string{secret}).Sign(Pass{Room: room, SessionID: "s1"}, time.Now())
}

func TestOnlyALivePassForTheRoomGetsThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, pass := newGuarded(t, "one"), sign("one", "main")
		equal(t, g.ask(pass), "200 served s1")
		equal(t, g.ask(""), "401 no_pass")
		equal(t, g.ask("nonsense"), "401 bad_pass")
		equal(t, g.ask(sign("one", "other")), "401 bad_pass")
		equal(t, g.ask(sign("stranger", "main")), "401 bad_pass")
		time.Sleep(session.PassLifetime)
		equal(t, g.ask(pass), "401 bad_pass")
	})
}

func TestTheGuardStartsBeforeTheGatewayAndOutlivesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuarded(t)
		equal(t, g.ask(sign("one", "main")), "503 unavailable")
		g.publish("one")
		time.Sleep(minFetchInterval)
		equal(t, g.ask(sign("one", "main")), "200 served s1")
		g.publish()
		for range 3 {
			time.Sleep(time.Hour)
			equal(t, g.ask(sign("one", "main")), "200 served s1")
		}
	})
}

func TestANewKeyIsFetchedAndARetiredOneForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuarded(t, "old")
		equal(t, g.ask(sign("old", "main")), "200 served s1")
		g.publish("new", "old")
		equal(t, g.ask(sign("new", "main")), "200 served s1")
		equal(t, g.ask(sign("old", "main")), "200 served s1")
		g.publish("new")
		time.Sleep(keysMaxAge)
		equal(t, g.ask(sign("new", "main")), "200 served s1")
		time.Sleep(time.Second)
		equal(t, g.ask(sign("old", "main")), "401 bad_pass")
	})
}

func TestAFloodOfUnknownKeysCostsOneFetchASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, forged := newGuarded(t, "one"), sign("stranger", "main")
		var flood sync.WaitGroup
		for range 300 {
			flood.Go(func() { equal(t, g.ask(forged), "401 bad_pass") })
			time.Sleep(10 * time.Millisecond)
		}
		flood.Wait()
		equal(t, g.fetches, 4)
	})
}
