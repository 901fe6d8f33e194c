package timetable

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/money"
)

// Money is an amount with the decimals that package money gives its currency.
type Money struct {
	Amount   int64  `json:"amount"`
	Currency string `json:"currency"`
}

// fare is a row of fare_attributes.txt with those of its rules that concern one route.
type fare struct {
	price Money
	// between holds pairs of origin and destination zones, where "" is any. With each go the zones that the ride must
	// pass through, all of them and no others, or nil if it may pass through any.
	between map[[2]string]map[string]bool
}

const maxPrice = 1e9

// Fare is the feed's cheapest fare for the ride, if it has one.
func (r Ride) Fare() (Money, bool) {
	calls := r.Trip.pattern.calls[r.From : r.To+1]
	from, to := calls[0].fareZone, calls[len(calls)-1].fareZone
	for _, f := range r.Trip.pattern.fares {
		for _, pair := range [...][2]string{{from, to}, {from, ""}, {"", to}, {}} {
			if zones, ok := f.between[pair]; ok && (zones == nil || passesExactly(calls, zones)) {
				return f.price, true
			}
		}
	}
	return Money{}, false
}

func passesExactly(calls []call, zones map[string]bool) bool {
	passed := map[string]bool{}
	for _, c := range calls {
		if c.fareZone != "" {
			passed[c.fareZone] = true
		}
	}
	return maps.Equal(passed, zones)
}

// fareRows is a fare as the feed gives it.
type fareRows struct {
	price    Money
	agency   string
	byRoute  map[*route]*fare // nil stands for every route
	lostRule bool
}

func (f *feed) readFares() error {
	seen, byID := ids{}, map[string]*fareRows{}
	var all []*fareRows
	columns := []string{"fare_id", "price", "currency_type"}
	err := f.read(table{name: "fare_attributes.txt", need: optional, columns: columns, each: func(r *row) {
		rows := &fareRows{price: readPrice(r), agency: r.text("agency_id"), byRoute: map[*route]*fare{}}
		if seen.isNew(r, "fare_id") && r.err == nil {
			byID[r.text("fare_id")], all = rows, append(all, rows)
		}
	}})
	if err != nil {
		return err
	}
	err = f.read(table{name: "fare_rules.txt", need: optional, columns: []string{"fare_id"}, each: func(r *row) {
		rows := lookUp(r, "fare_id", byID, "fare_attributes.txt")
		var on *route
		if r.text("route_id") != "" {
			on = lookUp(r, "route_id", f.routes, "routes.txt")
		}
		if r.err == nil {
			rows.addRule(on, [2]string{r.text("origin_id"), r.text("destination_id")}, r.text("contains_id"))
		}
	}, skip: func(r *row) string {
		if rows := byID[r.text("fare_id")]; rows != nil {
			rows.lostRule = true
		}
		return rowSkipped
	}})
	if err != nil {
		return err
	}
	slices.SortStableFunc(all, func(a, b *fareRows) int { return cmp.Compare(a.price.Amount, b.price.Amount) })
	for _, rows := range all {
		if len(rows.byRoute) == 0 && !rows.lostRule { // A fare without rules holds everywhere.
			rows.addRule(nil, [2]string{}, "")
		}
		f.giveToRoutes(rows)
	}
	return nil
}

func (rows *fareRows) addRule(on *route, pair [2]string, contains string) {
	if rows.byRoute[on] == nil {
		rows.byRoute[on] = &fare{price: rows.price, between: map[[2]string]map[string]bool{}}
	}
	between := rows.byRoute[on].between
	zones := between[pair]
	if contains != "" {
		if zones == nil {
			zones = map[string]bool{}
		}
		zones[contains] = true
	}
	between[pair] = zones
}

func (f *feed) giveToRoutes(rows *fareRows) {
	for on, rules := range rows.byRoute {
		if on != nil {
			on.fares = append(on.fares, rules)
			continue
		}
		for _, each := range f.routes {
			if rows.agency == "" || each.agency == "" || rows.agency == each.agency {
				each.fares = append(each.fares, rules)
			}
		}
	}
}

func readPrice(r *row) Money {
	currency, ok := money.Currency(r.text("currency_type"))
	if !ok {
		r.invalid("currency_type", "an ISO 4217 code such as EUR")
	}
	r.required("price")
	price, _ := r.decimal("price", 0, maxPrice)
	return Money{money.Amount(price, currency), currency}
}
