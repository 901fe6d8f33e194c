package e2e

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"

	"github.com/stanchion/stanchion/internal/testenv/browser"
)

func TestEarlyVisitorBringsAnInviteDoesTheWorkAndSeesTheCountdown(t *testing.T) {
	t.Parallel()
	tab := watchTab(browser.Start(t), t)
	v := startVenue(t)
	members := filepath.Join(t.TempDir(), "members.csv")
	if err := os.WriteFile(members, []byte("email\nmember@example.com\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	list, err := command(t, nil, "invite", members, "--sale", "presale").Output()
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(list))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	v.scheduleSale(20*time.Minute, `"invite_only": true, "work_bits": 12`)

	// The countdown must follow the gateway's clock, not a phone's that is an hour fast.
	browserCommand(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: `{ const now = Date.now; Date.now = () => now() + 3600e3; }`,
	})
	tab.open(v.site + "/sale")
	tab.see("h1", "This sale is by invitation")
	tab.fill("#invite", "not-an-invite")
	tab.click(".invite button")
	tab.see("h1", "That invitation does not work")
	tab.fill("#invite", " "+rows[1][1]+" ")
	tab.click(".invite button")
	tab.see("h1", "The sale has not started")
	tab.is("!crypto.subtle")
	tab.see("[data-text=countdown]", "00:1")
	tab.is(`(window.shown ??= document.querySelector("[role=timer]").innerText) > document.querySelector("[role=timer]").innerText`)
	v.expect("waiting", 1)
}

func TestEntrantDownloadsAReceiptThatVerifies(t *testing.T) {
	t.Parallel()
	tab := watchTab(browser.Start(t), t)
	v := startVenue(t)
	tab.open(v.site + "/_stanchion/live") // The browser is slowest on its first page, and entries are open only briefly.
	v.scheduleSale(50*time.Second, `"draw": true`)
	tab.open(v.site + "/sale")
	tab.see("h1", "The sale has not started")
	tab.see("#undrawn", "You are in the draw")
	tab.see("#receipt", "Download your draw receipt")
	receipt, _ := tab.download("#receipt", "receipt.json")
	if output, code := runToEnd(t, nil, "verify", receipt); code != 0 {
		t.Errorf("stanchion verify: %s", output)
	}
}

// scheduleSale opens the entries of a sale now. rules are further members of its plan.
func (v *venue) scheduleSale(opensIn time.Duration, rules string) {
	v.t.Helper()
	opens := time.Now().Add(opensIn)
	v.operate("POST", "/sales", fmt.Sprintf(`{"id": "presale", "opens_at": %q, "ends_at": %q, %s}`,
		opens.Format(time.RFC3339), opens.Add(time.Hour).Format(time.RFC3339), rules))
	v.expect("sale", "presale")
}
