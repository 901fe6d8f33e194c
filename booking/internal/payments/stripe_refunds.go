package payments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/stripe/stripe-go/v85"
)

// Refund looks for the refund before it makes one, because Stripe may forget an idempotency key after a day.
func (s *Stripe) Refund(ctx context.Context, refund Refund) error {
	amount := toStripe(refund.Amount, refund.Currency)
	if amount == 0 {
		return nil
	}
	made, err := s.findRefund(ctx, refund)
	if made == nil && err == nil {
		params := &stripe.RefundCreateParams{
			PaymentIntent: &refund.Charge,
			Amount:        &amount,
			Metadata:      map[string]string{refundKey: refund.ID, attemptKey: strconv.Itoa(refund.Attempt)},
		}
		params.SetIdempotencyKey(fmt.Sprintf("stanchion-refund-%s-attempt-%d", refund.ID, refund.Attempt))
		made, err = s.paced.V1Refunds.Create(ctx, params)
	}
	if answer, ok := errors.AsType[*stripe.Error](err); ok && answer.Code == stripe.ErrorCodeChargeAlreadyRefunded {
		return nil // Someone returned it all from Stripe's dashboard.
	}
	switch {
	case err != nil:
		return stripeError("refund", err, badRequests)
	case refundFailed(made):
		return &Refusal{Code: Failed, Detail: cmp.Or(string(made.FailureReason), string(made.Status))}
	case made.Status == stripe.RefundStatusRequiresAction:
		return &Refusal{Code: RequiresAction, Detail: "Stripe is waiting for details from the buyer"}
	}
	return nil
}

// findRefund returns an attempt that has not failed, or else this attempt's failure, or else nil.
func (s *Stripe) findRefund(ctx context.Context, refund Refund) (found *stripe.Refund, _ error) {
	ofCharge := &stripe.RefundListParams{PaymentIntent: &refund.Charge}
	for made, err := range s.paced.V1Refunds.List(ctx, ofCharge).All(ctx) {
		if err != nil {
			return nil, err
		}
		if made.Metadata[refundKey] != refund.ID {
			continue
		}
		if !refundFailed(made) {
			return made, nil
		}
		if attempt, _ := strconv.Atoi(made.Metadata[attemptKey]); attempt >= refund.Attempt {
			found = made
		}
	}
	return found, nil
}

func refundFailed(refund *stripe.Refund) bool {
	return refund.Status == stripe.RefundStatusFailed || refund.Status == stripe.RefundStatusCanceled
}
