package payments

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stanchion/stanchion/booking/internal/payments/stripetest"
	"github.com/stanchion/stanchion/internal/problem"
)

var sale = Checkout{
	Order: "7312000417", Amount: 55300, Currency: "CNY", Description: "G1 <Beijing>",
	ReturnURL: "https://rail.test/orders/7312000417", TimeLeft: 10 * time.Minute,
}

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
	foreign := []byte(strings.Replace(string(body), orderKey, "another_shop", 1))
	for name, test := range map[string]struct {
		body    []byte
		header  http.Header
		outcome error
		status  int
		applied bool
	}{
		"recorded":     {body, signed(body), nil, 204, true},
		"refused":      {body, signed(body), problem.New(422, "wrong_amount", ""), 422, true},
		"ledger down":  {body, signed(body), errors.New("disk full"), 503, true},
		"another shop": {foreign, signed(foreign), nil, 204, false},
		"unsigned":     {body, http.Header{}, nil, 400, false},
		"altered":      {[]byte(strings.Replace(string(body), "55300", "55301", 1)), signed(body), nil, 400, false},
		"other secret": {body, stripetest.Sign(body, "whsec_other", time.Now()), nil, 400, false},
		"replayed late": {
			body, stripetest.Sign(body, stripetest.WebhookSecret, time.Now().Add(-time.Hour)), nil, 400, false,
		},
		"too large": {make([]byte, maxCallbackBytes+1), http.Header{}, nil, 413, false},
	} {
		applied := false
		request := httptest.NewRequest(http.MethodPost, CallbackPath, strings.NewReader(string(test.body)))
		response := httptest.NewRecorder()
		request.Header = test.header
		apply := func(context.Context, Event) error { applied = true; return test.outcome }
		Callbacks(provider, apply).ServeHTTP(response, request)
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

// outcome is "done", "outage" or the code of a refusal.
func outcome(err error) string {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Code
	} else if err != nil {
		return "outage"
	}
	return "done"
}

func TestStripeRefundsOnceThroughEveryFault(t *testing.T) {
	server, provider, page := openCheckout(t)
	server.Pay(page.URL)
	provider.paced = provider.client
	for i, step := range []struct {
		fault    stripetest.Fault
		id       string
		attempt  int
		want     string
		refunded int64
	}{
		{stripetest.Down, "first", 0, "outage", 0},
		{stripetest.Throttled, "first", 0, "outage", 0},
		{stripetest.RefundsRefused, "first", 0, Refused, 0},
		{stripetest.RefundsFail, "first", 1, Failed, 0},
		{stripetest.None, "first", 1, Failed, 0},
		{stripetest.AnswersLost, "first", 2, "outage", 20000},
		{stripetest.None, "first", 2, "done", 20000},
		{stripetest.None, "first", 3, "done", 20000},
		{stripetest.None, "second", 0, "done", 40000},
		{stripetest.None, "second", 0, "done", 40000},
	} {
		server.Set(step.fault)
		refund := Refund{ID: step.id, Attempt: step.attempt, Charge: "pi_" + page.ID, Amount: 20000, Currency: "CNY"}
		err := provider.Refund(t.Context(), refund)
		if outcome(err) != step.want || server.Refunded() != step.refunded {
			t.Fatalf("step %d: %d refunded, error %v; want %d, %s", i, server.Refunded(), err, step.refunded, step.want)
		}
	}
}

func TestStripeReportsWhatBecomesOfARefundLater(t *testing.T) {
	server, provider, page := openCheckout(t)
	server.Pay(page.URL)
	refund := Refund{ID: "first", Charge: "pi_" + page.ID, Amount: 20000, Currency: "CNY"}
	for _, fault := range []stripetest.Fault{stripetest.RefundsNeedAction, stripetest.None} {
		server.Set(fault)
		if err := provider.Refund(t.Context(), refund); outcome(err) != RequiresAction {
			t.Fatalf("attempt %d: %v", refund.Attempt, err)
		}
		refund.Attempt++
	}
	refund.Attempt = 0
	for _, step := range [][2]string{{"succeeded", "done"}, {"failed", Failed}} {
		body := server.SettleRefunds(step[0])[0]
		if event, err := provider.Verify(signed(body), body); event != (Event{Refund: "first"}) {
			t.Errorf("%s: got %+v, %v", step[0], event, err)
		}
		if err := provider.Refund(t.Context(), refund); outcome(err) != step[1] {
			t.Errorf("%s: %v", step[0], err)
		}
	}
}

