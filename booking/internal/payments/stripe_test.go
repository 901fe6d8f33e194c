package payments

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking/internal/payments/stripetest"
	"github.com/stanchion/stanchion/internal/problem"
)

var sale = Checkout{Order: "7312000417", Amount: 55300, Currency: "CNY", Description: "G1 <Beijing>", ReturnURL: "https://rail.test/orders/7312000417", TimeLeft: 10 * time.Minute}

func openCheckout(t testing.TB) (*stripetest.Server, *Stripe, Page) {
	server := stripetest.Start(t)
	provider := NewStripe(StripeConfig{Key: stripetest.Key, WebhookSecret: stripetest.WebhookSecret, URL: server.URL})
	page, err := provider.Checkout(t.Context(), sale)
	if err != nil {
		t.Fatal(err)
	}
	return server, provider, page
}

func signed(body []byte) http.Header {
	return stripetest.Sign(body, stripetest.WebhookSecret, time.Now())
}

func TestStripeEventsSayWhatWasPaid(t *testing.T) {
	server, provider, page := openCheckout(t)
	failed := Event{Order: sale.Order, Charge: "pi_" + page.ID, Amount: 55300, Currency: "CNY"}
	paid := failed
	paid.Paid = true
	for _, test := range []struct {
		kind, status string
		want         Event
	}{
		{"checkout.session.completed", "paid", paid},
		{"checkout.session.completed", "unpaid", Event{}},
		{"checkout.session.async_payment_succeeded", "paid", paid},
		{"checkout.session.async_payment_failed", "unpaid", failed},
		{"checkout.session.expired", "unpaid", Event{}},
		{"customer.created", "paid", Event{}},
	} {
		body := server.Event(page.URL, test.kind, test.status)
		if got, err := provider.Verify(signed(body), body); got != test.want || err != nil {
			t.Errorf("%s, %s: got %+v, %v; want %+v", test.kind, test.status, got, err, test.want)
		}
	}
}

func TestCallbacksAnswerByWhatWentWrong(t *testing.T) {
	server, provider, page := openCheckout(t)
	body := server.Pay(page.URL)
	foreign := []byte(strings.Replace(string(body), orderMark, "another_shop", 1))
	for name, test := range map[string]struct {
		body    []byte
		header  http.Header
		outcome error
		status  int
		applied bool
	}{
		"recorded":      {body, signed(body), nil, 204, true},
		"refused":       {body, signed(body), problem.New(422, "wrong_amount", ""), 422, true},
		"ledger down":   {body, signed(body), errors.New("disk full"), 503, true},
		"another shop":  {foreign, signed(foreign), nil, 204, false},
		"unsigned":      {body, http.Header{}, nil, 400, false},
		"altered":       {[]byte(strings.Replace(string(body), "55300", "55301", 1)), signed(body), nil, 400, false},
		"other secret":  {body, stripetest.Sign(body, "whsec_other", time.Now()), nil, 400, false},
		"replayed late": {body, stripetest.Sign(body, stripetest.WebhookSecret, time.Now().Add(-time.Hour)), nil, 400, false},
		"too large":     {make([]byte, maxCallbackBytes+1), http.Header{}, nil, 413, false},
	} {
		applied := false
		request, response := httptest.NewRequest(http.MethodPost, CallbackPath, strings.NewReader(string(test.body))), httptest.NewRecorder()
		request.Header = test.header
		Callbacks(provider, func(context.Context, Event) error { applied = true; return test.outcome }).ServeHTTP(response, request)
		if response.Code != test.status || applied != test.applied {
			t.Errorf("%s: status %d, applied %t; want %d, %t", name, response.Code, applied, test.status, test.applied)
		}
	}
}

func TestStripeSessionIsClosedWithItsHold(t *testing.T) {
	server, provider, page := openCheckout(t)
	server.Set(stripetest.Down)
	if provider.Expire(t.Context(), page.ID) == nil {
		t.Error("an outage passed for a closed page")
	}
	server.Set(stripetest.None)
	for range 2 {
		if err := provider.Expire(t.Context(), page.ID); err != nil || server.Status(page.URL) != "expired" {
			t.Errorf("the page is %s: %v", server.Status(page.URL), err)
		}
	}
}

func TestStripeRefundsOnceThroughEveryFault(t *testing.T) {
	server, provider, page := openCheckout(t)
	server.Pay(page.URL)
	for i, step := range []struct {
		fault    stripetest.Fault
		id       string
		succeeds bool
		refunded int64
	}{
		{stripetest.Down, "first", false, 0},
		{stripetest.RefundsFail, "first", false, 0},
		{stripetest.AnswersLost, "first", false, 20000},
		{stripetest.None, "first", true, 20000},
		{stripetest.None, "second", true, 40000},
		{stripetest.None, "second", true, 40000},
	} {
		server.Set(step.fault)
		err := provider.Refund(t.Context(), Refund{ID: step.id, Charge: "pi_" + page.ID, Amount: 20000, Currency: "CNY"})
		if (err == nil) != step.succeeds || server.Refunded() != step.refunded {
			t.Fatalf("step %d: %d refunded, error %v; want %d", i, server.Refunded(), err, step.refunded)
		}
	}
}

func TestStripeNeedsBothSecrets(t *testing.T) {
	t.Setenv("STANCHION_STRIPE_KEY", stripetest.Key)
	if _, err := LoadStripeConfig(); err == nil || !strings.Contains(err.Error(), "STANCHION_STRIPE_WEBHOOK_SECRET") {
		t.Errorf("got %v", err)
	}
}

func FuzzStripeEvent(f *testing.F) {
	f.Add([]byte(`{"type":"checkout.session.completed","data":{"object":{"id":"cs_1","payment_status":"paid","metadata":{"stanchion_order":"1"}}}}`))
	f.Add([]byte(`{"type":"checkout.session.completed","data":null}`))
	provider := NewStripe(StripeConfig{WebhookSecret: stripetest.WebhookSecret, URL: "http://127.0.0.1:0"})
	f.Fuzz(func(t *testing.T, body []byte) {
		if event, err := provider.Verify(signed(body), body); err != nil && event != (Event{}) {
			t.Errorf("%+v came with the error %v", event, err)
		}
		if _, err := provider.Verify(signed(append(body, ' ')), body); err == nil {
			t.Error("accepted the signature of another body")
		}
	})
}
