package operator

import (
	"net/http"
	"strings"
	"testing"
)

func TestABackendSellsOutAndReopensButNeverOverridesAnOperator(t *testing.T) {
	a := newGateway(t)
	b := a.another()
	const soldOut, open = `{"mode":"sold_out"}`, `{"mode":"open"}`
	patch := func(status int, body string) string {
		t.Helper()
		return b.send(adapterToken, status, http.MethodPatch, mainRoom, body)
	}
	patch(http.StatusNoContent, soldOut)
	patch(http.StatusNoContent, soldOut)
	ticket, status := a.join("")
	expect(t, status.State, "waiting")
	expect(t, a.get("/metrics"), `stanchion_mode{mode="sold_out",room="main"} 1`)
	patch(http.StatusNoContent, open)
	expect(t, a.room.Line.Visit(ticket).State, "admitted")
	if past := a.get(mainRoom + "/history"); strings.Count(past, `"by":"backend"`) != 2 {
		t.Errorf("two changes left the history %s", past)
	}

	for _, body := range []string{`{"mode":"bypass"}`, `{"mode":"sold_out","windows":9}`, `{"message":"x"}`} {
		patch(http.StatusForbidden, body)
	}
	expect(t, a.get(mainRoom), `"mode":"open","windows":2`)
	for _, mode := range []string{"paused", "closed", "bypass"} {
		a.set(`{"mode":"` + mode + `"}`)
		expect(t, patch(http.StatusConflict, soldOut), "other_mode")
		patch(http.StatusConflict, open)
		expect(t, a.get(mainRoom), `"mode":"`+mode)
	}
}