func TestARefusedCheckoutIsNoOutage(t *testing.T) {
	server, provider, _ := openCheckout(t)
	for fault, want := range map[stripetest.Fault]string{
		stripetest.CheckoutsRefused: Refused, stripetest.Down: "outage", stripetest.Throttled: "outage",
	} {
		server.Set(fault)
		if _, err := provider.Checkout(t.Context(), sale); outcome(err) != want {
			t.Errorf("fault %d: got %v, want %s", fault, err, want)
		}
	}
	server.Set(stripetest.None)
	revoked := NewStripe(StripeConfig{Key: "sk_test_revoked", URL: server.URL})
	if _, err := revoked.Checkout(t.Context(), sale); outcome(err) != Refused {
		t.Errorf("a checkout with a revoked key: %v", err)
	}
	if err := revoked.Refund(t.Context(), Refund{ID: "first", Amount: 100}); outcome(err) != "outage" {
		t.Errorf("a refund with a revoked key: %v", err)
	}
}

func TestStripeChargesAndRefundsThePriceInEveryCurrency(t *testing.T) {
	server, provider, _ := openCheckout(t)
	provider.paced = provider.client
	for currency, atStripe := range map[string]int64{
		"CNY": 5124, "HUF": 5124, "TWD": 5124, "JPY": 5124, "MGA": 5124,
		"IDR": 512400, "UZS": 512400, "ISK": 512400, "UGX": 512400, "KWD": 5120,
	} {
		checkout := sale
		checkout.Amount, checkout.Currency = 5124, currency
		page, err := provider.Checkout(t.Context(), checkout)
		if err != nil || server.Total(page.URL) != atStripe {
			t.Fatalf("%s: Stripe is not asked for %d: %v", currency, atStripe, err)
		}
		body := server.Pay(page.URL)
		event, err := provider.Verify(signed(body), body)
		if event.Amount != checkout.Amount || event.Currency != currency {
			t.Errorf("%s: got %+v, %v", currency, event, err)
		}
		short := []byte(strings.Replace(string(body), fmt.Sprint(": ", atStripe), fmt.Sprint(": ", atStripe-100), 1))
		if event, _ := provider.Verify(signed(short), short); event.Amount >= checkout.Amount {
			t.Errorf("%s: a smaller charge paid %d", currency, event.Amount)
		}
		before := server.Refunded()
		err = provider.Refund(t.Context(), Refund{ID: currency, Charge: event.Charge, Amount: 5124, Currency: currency})
		if got := server.Refunded() - before; got != atStripe {
			t.Errorf("%s: %d refunded: %v", currency, got, err)
		}
	}
}

func TestRefundingAFullTrainKeepsUnderStripesRateLimit(t *testing.T) {
	const passengers, senders, limit = 496, 16, 25
	server := stripetest.Start(t)
	synctest.Test(t, func(t *testing.T) {
		provider := newStripe(StripeConfig{Key: stripetest.Key, URL: server.URL}, server)
		var charges []string
		for range passengers {
			time.Sleep(time.Second)
			page, err := provider.Checkout(t.Context(), sale)
			if err != nil {
				t.Fatal(err)
			}
			server.Pay(page.URL)
			charges = append(charges, "pi_"+page.ID)
		}
		var sending sync.WaitGroup
		for share := range slices.Chunk(charges, passengers/senders) {
			sending.Go(func() {
				for _, charge := range share {
					refund := Refund{ID: charge, Charge: charge, Amount: 100, Currency: "CNY"}
					if err := provider.Refund(t.Context(), refund); err != nil {
						t.Error(err)
					}
				}
			})
		}
		sending.Wait()
	})
	if server.BusiestSecond() > limit || server.Refunded() != passengers*100 {
		t.Errorf("%d requests in a second, and %d refunded", server.BusiestSecond(), server.Refunded())
	}
}

func TestStripesPageIsInTheBuyersLanguage(t *testing.T) {
	for wanted, locale := range map[string]string{"zh-Hans": "zh", "en-GB,zh;q=0.5": "en", "fr": "auto", "": "auto"} {
		if got := stripeLocale(wanted); got != locale {
			t.Errorf("%q gives %s", wanted, got)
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
	f.Add([]byte(`{"type":"checkout.session.completed","data":{"object":{"id":"cs_1",` +
		`"payment_status":"paid","metadata":{"stanchion_order":"1"}}}}`))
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
