// Package money says which currencies there are, and what an amount in each of them means.
//
// An amount is a whole number of units, of which 10^Decimals make one of the currency. Ledgers and fleet files hold
// such amounts, so the decimals of a currency must never change.
package money

import (
	"fmt"
	"math"
	"slices"
	"strings"

	iso4217 "github.com/bojanz/currency"
	historic "golang.org/x/text/currency"
)

// countedWhole are the currencies whose ISO 4217 subunit is out of use. Their amounts are stored in whole units.
var countedWhole = []string{
	"AFN", "ALL", "AMD", "COP", "GYD", "IDR", "IQD", "IRR", "KPW", "LAK", "LBP",
	"MGA", "MMK", "MNT", "MUR", "PKR", "RSD", "SOS", "SYP", "TZS", "UZS", "YER",
}

// Currency cleans an ISO 4217 code, and reports whether it is one. A withdrawn code still counts.
func Currency(typed string) (code string, ok bool) {
	code = strings.ToUpper(strings.TrimSpace(typed))
	if _, current := iso4217.GetDigits(code); current {
		return code, true
	}
	_, err := historic.ParseISO(code)
	return code, err == nil
}

// Decimals is how many of an amount's digits lie after the point. An unknown currency has two.
func Decimals(code string) int {
	if _, whole := slices.BinarySearch(countedWhole, code); whole {
		return 0
	}
	if digits, current := iso4217.GetDigits(code); current {
		return int(digits)
	}
	withdrawn, _ := historic.ParseISO(code)
	decimals, _ := historic.Standard.Rounding(withdrawn)
	return decimals
}

// Amount converts a price such as 10.5 to units.
func Amount(price float64, code string) int64 {
	return int64(math.Round(price * math.Pow10(Decimals(code))))
}

// Format writes an amount as "CNY 553.00".
func Format(amount int64, code string) string {
	decimals := Decimals(code)
	return fmt.Sprintf("%s %.*f", code, decimals, float64(amount)/math.Pow10(decimals))
}
