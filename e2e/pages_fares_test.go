package e2e

import "testing"

// faresFleet sells only train G1. Its second class costs more once a seat has gone.
const faresFleet = `currency = "CNY"
round_to = 100
classes.first = { per_km = 77 }
classes.second = { per_km = 46, steps = [{ sold = 30, percent = 120 }] }
passengers.child = { discount_percent = 50, max_age = 13, accompanied = true }
[[trains]]
numbers = ["G1"]
cars = [{ class = "first", rows = 1, layout = "AB" }, { class = "second", rows = 1, layout = "ABC" }]
`

func familyRanksThenExchanges(t *testing.T, site bookingSite) {
	fleet := writeFile(t, t.TempDir(), "fleet.toml", faresFleet)
	demo := start(t, "demo", "--windows", "1", "--now", pagesNow, "--fleet", fleet)
	rival := newShopper(site.chromium, t, demo.URL, "en", lightDesktop)
	rival.visit("/")
	rival.searches("Beijing", "Shanghai", "2026-03-05")

	s := newShopper(site.chromium, t, demo.URL, "zh-Hans", darkPhone)
	s.visit("/")
	s.sees("a[href='/plan']", "")
	s.visit("/plan")
	s.reads(".banner", "line.waiting")
	s.searches("Beijing", "Shanghai", "2026-03-05")
	s.tap(".offer[data-class=first]")
	s.names(0, "Li Wei", "E12345678")
	s.names(1, "Li Na", "E22345678")
	s.picks("passengers[1].type", "child")
	s.picks("passengers[1].born", "2012-03-01")
	s.tap("#place")
	s.reads(".error", "invalid.born")
	s.picks("passengers[1].born", "2018-03-01")
	s.tap("#add-alternative")
	s.tap("#later")
	s.sees(".days h2", "6")
	s.tap(".offer[data-class=first]")
	s.tap("#add-alternative")
	s.sees(".days h2", "6")
	s.tap("#earlier")
	s.sees(".days h2", "5")
	s.tap(".offer[data-class=second]")
	s.tap("[data-action=raise]")
	s.reads("#alternatives li:first-child", "class.second")
	s.tap("#place")
	s.reads(".outcome", "checkout.in_line")
	s.look("alternatives")

	rival.tap(".offer[data-class=first]")
	rival.names(0, "Wang Fang", "R1000001")
	rival.names(1, "Wang Gang", "R1000002")
	rival.names(2, "Wang Hong", "R1000003")
	rival.picks("passengers[2].class", "second")
	rival.tap("#place")
	rival.pays()

	s.reads(".banner", "line.admitted")
	shown := s.counts("#alternatives li", 2)[0]
	s.tap("#place")
	s.reads(".outcome", "checkout.prices_rose")
	if s.counts("#alternatives li", 2)[0] == shown {
		t.Errorf("the alternative still shows the earlier price: %s", shown)
	}
	s.tap("#place")
	s.reads("main", "alternative.given")
	s.pays()
	s.reads(".ticket", "passenger_type.child")
	earlier := s.until("location.pathname")

	s.tap("#exchange")
	s.look("exchange-which")
	s.tap("dialog [type=submit]")
	s.reads(".offer:disabled", "offer.full")
	s.counts("#nearby button", 6)
	s.look("exchange-search")
	s.tap("#nearby button:last-child")
	s.tap(".offer[data-class=first]:enabled")
	s.reads("#quote", "exchange.fee_moves")
	s.look("exchange-quote")
	s.tap("#place")
	s.reads("main", "exchange.held")
	s.look("exchange-held")
	s.pays()

	s.visit(earlier)
	s.has("exchanged")
	s.look("exchanged")
	s.tap("#successor-0")
	s.reads("main", "exchange.replaces")

	s.tap("#refund")
	s.tap("dialog [type=checkbox]")
	s.reads("dialog [role=status]", "problem.companion_needed")
	s.tap("dialog [type=submit]")
	s.reads("dialog .outcome", "problem.companion_needed")
}
