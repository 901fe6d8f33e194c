package e2e

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func seatChangeThenWaitlist(t *testing.T, site bookingSite) {
	const date = "2026-03-05"
	s := newShopper(site.chromium, t, site.URL, "zh-Hans", darkPhone)
	s.visit("/")
	s.searches("Beijing", "Shanghai", date)
	s.tap(".offer")
	s.names(0, "Li Wei", "E12345678")

	rivals := []guestOrder{
		site.holdFor(t, "R1000001", date, "VNP", "NKH", "A"),
		site.holdFor(t, "R1000002", date, "NKH", "AOH", "B"),
	}
	s.tap("#place")
	s.reads(".outcome", "problem.seat_change_needed")
	s.look("seat-change-offer")
	s.tap("#accept")
	s.has("held")
	s.counts(".ticket .place", 2)
	s.sees(".ticket", "→")

	s.visit("/plan")
	s.reads(".offer", "offer.sold_out")
	s.look("sold-out")
	s.tap(".offer")
	s.names(0, "Zhao Min", "E87654321")
	s.tap("[name=allow_seat_change]")
	s.tap("#place")
	s.has("waitlisted")
	s.reads("main", "order.about.waitlisted_silent")
	s.look("waitlisted")
	for _, rival := range rivals {
		token := map[string]string{"Order-Token": rival.Token}
		askJSON(t, "POST", site.URL+"/api/orders/"+rival.Order+"/cancel", token, nil, nil)
	}
	s.has("held")
	s.tap("#cancel")
	s.reads("dialog", "order.cancel")
	s.tap("dialog .danger")
	s.has("cancelled")
	s.look("cancelled")
}

func transferThenRefund(t *testing.T, site bookingSite) {
	s := newShopper(site.chromium, t, site.URL, "en", lightDesktop)
	s.visit("/")
	s.tap(".search [type=submit]")
	s.reads(".error", "form.required")
	// The suggestions for the last letter arrive after the visitor has moved to a station.
	s.until(`(real => window.fetch = async (url, request) => {
		if (String(url).endsWith("q=beiji")) await new Promise(resolve => window.answerLate = resolve);
		return real(url, request);
	})(window.fetch)`)
	s.presses("beij")
	s.counts("[role=option]", 1)
	s.presses("i" + kb.ArrowDown)
	early := s.until(`document.querySelector("[role=option][aria-selected=true]").id`)
	s.until(`answerLate() ?? true`)
	s.until(`document.querySelector("[role=option][aria-selected=true]").id !== %q`, early)
	s.look("suggestions")
	s.presses(kb.Enter)
	s.sees("[name=from]", map[string]string{"en": "Beijing South", "zh-Hans": "北京南"}[s.language])
	s.types("to", "Atlan")
	s.tap("#swap")
	s.sees("[name=from]", "Atlan")
	s.tap("#swap")
	s.sees("[name=to]", "Atlan")
	s.types("to", "Atlantis")
	s.presses(kb.Enter)
	s.reads(".error", "problem.unknown_station")
	s.picks("date", "2026-03-06")
	s.types("to", "shanghai")
	s.presses(kb.Enter)
	s.tap(".track button")
	s.sees(".stops", "")
	s.look("stops")
	s.presses(kb.Escape)
	s.counts("dialog", 0)

	s.tap("#transfers")
	s.sees(".connection", "")
	s.look("transfers")
	s.tap(".offer[data-class=second]")
	s.picks("passengers[0].document_type", "resident_id")
	s.names(0, "Li Wei", "110105194912310021")
	s.tap("#place")
	s.reads(".error", "invalid.document")
	s.until(`document.activeElement.name === "passengers[0].document"`)
	s.look("mistyped")
	s.types("passengers[0].document", "11010519491231002x")
	s.tap("[name='passengers[0].seat_letter'][value=B]")
	s.tap("#place")
	s.tap("#checkout")
	s.tap("[value=decline]")
	s.sees("[role=alert]", "")
	s.look("sandbox-declined")
	s.tap("#pay")
	s.has("paid")
	s.counts(".ticket .place", 2)
	s.sees(".ticket .place", "1B")

	s.tap("#refund")
	s.tap("dialog [type=checkbox]")
	s.reads("dialog", "refund.fee")
	quoted := s.counts("dialog .total", 1)[0]
	s.look("refund")
	s.tap("dialog .danger")
	s.has("part_refunded")
	s.sees("[data-refund=sent]", quoted)
	s.counts(".car", 1)
	s.look("part-refunded")

	s.tap("#link")
	link := s.until(`document.querySelector("dialog input").value.replace(location.origin, "")`)
	elsewhere := newShopper(site.chromium, t, site.URL, "en", darkPhone)
	elsewhere.visit(s.until("location.pathname"))
	elsewhere.reads("main", "problem.not_yours")
	elsewhere.look("not-yours")
	elsewhere.visit("/no-such-page")
	elsewhere.reads("h1", "missing.title")
	elsewhere.visit(link)
	elsewhere.has("part_refunded")
	elsewhere.visit("/orders/")
	elsewhere.counts(".order-link", 1)
	elsewhere.tap(".masthead button")
	elsewhere.until(`document.documentElement.lang !== %q && document.querySelector(".order-link")`, elsewhere.language)
}
