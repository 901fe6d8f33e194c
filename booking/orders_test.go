package booking_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/internal/testenv"
)

func TestGuestHoldsPaysAndRefunds(t *testing.T) {
	s := openSite(t, nil)
	b := s.buyer()
	equal(t, "at first", b.remaining(travelDay), "sleeper 2, second 5, first 1, standing 1")
	body := form(b.train("G1", travelDay).Ride, "E12345689", "E22345678", "E32345678", "E42345678")
	passenger(body, 2)["class"], passenger(body, 2)["berth"], passenger(body,
		3)["class"] = "sleeper", "Upper", "standing"
	body["contact"] = "li@example.com"
	o := b.order("201 held", body)
	equal(t, "seats", fmt.Sprint(o.Tickets[0].Seats, o.Tickets[1].Seats, o.Tickets[2].Seats, o.Tickets[3].Seats),
		"[{1A }] [{1B }] [{1A-upper upper}] []")
	equal(t, "masked", o.Tickets[0].Passenger+" "+o.Tickets[0].Document, "L* Wei E1*****89")
	equal(t, "price", o.Tickets[0].Price, b.train("G1", travelDay).Classes[1].Price)
	equal(t, "while held", b.remaining(travelDay), "sleeper 1, second 3, first 1, standing 0")

	refund := object{"tickets": []string{o.Tickets[0].ID, o.Tickets[0].ID}}
	b.about(o, "409 wrong_state", "POST /refund", refund)
	b.payInSandbox(o)
	b.about(o, "409 wrong_state", "POST /cancel", nil)
	b.about(o, "409 wrong_state", "POST /pay", nil)
	b.about(o, "422 invalid_refund tickets", "POST /refund", object{"tickets": []string{o.Order + "-5"}})
	quote := b.about(o, "200", "GET /refund?tickets="+o.Tickets[0].ID, nil)
	equal(t, "fee", quote.Fee.Amount, o.Tickets[0].Price.Amount/20)
	b.about(o, "409 fee_changed", "POST /refund", object{"tickets": refund["tickets"], "max_fee": quote.Fee.Amount - 1})
	equal(t, "refunded", b.about(o, "200 part_refunded", "POST /refund", refund).Refunded, quote.Refund)
	b.about(o, "409 wrong_state", "POST /refund", refund)
	s.restart()
	equal(t, "after the refund", b.remaining(travelDay), "sleeper 1, second 4, first 1, standing 0")
	equal(t, "after a restart", b.about(o, "200 part_refunded", "GET", nil).Tickets[1].Passenger, "L* Wei")

	for _, path := range append(must(filepath.Glob(filepath.Join(s.config.Data, "*"))), s.log) {
		for _, plain := range []string{"Li Wei", "E12345689", "li@example.com"} {
			if bytes.Contains(must(os.ReadFile(path)), []byte(plain)) {
				t.Errorf("%s has %q in the clear", path, plain)
			}
		}
	}
}

func TestSameKeyGivesTheSameOrder(t *testing.T) {
	s := openSite(t, nil)
	b, key := s.buyer(), uuid.NewString()
	ride := b.train("G1", travelDay).Ride
	first := b.orderWithKey("201 held", key,
		form(ride, "E12345678", "E20000000", "E30000000", "E40000000", "E50000000"))
	b.order("409 sold_out", form(ride, "E60000000"))
	retyped := form(ride, "e1234 5678", "Ｅ２００００００0", "E30000000", "E40000000", "E50000000")
	again := b.orderWithKey("201 held", strings.ToUpper(key), retyped)
	equal(t, "the retry", again.Order+again.Token+again.PayBy.String(), first.Order+first.Token+first.PayBy.String())
	b.orderWithKey("422 key_reused", key, form(ride, "E12345678"))
	s.member("other", "E99999999").orderWithKey("422 key_reused", key, retyped)

	s.config.Now = "2026-03-07T09:00:00+08:00"
	s.restart()
	b.order("409 not_on_sale", retyped)
	b.about(first, "409 wrong_state", "POST /cancel", nil)
	equal(t, "once the train has left", b.orderWithKey("201 expired", key, retyped).Order, first.Order)
}

