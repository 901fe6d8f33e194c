package gateway_test

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stanchion/stanchion/gateway"
	"github.com/stanchion/stanchion/internal/testenv/openapi"
)

const (
	api        = "/_stanchion/rooms/main/"
	adminToken = "admin-token-for-tests-0123456789abcdef"
	navigate   = "Sec-Fetch-Mode: navigate"
)

func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "STANCHION_") && !strings.HasPrefix(name, "STANCHION_TEST_") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("STANCHION_ADMIN_TOKEN", adminToken)
	m.Run()
}

// seen is what the origin says about the request that it got.
type seen struct {
	Method, Target, Host, Body string
	Header                     http.Header
}

// site is a gateway with one window, in front of an origin that describes each request.
type site struct {
	t       *testing.T
	url     string // Of the gateway, or of a proxy before it.
	config  gateway.Config
	gateway *gateway.Gateway
	stop    func()
	origin  *httptest.Server
	routes  *http.ServeMux
	hits    atomic.Int64
}

func newSite(t *testing.T, change func(*gateway.Config)) *site {
	t.Helper()
	s := &site{t: t, routes: http.NewServeMux(), config: gateway.Defaults()}
	s.origin = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.hits.Add(1)
		if strings.HasPrefix(r.URL.Path, "/custom/") {
			s.routes.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Cache-Control", "public, max-age=60")
		w.Header().Set("CDN-Cache-Control", "max-age=60")
		w.Header().Add("Set-Cookie", "cart=1")
		_ = json.NewEncoder(w).Encode(seen{r.Method, r.RequestURI, r.Host, string(body), r.Header})
	}))
	t.Cleanup(s.origin.Close)
	c := &s.config
	c.Origin, c.Listen, c.AdminListen, c.Data = s.origin.URL, "127.0.0.1:0", "127.0.0.1:0", t.TempDir()
	c.Windows, c.DrainDelay, c.Log = 1, 0, slog.New(slog.DiscardHandler)
	c.OriginCheck = "" // On a busy machine an origin can seem to hang, which would hold the room.
	if change != nil {
		change(c)
	}
	s.start()
	return s
}

func (s *site) start() {
	s.t.Helper()
	running, err := gateway.Start(s.config)
	if err != nil {
		s.t.Fatal(err)
	}
	s.gateway, s.url = running, running.URL()
	s.stop = sync.OnceFunc(func() {
		if err := running.Shutdown(); err != nil {
			s.t.Error(err)
		}
	})
	s.t.Cleanup(s.stop)
}

// fill takes the only window.
func (s *site) fill() *visitor {
	s.t.Helper()
	holder := s.browser()
	holder.get("/").expect(200)
	holder.get("/").expect(200)
	return holder
}

func (s *site) admin(method, path, body string) *answer {
	s.t.Helper()
	headers := []string{"Authorization: Bearer " + adminToken, "Content-Type: application/json"}
	return s.app().send(method, s.gateway.AdminURL()+path, body, headers...).expect(200)
}

func (s *site) expectCount(name string, want int) {
	s.t.Helper()
	s.admin("GET", "/v1/rooms/main", "").has(name, want)
}

type visitor struct {
	site   *site
	client *http.Client
}

// app has no cookies.
func (s *site) app() *visitor {
	transport := &http.Transport{}
	s.t.Cleanup(transport.CloseIdleConnections)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &visitor{s, &http.Client{Transport: transport, CheckRedirect: stay}}
}

func (s *site) browser() *visitor {
	v := s.app()
	v.client.Jar, _ = cookiejar.New(nil)
	return v
}

func (v *visitor) get(target string, headers ...string) *answer {
	v.site.t.Helper()
	return v.send("GET", target, "", headers...)
}

func (v *visitor) post(target string, headers ...string) *answer {
	v.site.t.Helper()
	return v.send("POST", target, "", headers...)
}

// send checks every answer of a room's routes against the OpenAPI file.
func (v *visitor) send(method, target, body string, headers ...string) *answer {
	t := v.site.t
	t.Helper()
	if strings.HasPrefix(target, "/") {
		target = v.site.url + target
	}
	request, err := http.NewRequestWithContext(t.Context(), method, target, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			request.Host = value
		} else {
			request.Header.Add(name, value)
		}
	}
	response, err := v.client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	path := request.URL.Path
	isAPI := strings.HasPrefix(path, "/_stanchion/") && !strings.Contains(path, "/assets/")
	if isAPI && method != "OPTIONS" && response.StatusCode != http.StatusMethodNotAllowed {
		openapi.Load(t, "visitor").Check(t, response)
	}
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return &answer{t, method + " " + target, response.StatusCode, response.Header, response.Cookies(), string(text)}
}

func (v *visitor) cookie(name string) string {
	address, _ := url.Parse(v.site.url)
	for _, cookie := range v.client.Jar.Cookies(address) {
		if cookie.Name == name {
			return cookie.Value
		}
	}
	return ""
}

type answer struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	cookies []*http.Cookie
	body    string
}

func (a *answer) expect(status int) *answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("%s: got %d, want %d: %.300s", a.request, a.status, status, a.body)
	}
	return a
}

func (a *answer) field(name string) string {
	a.t.Helper()
	var members map[string]any
	if err := json.Unmarshal([]byte(a.body), &members); err != nil {
		a.t.Fatalf("%s: %v: %.300s", a.request, err, a.body)
	}
	return fmt.Sprint(members[name])
}

func (a *answer) has(name string, want any) *answer {
	a.t.Helper()
	if got := a.field(name); got != fmt.Sprint(want) {
		a.t.Fatalf("%s: %s is %s, want %v: %.300s", a.request, name, got, want, a.body)
	}
	return a
}

func (a *answer) hasHeader(name, want string) *answer {
	a.t.Helper()
	if got := strings.Join(a.header.Values(name), ", "); got != want {
		a.t.Fatalf("%s: %s is %q, want %q", a.request, name, got, want)
	}
	return a
}

// shows checks the state of a waiting page.
func (a *answer) shows(state string) *answer {
	a.t.Helper()
	if !strings.Contains(html.UnescapeString(a.body), `"state":"`+state+`"`) {
		a.t.Fatalf("%s: the page is not %s: %.1500s", a.request, state, a.body)
	}
	return a
}

func (a *answer) seen() (s seen) {
	a.t.Helper()
	if err := json.Unmarshal([]byte(a.expect(200).body), &s); err != nil || s.Method == "" {
		a.t.Fatalf("%s: not the origin's answer: %.300s", a.request, a.body)
	}
	return s
}
