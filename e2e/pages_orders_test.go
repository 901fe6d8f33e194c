package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/uuid"

	"github.com/stanchion/stanchion/internal/testenv/browser"
)

const (
	pagesNow  = "2026-03-01T04:00:00Z"
	pagesDate = "2026-03-05"
)

// twoSeats is a fleet whose trains sell out at once.
const twoSeats = `currency = "CNY"
[classes.second]
per_km = 46
[[trains]]
cars = [{ class = "second", count = 1, rows = 1, layout = "AB" }]
`

type rivalOrder struct{ Order, Token string }

// rivalHolds takes a seat on the first train of the day from Beijing South, between two of its stations.
func rivalHolds(t *testing.T, site, from, to, letter, document string) (held rivalOrder) {
	t.Helper()
	var whole, part struct {
		Trains []struct{ Ride, Number string }
	}
	askJSON(t, "GET", site+"/api/trains?from=VNP&to=AOH&date="+pagesDate, nil, nil, &whole)
	askJSON(t, "GET", site+"/api/trains?from="+from+"&to="+to+"&date="+pagesDate, nil, nil, &part)
	for _, train := range part.Trains {
		if train.Number == whole.Trains[0].Number {
			passenger := map[string]string{"name": "Wang Fang", "document": document, "class": "second", "seat_letter": letter}
			body := map[string]any{"rides": []string{train.Ride}, "passengers": []any{passenger}}
			askJSON(t, "POST", site+"/api/orders", map[string]string{"Idempotency-Key": uuid.NewString()}, body, &held)
			return held
		}
	}
	t.Fatalf("the first train does not run from %s to %s", from, to)
	return held
}

func TestPagesOfferASeatChangeAndThenTheWaitlist(t *testing.T) {
	tab := browser.Start(t)
	fleet := filepath.Join(t.TempDir(), "fleet.toml")
	if err := os.WriteFile(fleet, []byte(twoSeats), 0o600); err != nil {
		t.Fatal(err)
	}
	site := start(t, "booking", "--no-gateway", "--now", pagesNow, "--fleet", fleet).URL
	s := newShopper(tab, t, site, "zh-Hans", darkPhone)
	s.visit("/")
	s.searches("Beijing", "Shanghai", pagesDate)
	s.tap(".offer")
	s.names(0, "Li Wei", "E12345678")

	rivals := []rivalOrder{rivalHolds(t, site, "VNP", "NKH", "A", "R1000001"), rivalHolds(t, site, "NKH", "AOH", "B", "R1000002")}
	s.tap("#place")
	s.reads(".outcome", "problem.seat_change_needed")
	s.look("seat-change-offer")
	s.tap("#accept")
	s.has("held")
	s.counts(".ticket .place", 2)
	s.sees(".ticket", "→")
	s.look("seat-change-held")

	s.visit("/plan")
	s.reads(".offer", "offer.sold_out")
	s.look("sold-out")
	s.tap(".offer")
	s.names(0, "Zhao Min", "E87654321")
	s.tap("[name=allow_seat_change]")
	s.tap("#place")
	s.has("waitlisted")
	s.look("waitlisted")
	for _, rival := range rivals {
		askJSON(t, "POST", site+"/api/orders/"+rival.Order+"/cancel", map[string]string{"Order-Token": rival.Token}, nil, nil)
	}
	s.has("held")
	s.tap("#cancel")
	s.reads("dialog", "order.cancel")
	s.look("cancel")
	s.tap("dialog .danger")
	s.has("cancelled")
	s.look("cancelled")
}

func TestGuestBuysATransferByKeyboardAndRefundsOneTicket(t *testing.T) {
	tab := browser.Start(t)
	site := start(t, "booking", "--no-gateway", "--now", pagesNow).URL
	s := newShopper(tab, t, site, "en", lightDesktop)
	s.visit("/")
	s.tap(".search [type=submit]")
	s.reads(".error", "form.required")
	s.presses("beij")
	s.counts("[role=option]", 1)
	s.presses(kb.ArrowDown)
	s.look("suggestions")
	s.presses(kb.Enter + kb.Tab + kb.Tab + "Atlantis" + kb.Enter)
	s.reads(".error", "problem.unknown_station")
	s.picks("date", pagesDate)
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
	s.tap("[name='passengers[0].seat_letter'][value=F]")
	s.tap("#place")
	s.pays()
	s.counts(".ticket .place", 2)
	s.sees(".ticket .place", "F")

	s.tap("#refund")
	s.tap("dialog [type=checkbox]")
	s.reads("dialog", "refund.fee")
	quoted := s.counts("dialog .total", 1)[0]
	s.look("refund")
	s.tap("dialog .danger")
	s.has("part_refunded")
	s.sees("main > .spread", quoted)
	s.counts(".car", 1)
	s.look("part-refunded")

	s.tap("#link")
	link := s.until(`document.querySelector("dialog input").value.replace(location.origin, "")`)
	elsewhere := newShopper(browser.NewVisitor(tab, t), t, site, "en", darkPhone)
	elsewhere.visit(s.until("location.pathname"))
	elsewhere.reads("main", "problem.not_yours")
	elsewhere.look("not-yours")
	elsewhere.visit("/no-such-page")
	elsewhere.reads("h1", "missing.title")
	elsewhere.visit(link)
	elsewhere.has("part_refunded")
	elsewhere.visit("/orders/")
	elsewhere.counts(".order-link", 1)
}

func TestCountdownEndsInAnExpiredOrder(t *testing.T) {
	tab := browser.Start(t)
	site := start(t, "booking", "--no-gateway", "--now", pagesNow, "--hold", "2s").URL
	s := newShopper(tab, t, site, "en", darkPhone)
	held := rivalHolds(t, site, "VNP", "AOH", "A", "R1000001")
	s.visit("/orders/" + held.Order + "#" + held.Token)
	s.has("expired")
	s.counts("#checkout", 0)
	s.look("expired")
}
