package gateway_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway"
	"github.com/stanchion/stanchion/internal/testenv"
)

// raw sends a request as it is written, which net/http would tidy.
func (s *site) raw(head string) (*http.Response, *bufio.Reader, net.Conn) {
	s.t.Helper()
	socket, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = socket.Close() })
	_ = socket.SetDeadline(time.Now().Add(testenv.Patience))
	_, _ = io.WriteString(socket, strings.ReplaceAll(head+"\nHost: shop.example\n\n", "\n", "\r\n"))
	reader := bufio.NewReader(socket)
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	return response, reader, socket
}

func (s *site) rawStatus(head string) int {
	s.t.Helper()
	response, _, _ := s.raw(head)
	defer response.Body.Close()
	return response.StatusCode
}

func TestOnlyPlainPathsBypassTheLine(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gateway.Config) {
		c.Rooms = []gateway.Room{{Name: "main", Paths: []string{"/checkout", "=/"}}}
		c.Bypass = []string{"/static/", "*.css"}
	})
	holder := s.fill()
	for target, want := range map[string]int{
		"/static/app.js": 200, "/checkout/a.css": 200, "/about": 200,
		"/checkout": 429, "/static/../checkout": 429, "//checkout": 429, "/%63heckout": 429, "/Checkout": 429,
		"/checkout?a.css":              429,
		"http://shop.example/checkout": 429, "http://shop.example?/static/": 429, "/_stanchion/../checkout": 404,
	} {
		if got := s.rawStatus("GET " + target + " HTTP/1.1"); got != want {
			t.Errorf("%s: got %d, want %d", target, got, want)
		}
	}
	passOf := func(v *visitor) string { return v.get("/about").seen().Header.Get("Stanchion-Pass") }
	if passOf(s.app()) != "" || passOf(holder) == "" {
		t.Error("a bypassed request should carry a pass exactly when it has a session")
	}
}

func TestARequestDisguisedAsAnExemptOneWaits(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gateway.Config) { c.Bypass = []string{"GET /basket"} })
	s.fill()
	app := s.app()
	preflight := func(body string, more ...string) *answer {
		headers := append(more, "Origin: https://partner.example", "Access-Control-Request-Method: POST")
		return app.send("OPTIONS", "/checkout", body, headers...)
	}
	preflight("").seen()
	preflight("seat=12A").expect(429)
	for _, header := range []string{
		"Cookie: cart=1", "Authorization: Basic YTpi", "X-HTTP-Method-Override: POST", "X-Original-URL: /pay",
	} {
		preflight("", header).expect(429)
	}
	app.get("/basket").seen()
	for _, header := range []string{
		"X-HTTP-Method-Override: POST", "X_HTTP_METHOD_OVERRIDE: POST", "x_rewrite-url: /checkout",
	} {
		app.get("/basket", header).expect(429)
	}
}

func TestBypassedRequestsAreBounded(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gateway.Config) { c.Bypass, c.MaxBypassed = []string{"/custom/", "/static/"}, 1 })
	release := make(chan struct{})
	s.routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "data: 1\n\n")
		_ = http.NewResponseController(w).Flush()
		<-release
	})
	holder := s.fill()
	stream, _, _ := s.raw("GET /custom/events HTTP/1.1")
	defer stream.Body.Close()
	s.app().get("/static/a").expect(503).has("code", "busy")
	holder.get("/static/a").expect(200)
	close(release)
	testenv.Eventually(t, "the stream has given its slot back", func() bool {
		return s.app().get("/static/a").status == 200
	})
}

func TestRoomsAreSeparate(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gateway.Config) {
		c.Rooms = []gateway.Room{
			{Name: "main", Hosts: []string{"a.example"}},
			{Name: "b", Hosts: []string{"b.example"}},
		}
	})
	app := s.app()
	session := "Stanchion-Session: " + app.get("/", "Host: a.example").expect(200).header.Get("Stanchion-Session")
	app.get("/", "Host: b.example").expect(200)
	app.get("/", "Host: A.example:80", session).expect(200)
	app.get("/", "Host: b.example", session).expect(429).has("room", "b")
	app.get("/", "Host: c.example", "X-Forwarded-Host: a.example", session).expect(404).has("code", "no_room")
	app.post("/_stanchion/rooms/c/poll").expect(404)
	app.get(api+"poll").expect(405).hasHeader("Allow", "POST")
}

