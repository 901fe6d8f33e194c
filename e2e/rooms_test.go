package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

// reloadWith saves the config file, sends SIGHUP, and returns what the gateway logs about it.
func reloadWith(s *server, path, text string) string {
	s.t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
	before := len(s.Output())
	s.Signal(syscall.SIGHUP)
	s.Await("a reload", func() bool { return strings.Contains(s.Output()[before:], "the configuration was") })
	return s.Output()[before:]
}

func TestSIGHUPReloadsTheFileAndSaysWhatItCouldNotTake(t *testing.T) {
	t.Parallel()
	const two = "[[rooms]]\nname = 'main'\n[[rooms]]\nname = 'gigs'\npaths = ['/gigs']\n"
	path := saleFile(t, "windows = 1\n")
	s := start(t, "gateway", "--config", path)
	operate(t, s, "set", "--mode", "paused")
	places := joinLine(s, 3)

	logged := reloadWith(s, path, "windows = 2\nstall_timeout = '5s'\n"+two)
	saleExpect(t, logged, "was reloaded", `needs a restart" key=stall_timeout`)
	saleExpect(t, operate(t, s, "--room", "gigs"), `"windows": 2`)

	for broken, why := range map[string]string{
		"windows = 3\nwindos = 1\n":   ":2: windos",
		"windows = 3\n[[rooms\n":      ":2:",
		"windows = 3\norigin = 'a'\n": ":2: origin",
	} {
		saleExpect(t, reloadWith(s, path, broken), "nothing has changed", why)
		saleExpect(t, operate(t, s, "--room", "gigs"), `"windows": 2`)
	}
	expectKept(s, places)
}

func TestARoomAddedFromTheShellSurvivesACrashUntilItIsRemoved(t *testing.T) {
	t.Parallel()
	s := start(t, "gateway")
	operate(t, s, "add", "gigs", "--paths", "/gigs,POST /buy", "--windows", "3", "--page", "name=Gigs")
	operate(t, s, "--room", "gigs", "set", "--bypass", "*.css", "--unset", "page")
	s.restart()
	saleExpect(t, operate(t, s, "--room", "gigs"), `"POST /buy"`, `"*.css"`, `"windows": 3`, `"name": ""`)

	refused := func(why string, args ...string) {
		t.Helper()
		output, code := runToEnd(t, nil, append([]string{"room", "--gateway", s.AdminURL}, args...)...)
		if code == 0 || !strings.Contains(output, why) {
			t.Errorf("room %v gave %d: %s", args, code, output)
		}
	}
	refused("--yes", "remove", "gigs")
	refused("config file", "remove", "main", "--yes")
	operate(t, s, "remove", "gigs", "--yes")
	s.restart()
	refused("no such room", "--room", "gigs")
}

func TestARoomAddedAtOneGatewayHoldsAtAll(t *testing.T) {
	t.Parallel()
	const gigs = "/_stanchion/rooms/gigs/"
	redisURL := testenv.StartRedis(t).URL
	a, b := startPeer(t, nil, redisURL), startPeer(t, nil, redisURL)
	operate(t, a.server, "add", "gigs", "--paths", "/gigs")
	operate(t, a.server, "--room", "gigs", "set", "--mode", "paused")
	place := a.want(a.ask("POST", gigs+"join"), http.StatusOK, "waiting")
	answers := func(p peer, status int) {
		t.Helper()
		p.Await(fmt.Sprint("a status of ", status), func() bool {
			return p.try("POST", gigs+"join", "Stanchion-Ticket", place.Ticket).Status == status
		})
	}
	answers(b, http.StatusOK)
	late := startPeer(t, nil, redisURL)
	late.want(late.try("POST", gigs+"poll", "Stanchion-Ticket", place.Ticket), http.StatusOK, `"ahead":0`)

	operate(t, b.server, "remove", "gigs", "--yes")
	answers(a, http.StatusNotFound)
	answers(late, http.StatusNotFound)
}