func TestCheckFindsALostAnswerAndHoldsNothing(t *testing.T) {
	s := openSite(t, nil)
	b, key := s.buyer(), uuid.NewString()
	body := form(b.train("G1", travelDay).Ride, "E12345678")
	check := func(want string, body object) answer {
		t.Helper()
		return b.expect(want, "POST /api/orders/check", body, "Idempotency-Key", key)
	}
	check("204", body)
	equal(t, "after a check", b.remaining(travelDay), "sleeper 2, second 5, first 1, standing 1")
	lost := b.orderWithKey("201 held", key, body)
	b = s.member("since", "E22345678")
	found := check("200 held", body)
	equal(t, "the order", found.Order+found.Token, lost.Order+lost.Token)
	check("422 key_reused", form(b.train("G1", travelDay).Ride, "E22345678"))

	key = ""
	check("204", body) // It does not tell who has a ticket.
	check("204", form(b.train("G1", "2026-04-01").Ride, "E12345678"))
	check("409 not_on_sale", form(b.train("G1", "2026-02-28").Ride, "E12345678"))
	passenger(body, 0)["class"] = "deck"
	check("422 invalid_order passengers[0].class", body)
}

func TestCheckForeseesRefusalsFromTheAccountsOwnOrdersOnly(t *testing.T) {
	s := openSite(t, func(c *booking.Config) { c.MaxUnpaid = 2 })
	li, stranger := s.member("li", "E12345678"), s.member("wang", "E22345678")
	const check = "POST /api/orders/check"
	ride, tomorrow := li.train("G1", travelDay).Ride, li.train("G1", "2026-03-07").Ride
	li.order("201 held", form(ride, "E12345678"))
	for _, same := range []string{ride, li.train("G101", travelDay).Ride} {
		li.expect("409 passenger_conflict", check, form(same, "E3234", "E12345678"))
		li.order("409 passenger_conflict", form(same, "E3234", "E12345678"))
		li.expect("204", check, form(same, "E3234"))
		stranger.expect("204", check, form(same, "E12345678"))
		s.buyer().expect("204", check, form(same, "E12345678"))
	}
	li.expect("204", check, form(tomorrow, "E12345678"))
	li.order("201 held", form(tomorrow, "E12345678"))
	li.expect("409 too_many_unpaid", check, form(tomorrow, "E3234"))
}

func TestOrderThatNeverLeftTheWaitlistSaysSo(t *testing.T) {
	b := openSite(t, nil).buyer()
	body := form(b.train("G1", travelDay).Ride, "E1000", "E2000", "E3000", "E4000", "E5000", "E6000")
	body["waitlist"] = true
	waiting, held := b.order("201 waitlisted", body), b.order("201 held", form(body["rides"].([]string)[0], "E7000"))
	b.config.Now = "2026-03-07T09:00:00+08:00"
	b.restart()
	equal(t, "the waiting one", b.about(waiting, "200 expired", "GET", nil).Reason, "waitlist_ended")
	equal(t, "the hold", b.about(held, "200 expired", "GET", nil).Reason, "")
}

func TestSlowCommitAnswersQueuedAndTheNumberGivesTheResult(t *testing.T) {
	s := openSite(t, nil)
	b := s.buyer()
	body := form(b.train("G1", travelDay).Ride, "E12345678")
	db := must(database.Open(t.Context(), database.Config{Dir: s.config.Data}))
	defer db.Close()
	blocker := must(db.BeginTx(t.Context(), nil)) // It holds SQLite's write lock.
	first := b.expect("202 queued", "POST /api/orders", body, "Idempotency-Key", uuid.NewString())
	second := b.expect("202 queued", "POST /api/orders", body, "Idempotency-Key", uuid.NewString())
	b.about(first, "200 queued", "GET", nil)
	equal(t, "before the commit", b.remaining(travelDay), "sleeper 2, second 5, first 1, standing 1")

	equal(t, "letting go", blocker.Rollback(), nil)
	testenv.Eventually(t, "both decisions", func() bool {
		return b.send("GET /api/orders/"+second.Order, nil, "Order-Token", second.Token).State != "queued"
	})
	b.about(first, "200 held", "GET", nil)
	equal(t, "the second", b.about(second, "200 rejected", "GET", nil).Reason, "passenger_conflict")
}