func TestASinglePageAppOnAnotherHost(t *testing.T) {
	t.Parallel()
	const page, host = "Origin: https://app.example.com", "Host: api.example.com"
	s := newSite(t, func(c *gateway.Config) {
		c.Rooms = []gateway.Room{{Name: "main", Hosts: []string{"app.example.com", "api.example.com"}}}
		c.CookieDomain, c.CORSOrigins = ".example.com", []string{"HTTPS://app.example.com:443/"}
	})
	app := s.app()
	shared := func(a *answer) *answer {
		t.Helper()
		return a.hasHeader("Access-Control-Allow-Origin", "https://app.example.com").
			hasHeader("Access-Control-Allow-Credentials", "true")
	}
	for _, target := range []string{"/orders", api + "poll"} {
		asks := "Access-Control-Request-Headers: stanchion-session"
		shared(app.send("OPTIONS", target, "", host, page, "Access-Control-Request-Method: POST", asks)).
			expect(204).hasHeader("Access-Control-Allow-Headers", "stanchion-session")
	}
	app.send("OPTIONS", "/orders", "", host, "Origin: https://partner.example", "Access-Control-Request-Method: POST").
		seen()
	s.expectCount("admitted_total", 0)

	opened := app.get("/orders", host, page).expect(200).hasHeader("Access-Control-Expose-Headers", "Stanchion-Session")
	shared(app.get("/orders", host, page).expect(429))
	app.get("/orders", host, "Origin: https://evil.example").hasHeader("Access-Control-Allow-Origin", "")
	app.post(api+"join", host, "Origin: https://evil.example", "Sec-Fetch-Site: cross-site").expect(403)

	wait := api + "wait?return=" + url.QueryEscape("https://app.example.com/e?a=1&b=%2F#top")
	ticket := app.get(wait, host, navigate).expect(200).shows("waiting").cookies[0]
	if ticket.Domain != "example.com" || !ticket.HttpOnly {
		t.Errorf("the cookie is %v", ticket)
	}
	shared(app.post(api+"leave", host, page, "Stanchion-Session: "+opened.header.Get("Stanchion-Session"))).expect(204)
	app.get(wait, host, navigate, "Cookie: "+ticket.Name+"="+ticket.Value).
		expect(303).hasHeader("Location", "https://app.example.com/e?a=1&b=%2F#top")
}

func TestNoRedirectLeavesTheRoomsHosts(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gateway.Config) { c.CORSOrigins = []string{"https://app.example"} })
	holder := s.fill()
	holder.get(api+"wait?return=https://app.example/e", navigate).
		expect(303).hasHeader("Location", "https://app.example/e")
	for _, bad := range []string{
		"https://app.example.evil.example/", "https://app.example@evil.example/",
		"https://evil.example/", "//evil.example", `/\evil.example`, "/\t/evil.example", "javascript:alert(1)",
		"https:evil.example",
		"http://127.0.0.1@evil.example/", `http://evil.example\@127.0.0.1/`, "http://127.0.0.1.evil.example/",
		"/a\r\nSet-Cookie: a=b", " //evil.example",
	} {
		holder.get(api+"wait?return="+url.QueryEscape(bad)).expect(400).has("code", "bad_return")
		holder.get(api+"wait?return="+url.QueryEscape(bad), navigate).expect(400).isPage("link does not work")
	}
	holder.get(api+"wait?return="+url.QueryEscape("/e?a=1&b=%2F"), navigate).
		expect(303).hasHeader("Location", "/e?a=1&b=%2F")
	page := s.browser().get("//evil.example/", navigate).expect(429)
	if strings.Contains(page.body, `"//evil.example`) {
		t.Error("the page links to another host")
	}
}

func TestAnAnswerWithOurCookieIsPrivate(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	first := s.browser()
	opened := first.get("/").hasHeader("Cache-Control", "private, no-store").hasHeader("CDN-Cache-Control", "")
	if first.cookie("cart") != "1" || first.cookie("stanchion_session_main") != opened.header.Get("Stanchion-Session") {
		t.Errorf("the cookies are %v", opened.cookies)
	}
	first.get("/").hasHeader("Cache-Control", "public, max-age=60").hasHeader("Set-Cookie", "cart=1").
		hasHeader("Stanchion-Session", "")
}

