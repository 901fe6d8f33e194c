package payments

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/stripe/stripe-go/v85"

	"github.com/stanchion/stanchion/internal/secret"
)

const (
	stripeTimeout = 15 * time.Second
	// Stripe keeps a session open for 30 minutes to 24 hours, so a shorter hold needs Expire.
	shortestSession = 31 * time.Minute
	longestSession  = 23 * time.Hour
	// Our marks on Stripe's objects. Sessions without one belong to another shop on the same Stripe account.
	orderMark  = "stanchion_order"
	refundMark = "stanchion_refund"
)

// StripeConfig configures a Stripe.
type StripeConfig struct {
	Key           string
	WebhookSecret string
	// URL replaces Stripe's own API, for a stand-in.
	URL string
}

// LoadStripeConfig reads both of Stripe's secrets from their variables.
func LoadStripeConfig() (StripeConfig, error) {
	key, keyErr := secret.Lookup("STANCHION_STRIPE_KEY")
	webhook, webhookErr := secret.Lookup("STANCHION_STRIPE_WEBHOOK_SECRET")
	err := errors.Join(keyErr, webhookErr)
	if err == nil && (key == "" || webhook == "") {
		err = errors.New("--payments stripe needs STANCHION_STRIPE_KEY (sk_…) and STANCHION_STRIPE_WEBHOOK_SECRET (whsec_…), both from Stripe's dashboard")
	}
	return StripeConfig{Key: key, WebhookSecret: webhook}, err
}

// Stripe is a Provider that uses Stripe Checkout. A charge is a PaymentIntent.
type Stripe struct {
	client        *stripe.Client
	webhookSecret string
}

// NewStripe makes no request.
func NewStripe(config StripeConfig) *Stripe {
	backends := stripe.NewBackendsWithConfig(&stripe.BackendConfig{
		URL:               new(cmp.Or(config.URL, stripe.APIURL)),
		HTTPClient:        &http.Client{Timeout: stripeTimeout},
		MaxNetworkRetries: new(int64(1)),
		EnableTelemetry:   new(false),
		LeveledLogger:     &stripe.LeveledLogger{Level: stripe.LevelNull},
	})
	return &Stripe{stripe.NewClient(config.Key, stripe.WithBackends(backends)), config.WebhookSecret}
}

// Checkout creates a Checkout session.
func (s *Stripe) Checkout(ctx context.Context, checkout Checkout) (Page, error) {
	session, err := s.client.V1CheckoutSessions.Create(ctx, &stripe.CheckoutSessionCreateParams{
		Mode:              new(string(stripe.CheckoutSessionModePayment)),
		ClientReferenceID: &checkout.Order,
		Metadata:          map[string]string{orderMark: checkout.Order},
		SuccessURL:        new(paidURL(checkout.ReturnURL)),
		CancelURL:         &checkout.ReturnURL,
		ExpiresAt:         new(time.Now().Add(min(max(checkout.TimeLeft, shortestSession), longestSession)).Unix()),
		// The charge must come back in the order's own amount and currency.
		AdaptivePricing: &stripe.CheckoutSessionCreateAdaptivePricingParams{Enabled: new(false)},
		LineItems: []*stripe.CheckoutSessionCreateLineItemParams{{
			Quantity: new(int64(1)),
			PriceData: &stripe.CheckoutSessionCreateLineItemPriceDataParams{
				Currency:   new(strings.ToLower(checkout.Currency)),
				UnitAmount: &checkout.Amount,
				ProductData: &stripe.CheckoutSessionCreateLineItemPriceDataProductDataParams{
					Name: new(cmp.Or(checkout.Description, checkout.Order)),
				},
			},
		}},
	})
	if err != nil {
		return Page{}, stripeError("open a checkout", err)
	}
	return Page{ID: session.ID, URL: session.URL}, nil
}

