package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/google/uuid"
)

var asStaff = map[string]string{"Authorization": "Bearer " + adminToken}

type foundTrain struct{ Ride, Number string }

func (o bookingSite) firstTrain(t *testing.T, from, to, date string) foundTrain {
	t.Helper()
	query := url.Values{"date": {date}}
	for end, name := range map[string]string{"from": from, "to": to} {
		var found struct{ Stations []struct{ ID string } }
		askJSON(t, "GET", o.URL+"/api/stations?q="+name, nil, nil, &found)
		query.Set(end, found.Stations[0].ID)
	}
	var found struct{ Trains []foundTrain }
	askJSON(t, "GET", o.URL+"/api/trains?"+query.Encode(), nil, nil, &found)
	return found.Trains[0]
}

func returnIsCancelled(t *testing.T, shared bookingSite) {
	route := chosenRoute(t)
	site := startBookingSite(t, shared.chromium, "--timetable", route.feed)
	out := site.firstTrain(t, route.from, route.to, "2026-03-02")
	back := site.firstTrain(t, route.to, route.from, "2026-03-06")
	var placed guestOrder
	askJSON(t, "POST", site.URL+"/api/orders", map[string]string{"Idempotency-Key": uuid.NewString()}, map[string]any{
		"rides": []string{out.Ride, back.Ride},
		"passengers": []map[string]string{
			{"name": "李伟", "document": "E12345678", "class": "second"},
			{"name": "李娜", "document": "E19999978", "class": "second"},
		},
	}, &placed)
	s := newShopper(site.chromium, t, site.URL, "en", darkPhone)
	s.visit("/orders/" + placed.Order + "#" + placed.Token)
	s.pays()

	askJSON(t, "POST", site.AdminURL+"/v1/runs/2026-03-06_"+back.Number+"/cancel", asStaff, nil, nil)
	s.visit("/orders/")
	s.reads(".badge", "state.changed")
	s.tap(".order-link")
	s.has("part_refunded")
	s.reads("main", "ticket.event.run_cancelled")
	s.reads("main", "order.choice.usable")
	s.reads("[data-refund]", "refund.state.sent")
	s.counts(".ticket:not(.over)", 2)
	s.look("return-cancelled")

	// Masked, the two have one name and one document.
	s.tap("#free-refund")
	if rows := s.counts("dialog .choice", 2); !strings.Contains(rows[0], "李伟") || !strings.Contains(rows[1], "李娜") {
		t.Errorf("the tickets to refund are %q", rows)
	}
	s.tap("dialog .choice + .choice input")
	s.until(`/^\D*0$/.test(document.querySelector("dialog dd").innerText)`)
	s.look("free-refund")
	s.tap("dialog .danger")
	s.counts(".ticket:not(.over)", 1)

	s.orders(route, "2026-03-09", "Zhao Min", "E87654321")
	s.pays()
	askJSON(t, "POST", site.AdminURL+"/v1"+s.until("location.pathname")+"/revoke", asStaff, nil, nil)
	s.reloads()
	s.reads(".ticket", "ticket.event.revoked")
	s.lacks("order.reason.run_cancelled")
	s.look("revoked")
}

// fleetOf gives every train one second-class car, with one row.
func fleetOf(t *testing.T, car int, layout string) string {
	return writeFile(t, t.TempDir(), "fleet.toml", fmt.Sprintf(`currency = "CNY"
classes.second = { per_km = 46 }
trains = [{ cars = [{ class = "second", number = %d, rows = 1, layout = %q }] }]`, car, layout))
}

func trainChanges(t *testing.T, shared bookingSite) {
	route := chosenRoute(t).editable(t)
	site := startBookingSite(t, shared.chromium, "--timetable", route.feed, "--fleet", fleetOf(t, 1, "AB"))
	s := newShopper(site.chromium, t, site.URL, "zh-Hans", lightDesktop)
	s.startsOrder(route, "2026-03-03", "Li Wei", "E12345678")
	s.names(1, "Li Na", "E23456789")
	s.types("contact", "li@example.com")
	s.tap("#place")
	s.tap("#checkout")
	s.counts("#pay", 1)
	s.look("sandbox")
	s.tap("#pay")
	s.has("paid")
	s.opens(site.inbox, "li@example.com", "/orders/")
	const departure = `document.querySelector(".ride time")?.innerText`
	sold := s.until(departure)

	route.edit(t, "stop_times.txt", anHourLater, "arrival_time", "departure_time")
	site.restart()
	s.opens(site.inbox, "li@example.com", "/orders/")
	s.reads("main", "ticket.retimed")
	s.sees(".notice", sold)
	s.until(departure+` === %q`, anHourLater(sold))
	s.look("retimed")
	s.tap(".track button")
	s.sees(".stops", anHourLater(sold))
	s.visit("/orders/")
	s.sees(".order-link", anHourLater(sold))
	s.tap(".order-link")
	s.has("paid")

	site.restart("--fleet", fleetOf(t, 2, "A"))
	s.reloads()
	s.reads(".ticket:not(.over)", "ticket.event.reseated")
	s.reads(".ticket.over", "ticket.event.no_seat")
	s.reads("main", "order.choice.some_unusable")
	s.look("reseated")

	route.edit(t, "trips.txt", func(number string) string { return "X" + number }, "trip_short_name")
	site.restart()
	s.reloads()
	s.reads("main", "ticket.event.withdrawn")
	s.reads("main", "order.choice.unusable")
	s.lacks("order.about.paid")
	s.look("withdrawn")
	total := s.counts("main .total", 1)[0]
	s.tap("#free-refund")
	s.sees("dialog .total", total)
	s.tap("dialog .danger")
	s.has("refunded")
	s.sees("[data-refund=sent]", total)
}

