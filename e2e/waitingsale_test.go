package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"

	"github.com/stanchion/stanchion/internal/invite"
)

func testInvitedVisitorDoesTheWorkEarlyAndGetsAReceipt(t *testing.T, tab pageTab) {
	v := startVenue(t)
	const key = "invite-key-for-tests-0123456789abcdef"
	invited := invite.Invite{Sale: "presale", Kind: invite.ID, Identity: invite.Identity(key, invite.ID, "7")}
	link := v.site + "/?stanchion_invite=" + invited.Sign(key)
	v.scheduleSale(20*time.Minute, `"invite_only": true, "work_bits": 12, "name": "Members"`)
	v.expect("sale", "presale")

	// The countdown must follow the gateway's clock, not a phone's that is an hour fast.
	browserCommand(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: `{ const now = Date.now; Date.now = () => now() + 3600e3; }`,
	})
	tab.open(v.site + "/sale")
	tab.see("h1", "This sale is by invitation")
	tab.fill("#invite", "not-an-invite")
	tab.click(".invite button")
	tab.see("h1", "That invitation does not work")
	tab.fill("#invite", " "+link+" ")
	tab.click(".invite button")
	tab.see("h1", "The sale has not started")
	tab.is(`!crypto.subtle && !location.href.includes("stanchion_invite=")`)
	tab.see("[data-text=countdown]", "00:1")
	tab.is(`(window.shown ??= document.querySelector("[role=timer]").innerText) >
		document.querySelector("[role=timer]").innerText`)
	v.expect("waiting", 1)
	tab.see("#sale", "Members")
	tab.see("#undrawn", "You are in the draw")
	receipt, _ := tab.download("#receipt", "receipt.json")
	if output, code := runToEnd(t, nil, "verify", receipt); code != 0 || !strings.Contains(output, "entry number 0") {
		t.Errorf("stanchion verify: %s", output)
	}
}

// scheduleSale adds the sale "presale", whose entries open at most 30 minutes before it does. rules are further
// members of its plan.
func (v *venue) scheduleSale(opensIn time.Duration, rules string) {
	v.t.Helper()
	opens := time.Now().Add(opensIn)
	v.operate("POST", "/sales", fmt.Sprintf(`{"id": "presale", "opens_at": %q, "ends_at": %q, %s}`,
		opens.Format(time.RFC3339), opens.Add(time.Hour).Format(time.RFC3339), rules))
}
