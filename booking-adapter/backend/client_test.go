package backend

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/session"
)

// clientOf talks to a gateway that gives one answer to everything, and reports what it was asked.
func clientOf(t *testing.T, status int, answer string) (*Client, chan string) {
	asked := make(chan string, 10)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		asked <- strings.TrimSpace(fmt.Sprintln(r.Method, r.RequestURI, r.Header.Get("Authorization"), string(body)))
		w.WriteHeader(status)
		fmt.Fprint(w, answer)
	}))
	t.Cleanup(gateway.Close)
	client, err := NewClient(ClientConfig{URL: gateway.URL + "/", Token: "token"})
	if err != nil {
		t.Fatal(err)
	}
	return client, asked
}

func TestTheClientCallsTheAdapterRoutes(t *testing.T) {
	until := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	answer := `{"session_id": "s1", "room": "main", "expires_at": "2030-01-02T03:04:05Z", "later": 1}`
	client, asked := clientOf(t, http.StatusOK, answer)
	extended, err := client.Extend(t.Context(), "s1", until)
	equal(t, err, nil)
	equal(t, extended, Session{ID: "s1", Room: "main", ExpiresAt: until})
	equal(t, <-asked, `POST /v1/sessions/s1/extend Bearer token {"until":"2030-01-02T03:04:05Z"}`)
	equal(t, client.Finish(t.Context(), "../rooms?x"), nil)
	equal(t, <-asked, "DELETE /v1/sessions/..%2Frooms%3Fx Bearer token")
	equal(t, client.SetBoard(t.Context(), "main", Board{SoldOut: true}), nil)
	equal(t, <-asked, `PUT /v1/rooms/main/board Bearer token {"items":[],"sold_out":true}`)
}

func TestSellingOutTellsAnOperatorsModeFromAFailure(t *testing.T) {
	client, asked := clientOf(t, http.StatusNoContent, "")
	for soldOut, mode := range map[bool]string{true: "sold_out", false: "open"} {
		equal(t, client.SetSoldOut(t.Context(), "main", soldOut), nil)
		equal(t, <-asked, `PATCH /v1/rooms/main Bearer token {"mode":"`+mode+`"}`)
	}
	for code, other := range map[string]bool{"other_mode": true, "room_changed": false} {
		client, _ := clientOf(t, http.StatusConflict, `{"code": "`+code+`"}`)
		equal(t, errors.Is(client.SetSoldOut(t.Context(), "main", true), ErrOtherMode), other)
	}
}

func TestAnEndedSessionIsToldFromAWrongAddressOrToken(t *testing.T) {
	for _, c := range []struct {
		status int
		answer string
		gone   bool
	}{
		{404, `{"code": "no_session"}`, true},
		{404, "404 page not found", false},
		{401, `{"code": "unauthorized"}`, false},
	} {
		client, _ := clientOf(t, c.status, c.answer)
		_, err := client.Session(t.Context(), "s1")
		equal(t, errors.Is(err, ErrSessionGone), c.gone)
		refusal, _ := errors.AsType[*gatewayError](err)
		equal(t, refusal.Status, c.status)
		equal(t, client.Finish(t.Context(), "s1") == nil, c.gone)
	}
}

func TestKeysComeWithOrWithoutAToken(t *testing.T) {
	want := session.NewPassSigner([]string{"one", "two"}).Keys()
	published, _ := json.Marshal(want)
	client, asked := clientOf(t, http.StatusOK, string(published))
	for request, source := range map[string]KeySource{
		"GET /v1/keys Bearer token": client.Keys,
		"GET /_stanchion/keys":      KeysAt(client.config.URL + "/_stanchion/keys"),
	} {
		if keys, err := source(t.Context()); err != nil || !reflect.DeepEqual(keys, want) {
			t.Errorf("%s: got %v, %v", request, keys, err)
		}
		equal(t, <-asked, request)
	}
}

func TestABadConfigIsRefused(t *testing.T) {
	for _, config := range []ClientConfig{{URL: "127.0.0.1:8081", Token: "token"}, {URL: "http://127.0.0.1:8081"}} {
		if _, err := NewClient(config); err == nil {
			t.Errorf("%+v was accepted", config)
		}
	}
	if _, err := NewGuard(GuardConfig{}); err == nil {
		t.Error("a guard without keys was accepted")
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}
