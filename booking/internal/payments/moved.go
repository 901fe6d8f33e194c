package payments

import (
	"strings"

	"github.com/stanchion/stanchion/booking/internal/money"
)

// stripeCharges starts the id of every payment that Stripe has taken.
const stripeCharges = "pi_"

// Moved is what the provider of a charge really takes or returns when asked for an amount. It is less than that where
// Stripe cannot count the last digit.
func Moved(charge string, amount int64, currency string) int64 {
	if !strings.HasPrefix(charge, stripeCharges) {
		return amount
	}
	return rescale(toStripe(amount, currency), stripeDecimals(currency), money.Decimals(currency))
}
