package e2e

import (
	"strings"
	"testing"
)

// losesNextAnswer lets the next order reach the server, and then fails it as a dropped connection does.
func (s *shopper) losesNextAnswer() {
	s.t.Helper()
	s.until(`(real => window.fetch = async (url, request) => {
		const response = await real(url, request);
		if (url !== "/api/orders") return response;
		window.fetch = real;
		throw new TypeError("Failed to fetch");
	})(fetch.bind(window))`)
	s.tap("#place")
	s.reads(".outcome", "problem.offline")
}

func lostAnswer(t *testing.T, shared bookingSite) {
	route := chosenRoute(t)
	site := startBookingSite(t, shared.chromium, "--timetable", route.feed)
	s := newShopper(site.chromium, t, site.URL, "zh-Hans", darkPhone)
	s.startsOrder(route, "2026-03-03", "Li Wie", "E12345678")
	s.losesNextAnswer()
	s.types("passengers[0].name", "Li Wei")
	s.tap("#place")
	s.reads(".outcome", "earlier.edited")
	s.look("earlier-order")
	s.tap("#replace-earlier")
	s.tap("dialog .danger")
	s.has("held")
	s.sees(".ticket", "Wei")

	s.startsOrder(route, "2026-03-05", "Li Wei", "E12345678")
	s.losesNextAnswer()
	s.reloads()
	s.reads(".outcome", "earlier.same")
	s.tap("#open-earlier")
	s.has("held")

	s.visit("/orders/")
	got := strings.Join(s.counts(".order-link .badge", 3), " ")
	if held := s.phrases["state.held"]; got != held+" "+held+" "+s.phrases["state.cancelled"] {
		t.Errorf("the device's orders are: %s", got)
	}
}

func loginEnds(t *testing.T, shared bookingSite) {
	route := chosenRoute(t)
	site := startBookingSite(t, shared.chromium, "--timetable", route.feed)
	account := map[string]string{"username": "zhao", "password": "correct horse"}
	askJSON(t, "POST", site.URL+"/api/account", nil, account, nil)
	s := newShopper(site.chromium, t, site.URL, "zh-Hans", lightDesktop)
	s.visit("/account/")
	s.logsIn("zhao", "correct horse")
	s.counts("#logout", 1)
	s.startsOrder(route, "2026-03-03", "Zhao Min", "E87654321")
	s.types("contact", "zhao@example.com")
	s.sees("#buyer", "zhao")

	elsewhere := newShopper(site.chromium, t, site.URL, "en", darkPhone)
	elsewhere.visit("/account/")
	elsewhere.logsIn("zhao", "correct horse")
	elsewhere.tap("#edit")
	elsewhere.types("password", "battery staple")
	elsewhere.types("current_password", "correct horse")
	elsewhere.tap("dialog [type=submit]")
	elsewhere.counts("dialog", 0)

	s.tap("#place")
	s.reads(".outcome", "problem.login_ended")
	s.look("login-ended")
	s.tap("#log-in")
	s.logsIn("zhao", "battery staple")
	s.counts("dialog", 0)
	s.tap("#place")
	s.pays()
	path := s.until("location.pathname")
	elsewhere.visit("/orders/")
	elsewhere.counts(".order-link", 1)

	// Release 0.1.0 left the token of an account's order on the device.
	s.opens(site.inbox, "zhao@example.com", path)
	s.has("paid")
	s.until(`window.kept ??= fetch("/api%s?reveal=true").then(r => r.json()).then(({order, token}) =>
		localStorage["booking.v1.orders"] = JSON.stringify([{order, token}])), localStorage["booking.v1.orders"]`, path)
	s.tap("nav a[href='/account/']")
	s.tap("#logout")
	s.reads("h1", "login.title")
	s.until(`localStorage["booking.v1.orders"] === "[]"`)
	s.until(`setTimeout(() => history.back()), true`)
	s.reads("main", "problem.not_yours")
	s.visit("/orders/")
	s.reads("main", "orders.none")

	// A login may also end without the server's seeing its cookie again.
	elsewhere.startsOrder(route, "2026-03-05", "Zhao Min", "E87654321")
	elsewhere.until(`fetch("/api/logout", {method: "POST"}).then(() => window.ended = true), window.ended`)
	elsewhere.tap("#place")
	elsewhere.tap("#as-guest")
	elsewhere.has("held")
	elsewhere.counts("#link", 1)
}
