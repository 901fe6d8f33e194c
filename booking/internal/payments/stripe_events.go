package payments

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/stripe/stripe-go/v85"
)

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
	switch event.Type {
	case stripe.EventTypeCheckoutSessionCompleted, stripe.EventTypeCheckoutSessionAsyncPaymentSucceeded:
		return readSession(event.Data.Object, true)
	case stripe.EventTypeCheckoutSessionAsyncPaymentFailed:
		return readSession(event.Data.Object, false)
	case stripe.EventTypeRefundUpdated, stripe.EventTypeRefundFailed, stripe.EventTypeChargeRefundUpdated:
		return readRefund(event.Data.Object)
	}
	return Event{}, nil
}

func readSession(object []byte, succeeded bool) (Event, error) {
	var session stripe.CheckoutSession
	if err := json.Unmarshal(object, &session); err != nil {
		return Event{}, err
	}
	if succeeded && session.PaymentStatus == stripe.CheckoutSessionPaymentStatusUnpaid {
		return Event{}, nil // A slow payment method: another event will tell.
	}
	charge := session.ID // A total of zero has no PaymentIntent.
	if session.PaymentIntent != nil {
		charge = session.PaymentIntent.ID
	}
	currency := strings.ToUpper(string(session.Currency))
	price, _ := strconv.ParseInt(session.Metadata[priceKey], 10, 64) // Without one, the charge alone decides.
	return Event{
		Order: session.Metadata[orderKey], Charge: charge, Paid: succeeded,
		Amount: fromStripe(session.AmountTotal, price, currency), Currency: currency,
	}, nil
}

func readRefund(object []byte) (Event, error) {
	var refund struct{ Metadata map[string]string }
	if err := json.Unmarshal(object, &refund); err != nil {
		return Event{}, err
	}
	return Event{Refund: refund.Metadata[refundKey]}, nil
}
