package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

type lineAnswer struct {
	Status                       int `json:"-"`
	State, Ticket, Session, Code string
	Ahead                        int
}

func callLine(s *server, action, ticket string) (answer lineAnswer, err error) {
	address := s.URL + "/_stanchion/rooms/main/" + action
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, address, nil)
	if err != nil {
		return answer, err
	}
	request.Header.Set("Stanchion-Ticket", ticket)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	answer.Status = response.StatusCode
	return answer, json.NewDecoder(response.Body).Decode(&answer)
}

func mustCallLine(s *server, action, ticket string, status int) lineAnswer {
	s.t.Helper()
	answer, err := callLine(s, action, ticket)
	if err != nil || answer.Status != status {
		s.t.Fatalf("%s: got %+v, %v, want %d", action, answer, err, status)
	}
	return answer
}

// expectKept checks places that one client took one after another.
func expectKept(s *server, places []lineAnswer) {
	s.t.Helper()
	ahead := -1
	for _, place := range places {
		now := mustCallLine(s, "poll", place.Ticket, http.StatusOK)
		if place.State == "admitted" && now.Session != place.Session || now.State == "waiting" && now.Ahead <= ahead {
			s.t.Fatalf("%+v is now %+v, and the place before it has %d ahead", place, now, ahead)
		} else if now.State == "waiting" {
			ahead = now.Ahead
		}
	}
}

func joinLine(s *server, n int) (places []lineAnswer) {
	s.t.Helper()
	for range n {
		places = append(places, mustCallLine(s, "join", "", http.StatusOK))
	}
	return places
}

func TestGatewayKilledUnderLoadKeepsEveryPlaceInOrder(t *testing.T) {
	t.Parallel()
	const clients, enough, atMost = 8, 40, 5000
	s := start(t, "gateway", "--windows", "5")
	places := make([][]lineAnswer, clients)
	var busy, done sync.WaitGroup
	busy.Add(clients)
	for i := range places {
		done.Go(func() {
			underWay := sync.OnceFunc(busy.Done)
			defer underWay()
			for range atMost {
				place, err := callLine(s, "join", "")
				if err != nil || place.Status != http.StatusOK {
					return
				}
				if places[i] = append(places[i], place); len(places[i]) == enough {
					underWay()
				}
			}
		})
	}
	busy.Wait()
	s.Kill()
	done.Wait()
	s.restart()
	for _, own := range places {
		if len(own) < enough {
			t.Fatalf("a client got only %d places", len(own))
		}
		expectKept(s, own)
	}
}

func TestGatewayDropsATornRecordAndRefusesOtherDamage(t *testing.T) {
	t.Parallel()
	s := start(t, "gateway", "--windows", "1")
	path := filepath.Join(s.Data, "main.journal")
	edit := func(change func([]byte) []byte) {
		t.Helper()
		s.Kill()
		text, err := os.ReadFile(path)
		if err = errors.Join(err, os.WriteFile(path, change(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	places := joinLine(s, 20)
	joinLine(s, 1)
	edit(func(text []byte) []byte { return text[:len(bytes.TrimRight(text, "\x00"))-3] })
	s.restart()
	expectKept(s, append(places, joinLine(s, 1)...))

	edit(func(text []byte) []byte {
		text[len(bytes.TrimRight(text, "\x00"))*2/3] ^= 0xff
		return text
	})
	if output, code := runToEnd(t, nil, s.args...); code != 1 || !strings.Contains(output, path) {
		t.Errorf("exit code %d: %s", code, output)
	}
}

func TestGatewayRefusesASecondProcessOnItsData(t *testing.T) {
	t.Parallel()
	s := start(t, "gateway")
	output, code := runToEnd(t, nil, "gateway", "--data", s.Data,
		"--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0")
	if code != 1 || !strings.Contains(output, s.Data+" is in use") {
		t.Errorf("exit code %d: %s", code, output)
	}
	joinLine(s, 1)
}

func TestGatewayDrainsOnSIGTERM(t *testing.T) {
	t.Parallel()
	arrived, release := make(chan struct{}), make(chan struct{})
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(arrived)
		select {
		case <-release:
			_, _ = io.WriteString(w, "finished")
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(origin.Close)
	fetch := func(url string) string {
		response, err := http.Get(url)
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}

	s := start(t, "gateway", "--origin", origin.URL, "--drain-delay", "1h")
	s.Signal(syscall.SIGTERM)
	s.Await("readiness is off", func() bool { return strings.Contains(fetch(s.URL+"/_stanchion/ready"), "draining") })
	joinLine(s, 1)

	s.restart("--drain-delay", "0")
	slow := make(chan string, 1)
	go func() { slow <- fetch(s.URL) }()
	<-arrived
	s.Signal(syscall.SIGTERM)
	s.Await("the listener is closed", func() bool { return !testenv.Accepts(strings.TrimPrefix(s.URL, "http://")) })
	close(release)
	if body, code := <-slow, s.Wait(); body != "finished" || code != 0 {
		t.Errorf("the request in flight got %q, and the exit code is %d", body, code)
	}
}

func TestDemoSaysWhereToGoAndGuardsOnlyBuying(t *testing.T) {
	t.Parallel()
	s := start(t, "demo", "--windows", "1", "--crowd", "20")
	s.AwaitOutput(s.AdminURL + "/#login=")
	s.AwaitOutput("20 simulated visitors")
	ask := func(method, path string) (int, string) {
		request, _ := http.NewRequestWithContext(t.Context(), method, s.URL+path, nil)
		request.Header.Set("Accept", "text/html")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return response.StatusCode, string(body)
	}
	s.Await("the crowd has filled the room", func() bool {
		_, page := ask("GET", "/")
		return strings.Contains(page, `id="simulated"`) && strings.Contains(page, `href="/plan"`)
	})
	for request, want := range map[string]int{
		"POST /api/orders": 429, "GET /plan": 200, "GET /api/stations?q=bei": 200,
	} {
		method, path, _ := strings.Cut(request, " ")
		if got, _ := ask(method, path); got != want {
			t.Errorf("%s: got %d, want %d", request, got, want)
		}
	}
	if code := s.Terminate(); code != 0 {
		t.Errorf("exit code %d", code)
	}
}
