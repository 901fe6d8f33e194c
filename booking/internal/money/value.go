package money

import "encoding/json"

// Value is an amount as the admin address shows it.
type Value struct {
	Amount   int64
	Currency string
}

// MarshalJSON adds the currency's decimals.
func (v Value) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{"amount": v.Amount, "currency": v.Currency, "decimals": Decimals(v.Currency)})
}
