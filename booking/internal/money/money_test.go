package money

import (
	"slices"
	"strings"
	"testing"

	iso4217 "github.com/bojanz/currency"
)

func TestAmountsAreWrittenWithTheirDecimals(t *testing.T) {
	for _, want := range []string{
		"CAD 123.45", "HUF 123.45", "JPY 12345", "ISK 12345", "IDR 12345", "UZS 12345", "KWD 12.345", "ITL 12345",
		"VES 123.45", "ZZZ 123.45",
	} {
		if got := Format(12345, want[:3]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNewAndWithdrawnCodesAreCurrencies(t *testing.T) {
	for typed, want := range map[string]bool{
		" eur ": true, "VES": true, "MRU": true, "SLE": true, "XCG": true, "ZWG": true, "BGN": true,
		"": false, "RMB": false, "€": false,
	} {
		if code, ok := Currency(typed); ok != want || code != strings.ToUpper(strings.TrimSpace(typed)) {
			t.Errorf("%q gives %q, %t", typed, code, ok)
		}
	}
}

// A newer table that fails this test would change what stored amounts mean.
func TestDecimalsNeverChange(t *testing.T) {
	others := map[int]string{
		0: "AFN ALL AMD BIF CLP COP DJF GNF GYD IDR IQD IRR ISK JPY KMF KPW KRW LAK LBP MGA MMK MNT MUR PKR PYG " +
			"RSD RWF SOS SYP TZS UGX UYI UZS VND VUV XAF XOF XPF YER",
		3: "BHD JOD KWD LYD OMR TND",
		4: "CLF UYW",
	}
	for decimals, codes := range others {
		for code := range strings.FieldsSeq(codes) {
			if got := Decimals(code); got != decimals {
				t.Errorf("%s has %d decimals, and had %d", code, got, decimals)
			}
		}
	}
	for _, code := range iso4217.GetCurrencyCodes() {
		if got := Decimals(code); got != 2 && !slices.Contains(strings.Fields(others[got]), code) {
			t.Errorf("%s has %d decimals, and had 2", code, got)
		}
	}
}
