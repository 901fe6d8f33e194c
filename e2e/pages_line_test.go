package e2e

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
)

func orderIsFilledInWhileInLine(t *testing.T, site bookingSite) {
	route := chosenRoute(t)
	demo := start(t, "demo", "--windows", "1", "--hold", "2s", "--now", pagesNow, "--timetable", route.feed)
	holder := arrive(t, demo).takesWindow()
	s := newShopper(site.chromium, t, demo.URL, "zh-Hans", darkPhone)
	s.visit("/")
	s.sees("a[href='/plan']", "")
	s.look("line")
	s.visit(s.until(`document.querySelector("a[href^='/orders']")?.pathname`))
	s.reads("main", "orders.none")
	s.reads(".banner", "line.waiting")
	s.visit("/plan")
	s.reads(".banner", "line.waiting")
	s.searches(route.fromInChinese, route.toInChinese, "2026-03-05")
	s.sees(".train", "")
	s.tap(".offer[data-class=second]")
	s.picks("passengers[0].document_type", "resident_id")
	s.names(0, "李伟", "Ｅ１２３４５６７８")
	s.presses(kb.Tab)
	s.reads(".error", "invalid.document")
	s.look("line-mistyped")
	s.tap("#place")
	s.until(`document.activeElement.name === "passengers[0].document"`)
	s.picks("passengers[0].document_type", "passport")
	s.tap("#place")
	s.reads(".outcome", "checkout.in_line")
	s.look("line-filled-in")
	holder.leaves()
	s.reads(".banner", "line.admitted")

	// The page's clock skips to the last minute of the idle time. It cannot see the gateway's until the next click.
	before := s.awaitsUse()
	s.until(`((now, get) => {
		Headers.prototype.get = () => null;
		addEventListener("click", () => Headers.prototype.get = get, true);
		return Date.now = () => now() + %d;
	})(Date.now, Headers.prototype.get)`, (time.Until(before) - 50*time.Second).Milliseconds())
	s.reads(".banner", "line.idle")
	s.look("line-idle")
	s.until(`new Date() > %d`, before.Add(time.Second-5*time.Minute).UnixMilli()) // The end is given in whole seconds.
	s.tap(".banner button")
	s.reads(".banner", "line.admitted")
	if after := s.idleEnd(); !after.After(before) {
		t.Errorf("answering the warning left the session's end at %v", after)
	}

	askJSON(t, "DELETE", demo.AdminURL+"/v1/rooms/main/sessions", asStaff, nil, nil)
	s.reads(".banner", "line.form_kept")

	holder = arrive(t, demo).takesWindow()
	s.reloads()
	s.sees("input", "李伟")
	s.tap("#place")
	s.reads(".banner", "line.waiting")
	s.tap(".banner button")
	s.tap("dialog .danger")
	s.until(`document.querySelector(".banner-slot").hidden`)
	s.tap("#place")
	s.reads(".banner", "line.waiting")
	holder.leaves()
	s.reads(".banner", "line.admitted")
	s.tap("#place")
	s.sees(".ticket", "E1*****78")

	s.has("expired")
	s.counts("#checkout", 0)
	s.look("expired")
}