func TestBadOrdersNameTheField(t *testing.T) {
	b := openSite(t, nil).buyer()
	ride := b.train("G1", travelDay).Ride
	for _, bad := range []struct {
		field string
		value any
	}{
		{"rides", []string{}}, {"rides", ride}, {"rides[0]", []string{"nonsense"}}, {"rides[1]", []string{ride, ride}},
		{"passengers", nil}, {"passengers", make([]object, 10)}, {"contact", "li at example"}, {"waitlist", "yes"},
		{"passengers[1].name", " "}, {"passengers[1].name", "a\x00b"},
		{"passengers[1].document", "e1234-5678"}, {"passengers[1].document", ""},
		{"passengers[1].document_type", "library card"}, {"passengers[1].class", "deck"},
		{"passengers[1].seat_letter", "window"},
		{"passengers[1].berth", "lowr"},
	} {
		body := form(ride, "E12345678", "E22345678")
		if name, ok := strings.CutPrefix(bad.field, "passengers[1]."); ok {
			passenger(body, 1)[name] = bad.value
		} else {
			name, _, _ = strings.Cut(bad.field, "[")
			body[name] = bad.value
		}
		b.order("422 invalid_order "+bad.field, body)
	}
	b.orderWithKey("422 invalid_order Idempotency-Key", "", form(ride, "E12345678"))
	b.order("400 bad_json", []byte("{"))
	b.order("413 too_large", bytes.Repeat([]byte(" "), 17<<10))
	b.expect("400 invalid_query to", "GET /api/trains?from=VNP&to=nowhere&date="+travelDay, nil)
	b.expect("400 invalid_query date", "GET /api/trains?from=VNP&to=AOH&date=2026-02-30", nil)
	equal(t, "after all that", b.remaining(travelDay), "sleeper 2, second 5, first 1, standing 1")
}

func TestNobodyTouchesAnothersOrder(t *testing.T) {
	s := openSite(t, nil)
	owner, stranger := s.member("owner", "E12345678"), s.member("stranger", "E22345678")
	ride := owner.train("G1", travelDay).Ride
	o, own := owner.order("201 held", form(ride, "E12345678")), stranger.order("201 held", form(ride, "E22345678"))
	for _, route := range []string{
		"GET", "POST /pay", "POST /cancel", "GET /refund?tickets=" + o.Tickets[0].ID, "POST /refund",
	} {
		stranger.about(answer{Order: o.Order, Token: own.Token}, "403 not_yours", route, object{})
		s.buyer().about(answer{Order: o.Order}, "403 not_yours", route, object{})
	}
	stranger.payInSandbox(own)
	stranger.about(own, "422 invalid_refund tickets", "POST /refund", object{"tickets": []string{o.Tickets[0].ID}})
	owner.expect("403 cross_origin", "POST /api/orders/"+o.Order+"/cancel", nil, "Sec-Fetch-Site", "cross-site")
	owner.expect("200 cancelled", "POST /api/orders/"+o.Order+"/cancel", nil)
	owner.expect("404 unknown_order", "GET /api/orders/7312000417", nil)

	for _, route := range []string{"GET /metrics", "GET /v1/orders/" + o.Order} {
		refused, _ := s.admin(route, "wrong", "")
		allowed, _ := s.admin(route, testSecret, "")
		equal(t, route, [2]int{refused, allowed}, [2]int{http.StatusUnauthorized, http.StatusOK})
	}
	_, metrics := s.admin("GET /metrics", testSecret, "")
	for _, line := range []string{
		"queue_depth 0", "commit_seconds_count ", `orders{state="paid"} 1`, `decisions_total{outcome="held"} 2`,
	} {
		equal(t, line, strings.Contains(metrics, "stanchion_booking_"+line), true)
	}
}

