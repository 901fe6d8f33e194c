package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/stanchion/stanchion/internal/testenv"
	"github.com/stanchion/stanchion/internal/testenv/browser"
	"github.com/stanchion/stanchion/web"
)

// scriptedRoom serves a room's real pages, with whatever answer a test has set for its polls and joins.
type scriptedRoom struct {
	site         string
	answer       atomic.Value
	joins, polls atomic.Int32
}

// startScriptedRoom serves the waiting page at /sale and /presale, and at /shop a site's page with the timer.
func startScriptedRoom(t *testing.T, answer string) *scriptedRoom {
	pages, err := web.New(web.Config{})
	if err != nil {
		t.Fatal(err)
	}
	room := &scriptedRoom{}
	room.answer.Store(answer)
	send := func(w http.ResponseWriter, response web.Response) {
		for name, value := range response.Header {
			w.Header().Set(name, value)
		}
		_, _ = w.Write(response.Body)
	}
	const routes = "/_stanchion/rooms/main/"
	mux := http.NewServeMux()
	mux.HandleFunc("/sale", func(w http.ResponseWriter, _ *http.Request) {
		page, _ := pages.Render(web.View{Room: "main", State: web.Waiting, Mode: "open", Ahead: 900})
		send(w, page)
	})
	mux.HandleFunc("/presale", func(w http.ResponseWriter, _ *http.Request) {
		page, _ := pages.Render(web.View{Room: "main", State: web.InviteRequired, InPlace: true})
		send(w, page)
	})
	mux.HandleFunc("/shop", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'")
		fmt.Fprint(w, `<!doctype html><html lang="en"><title>Shop</title><main><h1>Shop</h1></main>
			<script type="module" src="`+routes+`assets/current/site/timer.js"></script>`)
	})
	mux.HandleFunc(routes+"assets/{path...}", func(w http.ResponseWriter, r *http.Request) {
		file, _ := pages.Asset(r.PathValue("path"), "")
		send(w, file)
	})
	for route, count := range map[string]*atomic.Int32{"join": &room.joins, "poll": &room.polls, "status": {}} {
		mux.HandleFunc(routes+route, func(w http.ResponseWriter, _ *http.Request) {
			count.Add(1)
			answer := room.answer.Load().(string)
			w.Header().Set("Date", "Tue, 01 Jan 2030 12:00:00 GMT")
			w.Header().Set("Retry-After", "1")
			if strings.Contains(answer, `"code"`) {
				w.WriteHeader(http.StatusGone)
			}
			fmt.Fprint(w, answer)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	room.site = server.URL
	return room
}

func testPageFollowsASaleThatGoesWrong(t *testing.T, tab pageTab) {
	waiting := func(members string) string { return `{"state": "waiting", "poll_after_ms": 200, ` + members + `}` }
	gone := func(cause string) string {
		return `{"code": "ticket_gone", "reason": "expired", "cause": "` + cause + `"}`
	}
	room := startScriptedRoom(t, waiting(`"mode": "open", "ahead": 9, "site_down": true, "stalled": true`))
	tab.open(room.site + "/sale?a=%2f+b&stanchion_invite=secret&c#row-7")
	tab.see("h1", "The site is down")
	tab.is(`location.search + location.hash === "?a=%2f+b&c#row-7" && document.querySelector("progress").value === 95`)

	room.answer.Store(waiting(`"mode": "open", "ahead": 40, "moved": true`))
	tab.see("h1", "You are in line again")
	tab.is(`document.title === "40 ahead" && document.querySelector("progress").value === 3`)
	room.answer.Store(waiting(`"mode": "sold_out", "ahead": 20, "moved": true`))
	tab.see("h1", "Sold out for now")
	tab.is(`document.querySelector("progress").value === 49 && document.querySelector("summary").checkVisibility()`)

	for cause, title := range map[string]string{
		"sale_ended": "The sale has ended", "sale_cancelled": "The sale was cancelled",
		"cleared": "The line was cleared", "some_new_cause": "Your place has expired",
	} {
		room.answer.Store(gone(cause))
		tab.see("h1", title)
		room.answer.Store(waiting(`"mode": "open", "ahead": 1`))
		tab.click("#rejoin")
		tab.see("h1", "You are in line")
	}
	if joins := room.joins.Load(); joins != 4 {
		t.Errorf("four presses made %d joins", joins)
	}

	room.answer.Store(gone("sale_started"))
	tab.see("h1", "A sale has opened its line")
	room.answer.Store(`{"code": "invite_required"}`)
	tab.see("h1", "This sale is by invitation")
	if room.joins.Load() == 4 {
		t.Error("the page did not join the sale by itself")
	}

	// Only a join shows the gateway an invite that it has kept in a cookie.
	room.answer.Store(waiting(`"mode": "open", "ahead": 1`))
	tab.open(room.site + "/presale")
	tab.see("h1", "You are in line")
}

func testTimerKeepsOnlyAnActiveVisitorsSession(t *testing.T, tab pageTab) {
	// The room's clock stands at 12:00:00, which is years from the browser's.
	admitted := func(idleEnd, end string) string {
		return fmt.Sprintf(`{"state": "admitted", "idle_expires_at": "2030-01-01T%sZ", "expires_at": "2030-01-01T%sZ"}`,
			idleEnd, end)
	}
	room := startScriptedRoom(t, admitted("12:05:00", "12:20:00"))
	const shown = `[...document.querySelector("stanchion-timer").shadowRoot.querySelectorAll("aside > *")]
		.filter(part => part.checkVisibility()).map(part => part.innerText).join("|")`
	// Coming back to a tab makes it ask again.
	change := func(answer, want string) {
		t.Helper()
		room.answer.Store(answer)
		browser.Run(tab.ctx, t, chromedp.Evaluate[bool](`dispatchEvent(new Event("visibilitychange"))`))
		tab.await(shown, want)
	}
	tab.open(room.site + "/shop")
	tab.await(shown, "|Time left: 19:")
	tab.is(`dispatchEvent(new Event("keydown"))`)
	change(admitted("12:00:50", "12:20:00"), "Are you still there? Your visit is about to end.|Time left: 0:")
	browser.CheckAccessibility(tab.ctx, t)
	if polls := room.polls.Load(); polls != 0 {
		t.Errorf("a tab that nobody touched used its session %d times", polls)
	}

	room.answer.Store(admitted("12:05:00", "12:20:00"))
	tab.do(chromedp.KeyEvent("a"))
	testenv.Eventually(t, "a key to use the session", func() bool { return room.polls.Load() == 1 })
	tab.await(shown, "|Time left: 19:")
	typingBegan := time.Now()
	tab.do(chromedp.KeyEvent("still typing"))
	change(admitted("12:05:00", "12:10:00"), "|Time left: 9:")
	if polls := room.polls.Load(); float64(polls) > 1.9+time.Since(typingBegan).Seconds()/30 {
		t.Errorf("typing made %d polls", polls)
	}

	const press = `!document.querySelector("stanchion-timer").shadowRoot.querySelector("button").click()`
	down := strings.Replace(admitted("12:05:00", "12:10:00"), "{", `{"site_down": true, `, 1)
	change(down, "The site is down. Your time is kept until it is back.|Close")
	tab.shows("timer-site-down", "h1", "Shop")
	tab.is(press)
	tab.is(shown + ` === ""`)

	change(admitted("12:00:40", "12:00:40"), "Your time is nearly up")
	tab.is(press)
	tab.is(`/^\|Time left: 0:\d+$/.test(` + shown + `)`)
	change(`{"code": "ticket_gone", "reason": "expired"}`, "Your visit has ended")
	if joins := room.joins.Load(); joins != 0 {
		t.Errorf("the timer joined %d times", joins)
	}
}
