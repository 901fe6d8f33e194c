package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stanchion/stanchion/gateway"
	"github.com/stanchion/stanchion/web"
)

func (s *site) reload(change func(*gateway.Config)) {
	s.t.Helper()
	change(&s.config)
	if err := s.gateway.Reload(s.config); err != nil {
		s.t.Fatal(err)
	}
}

func TestAReloadChangesTheRulesAndKeepsPlacesSessionsAndConnections(t *testing.T) {
	s := newSite(t, nil)
	inside, waiter := s.fill(), s.browser()
	ticket := waiter.post(api+"join").has("state", "waiting").field("ticket")

	started, finish := make(chan struct{}), make(chan struct{})
	s.routes.HandleFunc("/custom/slow", func(w http.ResponseWriter, _ *http.Request) {
		close(started)
		<-finish
		_, _ = io.WriteString(w, "the old origin")
	})
	slow := make(chan *answer)
	go func() { slow <- inside.get("/custom/slow") }()
	<-started

	moved := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "the new origin")
	}))
	defer moved.Close()
	s.reload(func(c *gateway.Config) { c.Origin, c.Bypass = moved.URL, []string{"/free"} })
	close(finish)

	got := []string{(<-slow).body, inside.get("/").body, s.app().get("/free").body}
	if fmt.Sprint(got) != "[the old origin the new origin the new origin]" {
		t.Errorf("a request in flight, a session and a bypass got %q", got)
	}
	trace := &httptrace.ClientTrace{ConnectStart: func(string, string) { t.Error("the connection was lost") }}
	request, _ := http.NewRequest(http.MethodGet, s.url+api+"status", nil)
	response, err := waiter.client.Do(request.WithContext(httptrace.WithClientTrace(t.Context(), trace)))
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	waiter.post(api+"join").has("state", "waiting").has("ticket", ticket)
}

func TestARoomThatAReloadRemovesHasItsLineWhenItComesBack(t *testing.T) {
	const join = "/_stanchion/rooms/gigs/join"
	main, gigs := gateway.Room{Name: "main", Hosts: []string{"shop.test"}}, gateway.Room{Name: "gigs"}
	s := newSite(t, func(c *gateway.Config) { c.Rooms = []gateway.Room{main} })
	s.app().get("/").expect(404)

	s.reload(func(c *gateway.Config) { c.Rooms = []gateway.Room{main, gigs} })
	inside, waiter := s.fill(), s.browser()
	ticket := waiter.post(join).has("state", "waiting").field("ticket")

	s.reload(func(c *gateway.Config) { c.Rooms = []gateway.Room{main} })
	waiter.post(join).expect(404).has("code", "no_room")

	s.reload(func(c *gateway.Config) { c.Rooms = []gateway.Room{gigs} })
	waiter.post(join).has("ticket", ticket)
	inside.get("/").seen()
}

func TestAReloadReadsThePagesFilesAgain(t *testing.T) {
	folder := t.TempDir()
	translate := func(text string) {
		if err := os.WriteFile(filepath.Join(folder, "fr.json"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	translate(`{"waiting.title": "Patientez"}`)
	s := newSite(t, func(c *gateway.Config) { c.Page = web.Config{Name: "Opera", Translations: folder} })
	s.fill()
	shows := func(name, title string) {
		t.Helper()
		page := s.browser().get("/", navigate, "Accept-Language: fr").body
		if !strings.Contains(page, name) || !strings.Contains(page, title) {
			t.Errorf("%s or %s is missing from %.2000s", name, title, page)
		}
	}
	shows("Opera", "Patientez")
	translate(`{"waiting.title": "Un instant"}`)
	s.reload(func(c *gateway.Config) { c.Page.Name = "Ballet" })
	shows("Ballet", "Un instant")

	translate(`{"waiting.title":`)
	if err := s.gateway.Reload(s.config); err == nil || !strings.Contains(err.Error(), "fr.json") {
		t.Errorf("a broken translation gave %v", err)
	}
	shows("Ballet", "Un instant")
}

func TestAReloadSetsOnlyTheLimitsThatChangedInTheFile(t *testing.T) {
	s := newSite(t, nil)
	s.admin("PATCH", "/v1/rooms/main", `{"windows": 5, "rate": 60}`)
	s.reload(func(c *gateway.Config) { c.Rate = 90 })
	s.admin("GET", "/v1/rooms/main", "").has("windows", 5).has("rate", 90)
}

func TestAReloadThatCannotOpenOneRoomChangesNothing(t *testing.T) {
	s := newSite(t, nil)
	s.fill()
	if err := os.WriteFile(filepath.Join(s.config.Data, "gigs.journal"), []byte("not a journal\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	broken := s.config
	broken.Windows, broken.Bypass = 9, []string{"/"}
	broken.Rooms = []gateway.Room{{Name: "main"}, {Name: "gigs", Paths: []string{"/gigs"}}}
	if err := s.gateway.Reload(broken); err == nil || !strings.Contains(err.Error(), "gigs.journal") {
		t.Errorf("got %v", err)
	}
	s.expectCount("windows", 1)
	s.app().get("/").expect(429)
}

func TestNoJoinThatWasAnsweredIsLostWhileItsRoomComesAndGoes(t *testing.T) {
	with := []gateway.Room{{Name: "main"}, {Name: "gigs", Paths: []string{"/gigs"}}}
	s := newSite(t, func(c *gateway.Config) { c.Rooms = with })
	s.admin("PATCH", "/v1/rooms/gigs", `{"mode": "paused"}`)
	var joining sync.WaitGroup
	statuses, done := make(chan int, 400), make(chan struct{})
	for range 4 {
		app := s.app()
		joining.Go(func() {
			for range cap(statuses) / 4 {
				statuses <- app.post("/_stanchion/rooms/gigs/join").status
			}
		})
	}
	go func() { joining.Wait(); close(done) }()
	for busy := true; busy; {
		s.reload(func(c *gateway.Config) { c.Rooms = with[:1] })
		s.reload(func(c *gateway.Config) { c.Rooms = with })
		select {
		case <-done:
			busy = false
		default:
		}
	}
	counts := map[int]int{}
	for range cap(statuses) {
		counts[<-statuses]++
	}
	if counts[200]+counts[404]+counts[503] != cap(statuses) {
		t.Errorf("the joins got %v", counts)
	}
	s.admin("GET", "/v1/rooms/gigs", "").has("waiting", counts[200])
}
