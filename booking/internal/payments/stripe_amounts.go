package payments

import (
	"math"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/money"
)

// Stripe counts two decimals but for these currencies: https://docs.stripe.com/currencies. ISK and UGX have no
// subunit, and yet are sent with two. HUF and TWD are special only in payouts.
var (
	stripeNoDecimals = []string{
		"BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF",
	}
	stripeThreeDecimals = []string{"BHD", "JOD", "KWD", "OMR", "TND"}
)

func stripeDecimals(currency string) int {
	switch {
	case slices.Contains(stripeNoDecimals, currency):
		return 0
	case slices.Contains(stripeThreeDecimals, currency):
		return 3
	}
	return 2
}

// toStripe converts one of our amounts. What Stripe cannot count is dropped, so that a buyer is never charged more
// than the price, and refunds never add up to more than the charge.
func toStripe(amount int64, currency string) int64 {
	decimals := stripeDecimals(currency)
	converted := rescale(amount, money.Decimals(currency), decimals)
	if decimals == 3 {
		converted -= converted % 10 // Stripe requires the third decimal to be 0.
	}
	return converted
}

// fromStripe converts a charge back. One that is exactly what Stripe was asked for pays the whole price.
func fromStripe(charged, price int64, currency string) int64 {
	if charged == toStripe(price, currency) {
		return price
	}
	return rescale(charged, stripeDecimals(currency), money.Decimals(currency))
}

func rescale(amount int64, fromDecimals, toDecimals int) int64 {
	if toDecimals < fromDecimals {
		return amount / int64(math.Pow10(fromDecimals-toDecimals))
	}
	return amount * int64(math.Pow10(toDecimals-fromDecimals))
}
