package payments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stripe/stripe-go/v85"
	"golang.org/x/text/language"
	"golang.org/x/time/rate"

	"github.com/stanchion/stanchion/internal/secret"
)

const (
	stripeTimeout = 15 * time.Second
	// Stripe keeps a session open for 30 minutes to 24 hours, so a shorter hold needs Expire.
	shortestSession = 31 * time.Minute
	longestSession  = 23 * time.Hour
	// Stripe allows 25 requests a second to an endpoint, and as many to a whole test account. The rest is for buyers.
	pacedPerSecond = 15
	pacedBurst     = 5
)

// Our keys in the metadata of Stripe's objects. Objects without them belong to another shop on the same account.
const (
	orderKey   = "stanchion_order"
	priceKey   = "stanchion_price"
	refundKey  = "stanchion_refund"
	attemptKey = "stanchion_attempt"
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
		err = errors.New("--payments stripe needs STANCHION_STRIPE_KEY (sk_…) " +
			"and STANCHION_STRIPE_WEBHOOK_SECRET (whsec_…), both from Stripe's dashboard")
	}
	return StripeConfig{Key: key, WebhookSecret: webhook}, err
}

// Stripe is a Provider that uses Stripe Checkout. A charge is a PaymentIntent.
type Stripe struct {
	client        *stripe.Client // For what a buyer waits for.
	paced         *stripe.Client // For what comes in bulk.
	webhookSecret string
}

// NewStripe makes no request.
func NewStripe(config StripeConfig) *Stripe { return newStripe(config, http.DefaultTransport) }

func newStripe(config StripeConfig, transport http.RoundTripper) *Stripe {
	client := func(transport http.RoundTripper) *stripe.Client {
		return stripe.NewClient(config.Key, stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{
			URL:               new(cmp.Or(config.URL, stripe.APIURL)),
			HTTPClient:        &http.Client{Timeout: stripeTimeout, Transport: transport},
			MaxNetworkRetries: new(int64(1)),
			EnableTelemetry:   new(false),
			LeveledLogger:     &stripe.LeveledLogger{Level: stripe.LevelNull},
		})))
	}
	paced := pacedTransport{transport, rate.NewLimiter(pacedPerSecond, pacedBurst)}
	return &Stripe{client: client(transport), paced: client(paced), webhookSecret: config.WebhookSecret}
}

// pacedTransport makes each request wait for its turn, the SDK's own retries included.
type pacedTransport struct {
	next  http.RoundTripper
	turns *rate.Limiter
}

func (p pacedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := p.turns.Wait(r.Context()); err != nil {
		return nil, err
	}
	return p.next.RoundTrip(r)
}

// Checkout creates a Checkout session.
func (s *Stripe) Checkout(ctx context.Context, checkout Checkout) (Page, error) {
	price := strconv.FormatInt(checkout.Amount, 10)
	session, err := s.client.V1CheckoutSessions.Create(ctx, &stripe.CheckoutSessionCreateParams{
		Mode:              new(string(stripe.CheckoutSessionModePayment)),
		ClientReferenceID: &checkout.Order,
		Metadata:          map[string]string{orderKey: checkout.Order, priceKey: price},
		Locale:            new(stripeLocale(checkout.Language)),
		SuccessURL:        new(paidURL(checkout.ReturnURL)),
		CancelURL:         &checkout.ReturnURL,
		ExpiresAt:         new(time.Now().Add(min(max(checkout.TimeLeft, shortestSession), longestSession)).Unix()),
		// The charge must come back in the order's own amount and currency.
		AdaptivePricing: &stripe.CheckoutSessionCreateAdaptivePricingParams{Enabled: new(false)},
		LineItems: []*stripe.CheckoutSessionCreateLineItemParams{{
			Quantity: new(int64(1)),
			PriceData: &stripe.CheckoutSessionCreateLineItemPriceDataParams{
				Currency:   new(strings.ToLower(checkout.Currency)),
				UnitAmount: new(toStripe(checkout.Amount, checkout.Currency)),
				ProductData: &stripe.CheckoutSessionCreateLineItemPriceDataProductDataParams{
					Name: new(cmp.Or(checkout.Description, checkout.Order)),
				},
			},
		}},
	})
	if err != nil {
		return Page{}, stripeError("open a checkout", err, badRequestsOrKeys)
	}
	return Page{ID: session.ID, URL: session.URL}, nil
}

// stripeLocale leaves any language but Simplified Chinese and English to the buyer's browser.
func stripeLocale(wanted string) string {
	tags, _, _ := language.ParseAcceptLanguage(wanted)
	if _, index, confidence := languages.Match(tags...); confidence >= language.High {
		return []string{"en", "zh"}[index]
	}
	return "auto"
}

// Expire closes a session. Stripe refuses that for one that is not open, so a refusal is checked against its status.
func (s *Stripe) Expire(ctx context.Context, pageID string) error {
	_, expireErr := s.paced.V1CheckoutSessions.Expire(ctx, pageID, nil)
	if expireErr == nil {
		return nil
	}
	session, err := s.paced.V1CheckoutSessions.Retrieve(ctx, pageID, nil)
	if err == nil && session.Status != stripe.CheckoutSessionStatusOpen {
		return nil
	}
	return stripeError("close a checkout", expireErr, badRequests)
}

// The statuses with which Stripe says that the same request will fail again. A bad key stops no refund for good:
// all of them go out once it is mended.
var (
	badRequests       = []int{http.StatusBadRequest, http.StatusPaymentRequired, http.StatusNotFound}
	badRequestsOrKeys = append([]int{http.StatusUnauthorized, http.StatusForbidden}, badRequests...)
)

// stripeError is a *Refusal for the final statuses. It keeps only Stripe's message: the whole error can hold the
// buyer's billing details.
func stripeError(doing string, err error, final []int) error {
	answer, answered := errors.AsType[*stripe.Error](err)
	switch {
	case !answered:
		return fmt.Errorf("cannot %s at Stripe: %w", doing, err)
	case slices.Contains(final, answer.HTTPStatusCode) && answer.Code != stripe.ErrorCodeRateLimit:
		return &Refusal{Code: Refused, Detail: answer.Msg}
	}
	return fmt.Errorf("cannot %s: Stripe answered %d: %s", doing, answer.HTTPStatusCode, answer.Msg)
}
