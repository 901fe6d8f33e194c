package e2e

import (
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/stanchion/stanchion/internal/testenv"
	"github.com/stanchion/stanchion/internal/testenv/browser"
)

func ticketIsScannedOffABrandedPage(t *testing.T, shared bookingSite) {
	site := startBookingSite(t, shared.chromium,
		"--shop-name", "山谷铁路 <R&D>", "--shop-colour", "#b0003a", "--terms-url", "https://rail.test/terms")
	held := site.holdFor(t, "E12345678", "2026-03-03", "VNP", "AOH", "A")
	s := newShopper(site.chromium, t, site.URL, "zh-Hans", darkPhone)
	s.visit("/orders/" + held.Order + "#" + held.Token)
	s.pays()
	s.sees(".brand", "山谷铁路 <R&D>")
	s.reads(`.legal [href="https://rail.test/terms"]`, "legal.terms")
	s.look("tickets-branded")

	var paid struct{ Tickets []struct{ Barcode string } }
	askJSON(t, "GET", site.URL+"/api/orders/"+held.Order, map[string]string{"Order-Token": held.Token}, nil, &paid)
	scanned := testenv.Scan(t, browser.Run(s.ctx, t, chromedp.FullScreenshot(100)))
	if !slices.Equal(scanned, []string{paid.Tickets[0].Barcode}) {
		t.Errorf("the page shows %q, and the ticket has %q", scanned, paid.Tickets[0].Barcode)
	}

	s.until(`(URL.createObjectURL = file => (window.saved = file.type, "#"), ` +
		`HTMLAnchorElement.prototype.click = () => {})`)
	s.tap("#pdf")
	s.until(`window.saved === "application/pdf"`)
}
