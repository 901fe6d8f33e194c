package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

type emptyLedger struct{ engine.Ledger }

func (emptyLedger) Read(context.Context, uint64, func(ledger.Row) error) error { return nil }

// pair returns a writer, and a follower that is up to date and reaches it through between.
func pair(t *testing.T, serve http.Handler, between func(*http.Request)) (writer http.Handler, follower *Node) {
	e, err := engine.Open(t.Context(), engine.Config{
		Ledger: emptyLedger{}, Timetable: new(timetable.Timetable), Fleet: new(fleet.Fleet),
	})
	if err != nil {
		t.Fatal(err)
	}
	config := Config{DB: new(database.DB), Engine: e, Key: []byte("the nodes' key")}
	leading, follower := New(config), New(config)
	writer = leading.Accept(serve, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		between(r)
		writer.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	position, forLong := engine.Position{Epoch: 1, Writer: server.URL}, time.Now().Add(time.Hour)
	leading.state.Store(&state{current: forLong, writing: true, term: newTerm(position)})
	follower.state.Store(&state{current: forLong, term: newTerm(position)})
	return writer, follower
}

func post(handler http.Handler, header http.Header) int {
	r, w := httptest.NewRequest(http.MethodPost, "/v1/change", strings.NewReader("{}")), httptest.NewRecorder()
	r.Header = header
	handler.ServeHTTP(w, r)
	return w.Code
}

func TestForwardedRequestIsCarriedOutOnce(t *testing.T) {
	served, copyFirst := 0, false
	var writer http.Handler
	var captured http.Header
	serve := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served++ })
	writer, follower := pair(t, serve, func(r *http.Request) {
		if captured = r.Header.Clone(); copyFirst {
			post(writer, captured)
		}
	})
	change := follower.Serve(route.Route{Needs: route.Writer})
	if first, second := post(change, http.Header{}), post(change, http.Header{}); first != 200 || second != 200 {
		t.Fatalf("two equal requests got %d and %d", first, second)
	}
	if status := post(writer, captured); status != http.StatusConflict || served != 2 {
		t.Errorf("a copy got %d, and %d requests were carried out", status, served)
	}
	copyFirst = true
	if status := post(change, http.Header{}); status != http.StatusServiceUnavailable || served != 3 {
		t.Errorf("a request that its copy overtook got %d, and %d were carried out", status, served)
	}
}

func TestRequestsMayOvertakeEachOtherButNeverReturn(t *testing.T) {
	var r received
	for i, c := range []struct {
		sender string
		count  uint64
		isNew  bool
	}{
		{"a", 2, true}, {"a", 1, true}, {"a", 2, false}, {"b", 2, true}, {"a", 1 + maxOvertaken, true}, {"a", 1, false},
	} {
		if got := r.first(c.sender, c.count); got != c.isNew {
			t.Errorf("request %d is taken as new: %t", i, got)
		}
	}
}

func TestWriterForgetsSilentSendersButNotTheirRequests(t *testing.T) {
	var r received
	for i := range 2 * maxSenders {
		r.first(fmt.Sprint("node ", i), 7)
	}
	if r.senders["node 0"].highest != nil || r.first("node 0", 7) || !r.first("node 0", 8) {
		t.Error("a silent sender keeps its table, can repeat a request, or can send no new one")
	}
}

func TestFollowerAsksTheWriterOnlyWhenTheHandlerSaysSo(t *testing.T) {
	atWriter := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusCreated) })
	_, follower := pair(t, atWriter, func(*http.Request) {})
	for fault, want := range map[error]int{engine.ErrNotWriter: 201, engine.ErrBusy: 503} {
		local := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if errors.Is(fault, engine.ErrNotWriter) {
				route.AskWriter(w)
			}
			w.WriteHeader(http.StatusServiceUnavailable)
		})
		if got := post(follower.Serve(route.Route{Needs: route.Current, Handler: local}), http.Header{}); got != want {
			t.Errorf("%v: got %d, want %d", fault, got, want)
		}
	}
}
