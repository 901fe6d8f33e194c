package e2e

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/stanchion/stanchion/internal/testenv/browser"
)

func TestOrderFilledInWhileInLineIsPlacedWithOneTap(t *testing.T) {
	tab := browser.Start(t)
	demo := start(t, "demo", "--windows", "1", "--now", pagesNow)
	holder := arrive(t, demo).takesWindow()

	s := newShopper(tab, t, demo.URL, "zh-Hans", darkPhone)
	s.visit("/")
	s.sees("a[href='/plan']", "")
	s.visit("/plan")
	s.reads(".banner", "line.waiting")
	s.searches("北京", "上海", pagesDate)
	s.sees(".train", "")
	s.look("line-search")
	s.tap(".offer[data-class=second]")
	s.names(0, "李伟", "Ｅ１２３４５６７８")
	s.tap("#place")
	s.reads(".outcome", "checkout.in_line")
	s.look("line-filled-in")

	holder.leaves()
	s.reads(".banner", "line.admitted")
	s.tap("#place")
	s.has("held")
	s.sees(".ticket", "E1*****78")
}

func TestSlowTypistIsWarnedAndNeverLosesTheForm(t *testing.T) {
	tab := browser.Start(t)
	demo := start(t, "demo", "--windows", "1", "--now", pagesNow)
	s := newShopper(tab, t, demo.URL, "en", lightDesktop)
	s.visit("/")
	s.searches("Beijing", "Shanghai", pagesDate)
	s.tap(".offer[data-class=first]")
	s.names(0, "Li Wei", "E123")
	s.reads(".banner", "line.admitted")

	allowIdle := func(seconds int) {
		operator := map[string]string{"Authorization": "Bearer " + adminToken}
		askJSON(t, "PATCH", demo.AdminURL+"/v1/rooms/main", operator, map[string]int{"session_idle_seconds": seconds}, nil)
	}
	idleEnd := func() time.Time {
		const status = `fetch("/_stanchion/rooms/main/status").then(r => r.json()).then(s => Date.parse(s.idle_expires_at))`
		return time.UnixMilli(browser.Run(tab, t, chromedp.Evaluate[int64](status, chromedp.EvalAwaitPromise)))
	}
	allowIdle(59)
	s.reads(".banner", "line.idle")
	s.look("line-idle")
	before := idleEnd()
	s.until(`Date.now() > %d`, before.Add(-55*time.Second).UnixMilli())
	s.tap(".banner button")
	s.until(`/0:5[6-9]/.test(document.querySelector(".banner").innerText)`)
	if after := idleEnd(); !after.After(before) {
		t.Errorf("answering the warning left the session's end at %v", after)
	}

	allowIdle(1)
	s.reads(".banner", "line.form_kept")
	s.look("line-ended")
	allowIdle(300)
	holder := arrive(t, demo).takesWindow()

	browser.Do(tab, t, chromedp.Reload())
	s.sees("input", "Li Wei")
	s.sees("input", "E123")
	s.types("passengers[0].document", "E12345678")
	s.tap("#place")
	s.reads(".banner", "line.waiting")
	holder.leaves()
	s.reads(".banner", "line.admitted")
	s.tap("#place")
	s.has("held")
}
