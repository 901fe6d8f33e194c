package fleet

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/unicode/norm"

	"github.com/stanchion/stanchion/booking/internal/money"
)

var (
	// Each has the whole number, which may be in groups, and then the decimals.
	withPoint = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[, '’]\d{2,3})*[, '’]\d{3})(?:\.(\d+))?$`)
	withComma = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?$`)
	notDigit  = regexp.MustCompile(`\D`)
)

// parsePrice reads a price as a spreadsheet shows it, in whatever country, and returns it in minor units.
func parsePrice(cell, code string) (int64, error) {
	text, decimals := bareNumber(cell, code), money.Decimals(code)
	point, isPoint := readNumber(withPoint, text)
	comma, isComma := readNumber(withComma, text)
	price := point
	switch {
	case !isPoint && !isComma:
		return 0, fmt.Errorf("%.40q is no price in %s; write one such as 12.50, or leave the cell empty", cell, code)
	case !isPoint:
		price = comma
	case !isComma, point == comma, decimals == 3 && point < comma:
	case decimals == 0:
		price = max(point, comma)
	default:
		return 0, fmt.Errorf("%.40q may be %v or %v; save prices without a thousands separator, and with at most "+
			"%d decimals", cell, min(point, comma), max(point, comma), decimals)
	}
	units := price * math.Pow10(decimals)
	switch {
	case units < 0.5 || units > maxAmount:
		return 0, fmt.Errorf("%.40q must be above zero and at most %s; leave the cell empty where there is no fare",
			cell, money.Format(maxAmount, code))
	case math.Abs(units-math.Round(units)) > 0.001: // Less is the dust of a spreadsheet's arithmetic.
		return 0, fmt.Errorf("%.40q has more decimals than %s, which has %d; round it", cell, code, decimals)
	}
	return money.Amount(price, code), nil
}

// bareNumber drops the code or sign of this currency, and leaves that of any other.
func bareNumber(cell, code string) string {
	unit, _ := currency.ParseISO(code)
	signs := []string{code, fmt.Sprint(currency.Symbol(unit)), fmt.Sprint(currency.NarrowSymbol(unit))}
	if code == "CNY" {
		signs = append(signs, "元")
	}
	text := strings.TrimSpace(norm.NFKC.String(cell))
	for _, sign := range signs {
		text = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(text, sign), sign))
	}
	return text
}

func readNumber(form *regexp.Regexp, text string) (float64, bool) {
	parts := form.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	number, err := strconv.ParseFloat(notDigit.ReplaceAllString(parts[1], "")+"."+parts[2], 64)
	return number, err == nil
}
