package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
	"github.com/stanchion/stanchion/internal/testenv/browser"
)

func TestAGatewayStartsOnAFrozenRedisTakesAnOverrideAndStops(t *testing.T) {
	t.Parallel()
	store := testenv.StartRedis(t)
	store.Freeze()
	p := startPeer(t, nil, store.URL, "--drain-delay", "1h")
	p.AwaitOutput("waiting for Redis")
	p.want(p.try("GET", "/"), http.StatusServiceUnavailable, `"code":"unavailable"`)
	override := func(want string, flags ...string) {
		t.Helper()
		output, code := runToEnd(t, nil, append([]string{"room", "--gateway", p.AdminURL, "override"}, flags...)...)
		if code != 0 || !strings.Contains(output, want) {
			t.Fatalf("%v ended with %d: %s", flags, code, output)
		}
	}
	override(`"mode": "bypass"`, "--mode", "bypass")
	override(`"mode": "bypass"`, "--message", "Back at noon")
	p.want(p.try("GET", "/"), http.StatusOK, "the shop")
	override("", "--off")
	override(`"override": null`)
	if code := p.Terminate(); code != 0 {
		t.Errorf("it ended with %d: %s", code, p.Output())
	}
}

func testOperatorOverridesAGatewayThatWaitsForRedis(t *testing.T, tab pageTab) {
	p := startPeer(t, nil, "redis://"+testenv.FreeAddress(t))
	visitor, _ := tab.sibling(true)
	visitor.open(p.URL + "/sale")
	visitor.see("body", "keep trying")
	tab.open(p.AdminURL)
	tab.fill("#login input", adminToken)
	tab.click("#login button")
	tab.see("#trouble", "waiting for Redis")
	tab.see("#outage", "cannot use its journal")
	tab.fill("#override [name=message]", "Back at <b>noon</b>")
	tab.click("#override [type=submit]")
	tab.see("#overrides", "Back at <b>noon</b>")
	browser.CheckAccessibility(tab.ctx, t)

	visitor.see("body", "Back at <b>noon</b>")
	tab.fill("#override [name=mode]", "bypass")
	tab.click("#override [type=submit]")
	tab.click("#yes")
	tab.see("#overrides", "Everybody passes")
	visitor.see("body", "the shop")

	tab.click("#overrides button")
	tab.is(`!document.querySelector("#overrides").innerText`)
	p.want(p.try("GET", "/"), http.StatusServiceUnavailable, `"code":"unavailable"`)
}
