package gateway_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway"
	"github.com/stanchion/stanchion/internal/testenv"
)

func TestABrowserWaitsAndReturnsToItsURL(t *testing.T) {
	t.Parallel()
	const target = "/e?a=1&b=%2F"
	s := newSite(t, nil)
	holder, second := s.fill(), s.browser()
	second.get(target, navigate).expect(429).shows("waiting").
		hasHeader("Cache-Control", "no-store").hasHeader("Retry-After", "5")
	second.post(api+"poll").expect(200).has("state", "waiting").has("ahead", 0).has("mode", "open")
	holder.post(api + "leave").expect(204)
	second.get(api+"status").has("state", "called")
	second.post(api+"poll").has("state", "admitted")
	if got := second.get(target, navigate).seen(); got.Target != target || got.Header.Get("Stanchion-Pass") == "" {
		t.Errorf("the origin saw %+v", got)
	}
	holder.get("/api").expect(429).has("code", "waiting_room").has("reason", "left").
		has("join_url", api+"join").has("wait_url", api+"wait")
}

func TestAnAppWorksWithHeadersAlone(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	app := s.app()
	first := app.post(api+"join").expect(200).has("state", "admitted")
	ticket := "Stanchion-Ticket: " + app.send("POST", api+"join", "{}").has("state", "waiting").field("ticket")
	app.post(api+"join", ticket).has("ticket", strings.TrimPrefix(ticket, "Stanchion-Ticket: "))
	s.expectCount("joined_total", 2)
	app.post(api+"leave", "Stanchion-Ticket: "+first.field("ticket")).expect(204)
	app.post(api+"poll", "Stanchion-Ticket: "+first.field("ticket")).expect(410).
		has("code", "ticket_gone").has("reason", "left")
	admitted := app.post(api+"poll", ticket).has("state", "admitted")
	app.post(api+"poll", ticket).has("session_id", admitted.field("session_id"))
	got := app.get("/", "Stanchion-Session: "+admitted.field("session"), "stanchion-pass: mine", ticket).seen().Header
	passes := got.Values("Stanchion-Pass")
	if len(passes) != 1 || passes[0] == "mine" || got.Get("Stanchion-Session")+got.Get("Stanchion-Ticket") != "" {
		t.Errorf("the origin saw %v", got)
	}
}

func TestBadTokensTouchNeitherOriginNorDisk(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gateway.Config) {
		c.Rooms = []gateway.Room{{Name: "main"}, {Name: "other", Paths: []string{"/other"}}}
	})
	app := s.app()
	spent := app.post(api + "join")
	app.post(api+"leave", "Stanchion-Session: "+spent.field("session")).expect(204)
	foreign := app.post("/_stanchion/rooms/other/join")
	s.admin("PATCH", "/v1/rooms/main", `{"mode":"paused"}`)
	journal := func() string {
		text, err := os.ReadFile(filepath.Join(s.config.Data, "main.journal"))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	before := journal()
	for _, kind := range []string{"ticket", "session"} {
		good := spent.field(kind)
		altered := good[:9] + string(good[9]^1) + good[10:]
		for _, bad := range []string{"x", good[:len(good)-1], good + "A", altered, foreign.field(kind)} {
			app.post(api+"poll", "Stanchion-"+kind+": "+bad).expect(401).has("code", "bad_ticket")
			app.post(api+"leave", "Cookie: stanchion_"+kind+"_main="+bad).expect(401)
			app.get("/", "Stanchion-"+kind+": "+bad).expect(429)
			app.get("/", navigate, "Stanchion-"+kind+": "+bad).expect(429).has("reason", "invalid")
			app.get(api+"wait", navigate, "Stanchion-"+kind+": "+bad).expect(429)
		}
		app.post(api+"poll", "Stanchion-"+kind+": "+good).expect(410)
		app.get("/", "Stanchion-"+kind+": "+good).expect(429)
	}
	app.post(api+"join", "Stanchion-Ticket: x").expect(401)
	if s.hits.Load() != 0 || journal() != before {
		t.Errorf("the origin had %d requests, and the journal changed: %v", s.hits.Load(), journal() != before)
	}
}

func TestAWebViewWhoseSessionHasEndedGetsAPlaceThatItCanPoll(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	spent := "Stanchion-Session: " + s.app().post(api+"join").field("session")
	s.app().post(api+"leave", spent).expect(204)
	s.admin("PATCH", "/v1/rooms/main", `{"mode":"paused"}`)
	view := s.browser()
	view.get("/", navigate, spent).expect(429).shows("waiting")
	view.post(api+"poll").has("state", "waiting")
}

func TestAChangeOfAddressKeepsPlaceAndSession(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gateway.Config) { c.TrustedProxies, c.JoinLimit = []string{"127.0.0.1"}, 1 })
	holder, waiter := s.fill(), s.browser()
	waiter.post(api+"join", "X-Forwarded-For: 192.0.2.1").has("state", "waiting")
	waiter.post(api+"poll", "X-Forwarded-For: 2001:db8::1").has("state", "waiting")
	holder.get("/", "X-Forwarded-For: 192.0.2.1").expect(200)
	s.expectCount("joined_total", 1)
}

