package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/internal/problem"
)

func TestASalesTimeMayBeTypedLooselyButNeedsItsZone(t *testing.T) {
	for typed, want := range map[string]string{
		"2030-03-01T10:00:00+08:00": "2030-03-01T02:00:00Z", "2030-03-01 10:00+08:00": "2030-03-01T02:00:00Z",
		"2030-03-01t02:00z": "2030-03-01T02:00:00Z",
		"2030-03-01 10:00":  "with its zone", "01/03/2030": "with its zone",
	} {
		var cli verbs
		args := []string{"room", "schedule", "friday", "--for", "1h", "--opens", typed, "--entries", typed}
		_, _, err := parse(&cli, args)
		got := fmt.Sprint(err)
		if err == nil {
			got = cli.Room.Schedule.Entries.UTC().Format(time.RFC3339)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", typed, got, want)
		}
	}
}

func TestRoomSaysWhenItWasGivenTheVisitorsAddress(t *testing.T) {
	t.Setenv("STANCHION_ADMIN_TOKEN", strings.Repeat("a", 32))
	for name, answer := range map[string]http.HandlerFunc{
		"a quiet room": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<h1>Shop</h1>") },
		"a busy room": func(w http.ResponseWriter, _ *http.Request) {
			problem.New(http.StatusTooManyRequests, "waiting_room", "Join.").Write(w)
		},
	} {
		server := httptest.NewServer(answer)
		api := operatorAPI{Gateway: server.URL, Room: "main"}
		_, err := api.call(t.Context(), http.MethodGet, api.path(), nil)
		if !strings.Contains(fmt.Sprint(err), "admin address") {
			t.Errorf("%s gave %v", name, err)
		}
		server.Close()
	}
}