// Expire closes a session. Stripe refuses that for one that is not open, so a refusal is checked against its status.
func (s *Stripe) Expire(ctx context.Context, pageID string) error {
	_, err := s.client.V1CheckoutSessions.Expire(ctx, pageID, nil)
	if err == nil {
		return nil
	}
	if session, err := s.client.V1CheckoutSessions.Retrieve(ctx, pageID, nil); err == nil && session.Status != stripe.CheckoutSessionStatusOpen {
		return nil
	}
	return stripeError("close a checkout", err)
}

// Refund looks for the refund before it makes one, because Stripe may forget an idempotency key after a day.
func (s *Stripe) Refund(ctx context.Context, refund Refund) error {
	failures := 0
	for made, err := range s.client.V1Refunds.List(ctx, &stripe.RefundListParams{PaymentIntent: &refund.Charge}).All(ctx) {
		if err != nil {
			return stripeError("list refunds", err)
		}
		if made.Metadata[refundMark] != refund.ID {
			continue
		}
		if !refundFailed(made) {
			return nil
		}
		failures++
	}
	params := &stripe.RefundCreateParams{PaymentIntent: &refund.Charge, Amount: &refund.Amount, Metadata: map[string]string{refundMark: refund.ID}}
	params.SetIdempotencyKey(fmt.Sprintf("stanchion-refund-%s-%d", refund.ID, failures))
	made, err := s.client.V1Refunds.Create(ctx, params)
	if refusal, ok := errors.AsType[*stripe.Error](err); ok && refusal.Code == stripe.ErrorCodeChargeAlreadyRefunded {
		return nil // Someone returned it all from Stripe's dashboard.
	}
	if err == nil && refundFailed(made) {
		err = fmt.Errorf("refund %s is %s", made.ID, made.Status)
	}
	return stripeError("refund", err)
}

func refundFailed(refund *stripe.Refund) bool {
	return refund.Status == stripe.RefundStatusFailed || refund.Status == stripe.RefundStatusCanceled
}

// Verify reads a webhook event. It reads so few fields that the endpoint may be on any API version.
func (s *Stripe) Verify(header http.Header, body []byte) (Event, error) {
	if err := stripe.ValidatePayload(body, header.Get("Stripe-Signature"), s.webhookSecret); err != nil {
		return Event{}, err
	}
	var event struct {
		Type stripe.EventType
		Data struct{ Object json.RawMessage }
	}
	if err := json.Unmarshal(body, &event); err != nil {
		return Event{}, err
	}
	failed := event.Type == stripe.EventTypeCheckoutSessionAsyncPaymentFailed
	if !failed && event.Type != stripe.EventTypeCheckoutSessionCompleted && event.Type != stripe.EventTypeCheckoutSessionAsyncPaymentSucceeded {
		return Event{}, nil
	}
	var session stripe.CheckoutSession
	if err := json.Unmarshal(event.Data.Object, &session); err != nil {
		return Event{}, err
	}
	if !failed && session.PaymentStatus == stripe.CheckoutSessionPaymentStatusUnpaid {
		return Event{}, nil // A slow payment method: another event will tell.
	}
	charge := session.ID // A total of zero has no PaymentIntent.
	if session.PaymentIntent != nil {
		charge = session.PaymentIntent.ID
	}
	return Event{
		Order: session.Metadata[orderMark], Charge: charge, Paid: !failed,
		Amount: session.AmountTotal, Currency: strings.ToUpper(string(session.Currency)),
	}, nil
}

// stripeError keeps only Stripe's message: the whole error can hold the buyer's billing details.
func stripeError(doing string, err error) error {
	if refusal, ok := errors.AsType[*stripe.Error](err); ok {
		return fmt.Errorf("cannot %s: Stripe answered %d: %s", doing, refusal.HTTPStatusCode, refusal.Msg)
	} else if err != nil {
		return fmt.Errorf("cannot %s at Stripe: %w", doing, err)
	}
	return nil
}