func TestForwardingHeadersCountOnlyFromTrustedProxies(t *testing.T) {
	t.Parallel()
	for proxy, want := range map[string]int{"127.0.0.0/8": 200, "10.0.0.1": 429} {
		s := newSite(t, func(c *gateway.Config) {
			c.TrustedProxies, c.Bypass, c.JoinLimit = []string{proxy}, []string{"POST /callback 203.0.113.0/24"}, 2
		})
		s.fill()
		app, trusted := s.app(), want == 200
		app.post("/callback", "X-Forwarded-For: 203.0.113.9").expect(want)
		app.post("/callback", "X-Forwarded-For: 203.0.113.9", "X-Forwarded-For: 192.0.2.1").expect(429)

		joined := app.post(api+"join", "X-Forwarded-For: 2001:db8::1", "X-Forwarded-Proto: https").expect(200)
		if joined.cookies[0].Secure != trusted {
			t.Errorf("with the proxy %s the cookie is %v", proxy, joined.cookies[0])
		}
		app.post(api+"join", "X-Forwarded-For: 2001:db8::2").expect(want)
		app.post(api+"join", "X-Forwarded-For: 2001:db8::3").expect(429).has("code", "join_limit")
		app.get("/", navigate, "X-Forwarded-For: 2001:db8::4").expect(429).shows("join_limit")
		app.post(api+"join", "X-Forwarded-For: 192.0.2.7").expect(want)
	}
}

func TestLargeHeadersPassAndLargeBodiesAreRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gateway.Config) { c.MaxBodyBytes = 100 << 10 })
	holder, jar := s.fill(), "jar="+strings.Repeat("x", 31<<10)
	got := holder.get("/", "Cookie: "+jar).seen().Header.Get("Cookie")
	if !strings.HasPrefix(got, jar) || strings.Contains(got, "stanchion") {
		t.Errorf("the origin saw %d bytes of cookies", len(got))
	}
	holder.post(api+"poll", "Cookie: "+jar).has("state", "admitted")
	if body := strings.Repeat("b", 100<<10); holder.send("PUT", "/", body).seen().Body != body {
		t.Error("the upload was changed")
	}
	holder.send("PUT", "/", strings.Repeat("b", 101<<10)).expect(413).has("code", "body_too_large")
}

func TestAWebSocketClosesWithItsSession(t *testing.T) {
	t.Parallel()
	expectWebSocketToCloseWithItsSession(t, func(*site) {})
}

func TestAWebSocketClosesWithItsSessionAfterItsRoomWentAndCameBack(t *testing.T) {
	t.Parallel()
	expectWebSocketToCloseWithItsSession(t, func(s *site) {
		without := s.config
		without.Rooms = []gateway.Room{{Name: "other"}}
		for _, config := range []gateway.Config{without, s.config} {
			if err := s.gateway.Reload(config); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func expectWebSocketToCloseWithItsSession(t *testing.T, meanwhile func(*site)) {
	s := newSite(t, nil)
	s.routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		socket, stream, _ := http.NewResponseController(w).Hijack()
		defer socket.Close()
		const answer = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
		_, _ = io.WriteString(socket, answer)
		_, _ = io.Copy(socket, stream)
	})
	holder := s.fill()
	session := holder.cookie("stanchion_session_main")
	const head = "GET /custom/ws HTTP/1.1\nConnection: Upgrade\nUpgrade: websocket\nStanchion-Session: "
	response, reader, socket := s.raw(head + session)
	defer response.Body.Close()
	meanwhile(s)
	_, _ = io.WriteString(socket, "ping\n")
	if line, err := reader.ReadString('\n'); line != "ping\n" {
		t.Fatalf("%s, then %q, %v", response.Status, line, err)
	}
	holder.post(api + "leave").expect(204)
	if rest, err := io.ReadAll(reader); err != nil || len(rest) > 0 {
		t.Errorf("after the session: %q, %v", rest, err)
	}
}
