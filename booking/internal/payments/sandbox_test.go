package payments

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func visit(sandbox *Sandbox, method, address, form, language string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, address, strings.NewReader(form)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Accept-Language", language)
	sandbox.ServeHTTP(response, request)
	return response
}

func TestSandboxPageIsLabelledAndShowsTextAsText(t *testing.T) {
	sandbox := NewSandbox(SandboxConfig{Key: []byte("key")})
	page, err := sandbox.Checkout(t.Context(), sale)
	if err != nil || !strings.HasPrefix(page.URL, "https://rail.test/sandbox/pay/") {
		t.Fatal(page, err)
	}
	for language, label := range map[string]string{
		"": "No money is taken", "fr, en;q=0.5": "No money is taken", "zh-CN": "不会扣款",
	} {
		html := visit(sandbox, http.MethodGet, page.URL, "", language).Body.String()
		for _, want := range []string{label, "CNY 553.00", "G1 &lt;Beijing&gt;"} {
			if !strings.Contains(html, want) {
				t.Errorf("the page for %q lacks %q", language, want)
			}
		}
	}
	html := visit(sandbox, http.MethodGet, page.URL+"?lang=zh-Hans", "", "en").Body.String()
	if !strings.Contains(html, "不会扣款") {
		t.Error("the page is not in the language that the buyer chose")
	}
}

func TestSandboxPaysOnlyByItsSignedCallback(t *testing.T) {
	events, outcomes := make(chan Event, 1), make(chan error, 1)
	key := []byte("key")
	// Another Sandbox verifies, as after a restart or on another node.
	verifier := NewSandbox(SandboxConfig{Key: key})
	railway := httptest.NewServer(Callbacks(verifier, func(_ context.Context, event Event) error {
		events <- event
		return <-outcomes
	}))
	defer railway.Close()
	sandbox := NewSandbox(SandboxConfig{Key: key, CallbackURL: railway.URL})
	page, _ := sandbox.Checkout(t.Context(), sale)
	for _, step := range []struct {
		form     string
		outcome  error
		status   int
		location string
	}{
		{"outcome=decline", nil, 200, ""},
		{"outcome=pay", errors.New("disk full"), 502, ""},
		{"outcome=pay", nil, 303, sale.ReturnURL + "?paid=1"},
	} {
		outcomes <- step.outcome
		response := visit(sandbox, http.MethodPost, page.URL, step.form, "")
		if response.Code != step.status || response.Header().Get("Location") != step.location {
			t.Fatalf("%s: %d to %q", step.form, response.Code, response.Header().Get("Location"))
		}
		want := Event{Order: sale.Order, Charge: page.ID, Amount: 55300, Currency: "CNY"}
		want.Paid = step.form == "outcome=pay"
		if got := <-events; got != want {
			t.Errorf("%s: got %+v, want %+v", step.form, got, want)
		}
	}
	body := []byte(`{"order":"7312000417","paid":true}`)
	for _, signature := range []string{
		"", sandbox.sign("page", body), NewSandbox(SandboxConfig{Key: []byte("other")}).sign("callback", body),
	} {
		if _, err := sandbox.Verify(http.Header{signatureHeader: {signature}}, body); err == nil {
			t.Errorf("accepted the signature %q", signature)
		}
	}
}

func TestSandboxRefundsOnlyItsOwnCharges(t *testing.T) {
	sandbox := NewSandbox(SandboxConfig{Key: []byte("key")})
	page, _ := sandbox.Checkout(t.Context(), sale)
	if err := sandbox.Refund(t.Context(), Refund{Charge: page.ID}); err != nil {
		t.Error(err)
	}
	err := sandbox.Refund(t.Context(), Refund{Charge: "pi_1"})
	if err == nil || !strings.Contains(err.Error(), "--payments") {
		t.Errorf("refunding a charge of Stripe's gave %v", err)
	}
}

func FuzzSandboxPage(f *testing.F) {
	sandbox := NewSandbox(SandboxConfig{Key: []byte("key")})
	page, _ := sandbox.Checkout(f.Context(), sale)
	path := strings.TrimPrefix(page.URL, "https://rail.test")
	for _, seed := range []string{
		path, path[:len(path)-1], strings.Replace(path, "ey", "ez", 1), SandboxPath, sandboxPages + "e30.",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if got, err := sandbox.readPage(path); err == nil && (got.Order != sale.Order || got.Amount != sale.Amount) {
			t.Errorf("%q opened as %+v", path, got)
		}
	})
}
