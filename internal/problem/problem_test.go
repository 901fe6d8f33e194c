package problem_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/problem"
)

func TestAProblemIsWrittenAsAnUncachedDocument(t *testing.T) {
	recorder := httptest.NewRecorder()
	problem.New(http.StatusConflict, "sold_out", `No "<b>" left.`).With("field", "class").Write(recorder)
	const want = `{"code":"sold_out","detail":"No \"\u003cb\u003e\" left.",` +
		`"field":"class","status":409,"title":"Conflict"}`
	if got := strings.TrimSpace(recorder.Body.String()); recorder.Code != http.StatusConflict || got != want {
		t.Errorf("got %d %s", recorder.Code, got)
	}
	if header := recorder.Header(); header.Get("Content-Type") != "application/problem+json" ||
		header.Get("Cache-Control") != "no-store" {
		t.Errorf("got the headers %v", header)
	}
}

func TestWithLeavesASharedProblemAloneAndTheLatestValueWins(t *testing.T) {
	shared := problem.New(http.StatusGone, "ticket_gone", "").With("reason", "void")
	derived := shared.With("room", "main").With("reason", "left")
	for p, want := range map[*problem.Problem]string{
		shared: `"reason":"void","status"`, derived: `"reason":"left","room":"main"`,
	} {
		if got, err := json.Marshal(p); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("got %s, %v; want it to have %s", got, err, want)
		}
	}
}