// connectionBreaks takes train 1 of regionalFiles to Birch, and a bus from there.
func connectionBreaks(t *testing.T, shared bookingSite) {
	feed := writeRegionalFeed(t)
	site := startBookingSite(t, shared.chromium, "--timetable", feed)
	buys := func(date string) *shopper {
		s := newShopper(site.chromium, t, site.URL, "en", darkPhone)
		s.visit("/plan")
		s.searches("Alder North", "Cedar", date)
		s.reads("#results", "search.no_trains")
		s.tap("#transfers")
		s.tap(".offer[data-class=second]")
		s.names(0, "Li Wei", "E12345678")
		s.tap("#place")
		s.pays()
		return s
	}
	s := buys("2026-03-04")
	askJSON(t, "POST", site.AdminURL+"/v1/runs/2026-03-04_1/cancel", asStaff, nil, nil)
	s.reloads()
	s.has("refunded")
	notices := s.counts("section .notice", 2)
	for i, key := range []string{"ticket.event.run_cancelled", "ticket.event.connection_lost"} {
		if notices[i] != s.phrases[key] {
			t.Errorf("ride %d is explained as %q", i+1, notices[i])
		}
	}
	s.look("connection-lost")

	s = buys("2026-03-03")
	retime := func(old, moved, now string) {
		writeFile(t, feed, "stop_times.txt", strings.ReplaceAll(regionalFiles["stop_times.txt"], old, moved))
		site.restart("--now", now)
		s.reloads()
	}
	retime("09:00:00", "09:45:00", pagesNow)
	s.reads("main", "order.choice.missed_connection")
	s.look("connection-missed")
	retime("08:00:00", "07:00:00", "2026-03-03T07:30:00+01:00")
	s.reads("main", "order.choice.left_early")
	s.look("left-early")
	s.tap("#free-refund")
	s.counts("dialog .choice", 2)
	s.tap("dialog .choice input")
	s.counts("dialog .total", 1)
	s.tap("dialog .danger")
	s.has("part_refunded")
}

func anHourLater(clock string) string {
	var hour int
	var rest string
	if _, err := fmt.Sscanf(clock, "%d:%s", &hour, &rest); err != nil {
		return clock // A feed may leave a time blank.
	}
	return fmt.Sprintf("%02d:%s", hour+1, rest)
}

func waitlistEndsAndPaymentIsLate(t *testing.T, shared bookingSite) {
	route := chosenRoute(t)
	site := startBookingSite(t, shared.chromium, "--timetable", route.feed, "--fleet", fleetOf(t, 1, "A"))
	late := newShopper(site.chromium, t, site.URL, "en", darkPhone)
	late.orders(route, "2026-03-05", "Li Wei", "E12345678")
	late.has("held")
	path := late.until("location.pathname")
	late.tap("#checkout")
	late.counts("#pay", 1)
	late.look("sandbox")
	checkout := late.until("location.pathname + location.search")
	late.visit(path)
	late.tap("#cancel")
	late.tap("dialog .danger")
	late.reads("main", "order.about.cancelled")
	late.visit(checkout)
	late.tap("#pay")
	late.reads("[data-refund=sent]", "refund.returned")
	late.lacks("order.about.cancelled")
	late.look("late-payment")

	late.orders(route, "2026-03-03", "Li Wei", "E12345678")
	late.pays()
	waiting := newShopper(site.chromium, t, site.URL, "zh-Hans", darkPhone)
	waiting.startsOrder(route, "2026-03-03", "Zhao Min", "E87654321")
	waiting.types("contact", "zhao@example.com")
	waiting.tap("#place")
	waiting.reads("main", "order.about.waitlisted")

	site.restart("--now", "2026-03-04T12:00:00Z")
	waiting.reloads()
	waiting.reads("h1", "order.title.waitlist_ended")
	waiting.lacks("order.about.expired")
	waiting.look("waitlist-ended")
	late.reloads()
	late.reads("main", "order.about.over")
	late.counts("#refund", 0)
}