func TestSaleOpensDailyAndClosesBeforeDeparture(t *testing.T) {
	s := openSite(t, func(c *booking.Config) {
		c.Now, c.ReleaseAt, c.PresaleDays = "2026-03-01T06:56:00+08:00", "08:30", 5
	})
	b := s.buyer()
	equal(t, "last date", b.expect("200", "GET /api/config", nil).LastDate, "2026-03-05")
	equal(t, "opening", b.train("G1", travelDay).OpensAt, "2026-03-01T08:30:00+08:00")
	for date, sale := range map[string]string{"2026-03-01": "closed", travelDay: "not_yet"} { // G1 leaves at 07:00.
		equal(t, date, b.train("G1", date).Sale, sale)
		equal(t, date, b.order("409 not_on_sale", form(b.train("G1", date).Ride, "E12345678")).Sale, sale)
	}
	b.order("201 held", form(b.train("G1", "2026-03-05").Ride, "E12345678"))
	s.config.Now = "2026-03-01T08:30:00+08:00"
	s.restart()
	b.order("201 held", form(b.train("G1", travelDay).Ride, "E12345678"))
}

func TestTransferFromSearchCanBeOrdered(t *testing.T) {
	b := openSite(t, nil).buyer()
	transfers := b.expect("200", "GET /api/transfers?from=TIP&to=AOH&date="+travelDay, nil).Transfers
	if len(transfers) == 0 {
		t.Fatal("no transfer is found")
	}
	first, second := transfers[0].Trains[0], transfers[0].Trains[1]
	equal(t, "time to change", second.Departs.Sub(first.Arrives) >= 20*time.Minute, true)
	body := form(first.Ride, "E12345678")
	body["rides"], passenger(body, 0)["connection_class"] = []string{first.Ride, second.Ride}, "first"
	o := b.order("201 held", body)
	equal(t, "classes", o.Tickets[0].Class+" "+o.Tickets[1].Class, "second first")

	ride := b.train("G1", travelDay).Ride
	equal(t, "stops", len(b.expect("200", "GET /api/stops?ride="+ride, nil).Stops), 4)
	car := b.expect("200", "GET /api/cars/2?ride="+ride, nil)
	equal(t, "car", fmt.Sprint(car.Layout, len(car.Seats)), "ABC DF5")
	b.expect("404 unknown_car", "GET /api/cars/9?ride="+ride, nil)
	b.expect("404 unknown_ride", "GET /api/stops?ride=nonsense", nil)
}

func TestBadSettingsNameTheirFlag(t *testing.T) {
	for key, spoil := range map[string]func(*booking.Config){
		"gateway":     func(c *booking.Config) { c.NoGateway = false },
		"no_gateway":  func(c *booking.Config) { c.Gateway = "http://127.0.0.1:8081" },
		"payments":    func(c *booking.Config) { c.Payments = "cash" },
		"now":         func(c *booking.Config) { c.Payments, c.Now = "stripe", "2026-03-01T09:00:00Z" },
		"hold":        func(c *booking.Config) { c.Hold = 0 },
		"release_at":  func(c *booking.Config) { c.ReleaseAt = "25:00" },
		"refund_fees": func(c *booking.Config) { c.RefundFees = "48h=5%" },
		"public_url":  func(c *booking.Config) { c.PublicURL = "tickets.example.com" },
	} {
		config := booking.Defaults()
		config.NoGateway = true
		if spoil(&config); !strings.HasPrefix(fmt.Sprint(config.Check()), key+": ") {
			t.Errorf("%s: got %v", key, config.Check())
		}
	}
}