func TestModes(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gateway.Config) { c.Capacity = 2 })
	holder, waiter := s.fill(), s.browser()
	s.admin("PATCH", "/v1/rooms/main", `{"mode":"paused","windows":5}`)
	waiter.post(api+"join").has("state", "waiting").has("mode", "paused").has("wait_seconds", nil)
	s.app().post(api + "join").expect(200)
	s.app().post(api+"join").expect(503).has("code", "queue_full")
	s.admin("PATCH", "/v1/rooms/main", `{"mode":"closed"}`)
	s.app().post(api+"join").expect(503).has("code", "closed")
	s.app().get("/", navigate).expect(429).shows("closed")
	waiter.post(api+"poll").has("state", "waiting")
	holder.get("/").expect(200)
	s.admin("PATCH", "/v1/rooms/main", `{"mode":"bypass","windows":1}`)
	for _, v := range []*visitor{waiter, s.app(), s.app()} {
		if v.get("/", navigate).seen().Header.Get("Stanchion-Pass") == "" {
			t.Error("no pass in bypass mode")
		}
	}
}

func TestFiveTabsEndWithOnePlace(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.fill()
	browser := s.browser()
	address, _ := url.Parse(s.url)
	for range 5 { // Each is sent before any answer has brought a cookie.
		browser.client.Jar.SetCookies(address, s.app().get("/", navigate).expect(429).cookies)
	}
	browser.post(api+"poll").has("state", "waiting")
	s.expectCount("waiting", 1)
	browser.post(api+"poll").has("ahead", 0).hasHeader("Set-Cookie", "")
}

func TestReloadsAndAssetsTakeOnePlaceAndOnlyPollsVoidIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.fill()
	browser := s.browser()
	for range 30 {
		s.app().get("/logo.png", "Sec-Fetch-Mode: no-cors", "Accept: text/html").expect(429).has("code", "waiting_room")
		browser.get("/", "Accept: text/html,*/*").expect(429).shows("waiting")
	}
	s.app().get("/", navigate, "Sec-Purpose: prefetch").expect(429).has("code", "waiting_room")
	s.expectCount("joined_total", 1)
	browser.post(api + "poll").expect(200)
	testenv.Eventually(t, "hammering voids the ticket", func() bool { return browser.post(api+"poll").status == 410 })
	browser.get(api+"status").expect(410).has("reason", "void")
}

func TestBlockedCookiesGetAnExplanation(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.fill()
	blocked := s.app()
	blocked.get("/", navigate).expect(429)
	blocked.post(api+"poll").expect(401).has("code", "bad_ticket")
	page := blocked.get(api+"wait?return=%2F&from=0", navigate).expect(200).shows("cookies_blocked")
	if strings.Contains(page.body, "http-equiv=\"refresh\"") {
		t.Error("the explanation reloads itself")
	}
	s.expectCount("joined_total", 1)
}

func TestALateFormGetsOneGraceAndThenAMessage(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(c *gateway.Config) { c.SessionMax = time.Second })
	late := s.browser()
	late.post(api+"join").has("state", "admitted")
	s.admin("PATCH", "/v1/rooms/main", `{"mode":"paused"}`)
	testenv.Eventually(t, "the session times out", func() bool { return late.get("/").status == 429 })
	form := []string{navigate, "Content-Type: application/x-www-form-urlencoded", "Referer: " + s.url + "/basket"}
	s.routes.HandleFunc("POST /custom/pay", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("seat") == "12A" && r.Header.Get("Stanchion-Pass") != "" {
			http.Redirect(w, r, "/thanks", http.StatusSeeOther)
		}
	})
	late.send("POST", "/custom/pay", "seat=12A", form...).expect(303)
	late.send("POST", "/custom/pay", "seat=12A", form...).expect(429).shows("already_sent")
	late.get("/thanks", navigate).seen()
	page := late.send("POST", "/pay/again", "seat=12B", form...).expect(429).shows("late_form")
	if !strings.Contains(page.body, "/basket") || strings.Contains(page.body, "/pay") {
		t.Error("the page should lead back to the form, and never to its action")
	}
	s.expectCount("waiting", 0)
	late.get("/more", navigate).expect(429).shows("waiting")
}

func TestTheOriginCanFinishASession(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Stanchion-Command", "finish")
	})
	holder, next := s.fill(), s.browser()
	next.post(api+"join").has("state", "waiting")
	holder.get("/custom/done").expect(200).hasHeader("Stanchion-Command", "")
	next.post(api+"poll").has("state", "admitted")
	holder.get("/").expect(429).has("reason", "finished")
}

func TestStatusIsNotUse(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	holder := s.fill()
	idle := holder.get(api+"status").has("state", "admitted").field("idle_expires_at")
	time.Sleep(5 * time.Millisecond) // Times are in milliseconds.
	holder.get(api+"status").has("idle_expires_at", idle)
	if holder.post(api+"poll").field("idle_expires_at") == idle {
		t.Error("a poll did not count as use")
	}
}

func TestADeadOriginCostsNobodyTheirTurn(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	holder := s.fill()
	s.origin.Close()
	holder.get("/").expect(502).has("code", "origin_down")
	holder.post(api+"poll").has("state", "admitted")
}

func TestSecretsRotateWithoutVoidingTickets(t *testing.T) {
	const old, fresh = "the-old-secret-0123456789abcdefghijkl", "the-new-secret-0123456789abcdefghijkl"
	t.Setenv("STANCHION_SECRET", old)
	s := newSite(t, nil)
	holder, waiter := s.fill(), s.browser()
	waiter.post(api + "join")
	restartWith := func(previous string) {
		s.stop()
		t.Setenv("STANCHION_SECRET", fresh)
		t.Setenv("STANCHION_SECRET_PREVIOUS", previous)
		s.start()
	}
	restartWith(old)
	holder.get("/").expect(200)
	waiter.post(api+"poll").has("state", "waiting")
	if keys := s.app().get("/_stanchion/keys").body; strings.Count(keys, `"kid"`) != 2 {
		t.Errorf("the keys are %s", keys)
	}
	restartWith("")
	waiter.post(api + "poll").expect(401)
}
