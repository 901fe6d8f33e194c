package booking_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

const (
	counter = "/v1/channels/counter"
	// returnsAt is two hours before G1 leaves.
	returnsAt = travelDay + " 05:00"
)

type sale struct {
	Order, State, Code, Field string
	Total, Refunded           money
	Tickets                   []ticket
}

func quota(places int) string {
	return fmt.Sprintf(`{"channel": "Counter", "class": "second", "places": %d, "returns_before": "2h"}`, places)
}

// saleOf sells second class on the whole of G1.
func saleOf(reference string, documents ...string) string {
	var passengers []string
	for _, document := range documents {
		passengers = append(passengers, fmt.Sprintf(`{"name": "Li Wei", "document": %q, "class": "second"}`, document))
	}
	const body = `{"reference": %q, "run": "` + travelDay + `_G1", "passengers": [%s]}`
	return fmt.Sprintf(body, reference, strings.Join(passengers, ","))
}

func (s *site) sell(status int, channel, body string) sale {
	s.t.Helper()
	return as[sale](s, testSecret, status, "POST /v1/channels/"+channel+"/orders", body)
}

// load gives second class on G1's first and last legs, as paid, held and on sale.
func (s *site) load() string {
	type class struct {
		Paid, Held int
		OnSale     int `json:"on_sale"`
	}
	legs := as[struct{ Legs []struct{ Classes []class } }](s, testSecret, 200, "GET "+g1+"/load", "").Legs
	return fmt.Sprint(legs[0].Classes[1], legs[len(legs)-1].Classes[1])
}

func TestChannelSellsOnceFromTheSameSeatsAndSeesOnlyItsOwn(t *testing.T) {
	b := openSite(t, nil).buyer()
	token, ride := b.hire("till-1", "support", "counter"), b.train("G1", travelDay).Ride
	online := b.order("201 held", form(ride, "E12345678"))

	var copies sync.WaitGroup
	for range 5 {
		copies.Go(func() { b.admin("POST "+counter+"/orders", token, saleOf("r1", "E22345678", "E32345678")) })
	}
	copies.Wait()
	b.restart()
	sold := as[sale](b.site, token, 201, "POST "+counter+"/orders", saleOf("r1", "e2234 5678", "E32345678"))
	equal(t, "at the same fare", sold.Total.Amount, 2*online.Total.Amount)
	equal(t, "load", b.load(), "{2 1 2} {2 1 2}")

	equal(t, "another sale", b.sell(422, "counter", saleOf("r1", "E42345678")).Code, "key_reused")
	equal(t, "one person twice", b.sell(409, "counter", saleOf("r2", "E12345678")).Code, "passenger_conflict")
	equal(t, "too many", b.sell(409, "counter", saleOf("r2", "E42345678", "E52345678", "E62345678")).Code, "sold_out")
	equal(t, "no document", b.sell(422, "counter", saleOf("r2", "")).Field, "passengers[0].document")
	early := strings.Replace(saleOf("r2", "E42345678"), travelDay, "2026-04-30", 1)
	equal(t, "before the sale opens", b.sell(409, "counter", early).Code, "not_on_sale")
	other := b.sell(201, "agency", saleOf("r1", "E42345678"))
	for _, number := range []string{online.Order, other.Order} {
		as[sale](b.site, token, 404, "GET "+counter+"/orders/"+number, "")
	}

	tickets := fmt.Sprintf(`{"tickets": [%q]}`, sold.Tickets[0].ID)
	refunded := as[sale](b.site, token, 200, "POST "+counter+"/orders/"+sold.Order+"/refund", tickets).Refunded.Amount
	equal(t, "less the fee", refunded, online.Total.Amount-online.Total.Amount*5/100)
	as[sale](b.site, token, 409, "POST "+counter+"/orders/"+sold.Order+"/refund", tickets)
	b.staff(200, "GET /v1/refunds/failed", "", `"refunds":[]`)

	b.staff(200, "POST "+g1+"/cancel", "")
	b.awaitSettled()
	b.staff(200, "GET /v1/refunds/failed", "", `"problem":"channel"`, "through counter, reference r1", "through agency")
	b.staff(200, "POST /v1/refunds/"+sold.Order+"-refund-2/settle", "")
	equal(t, "books", b.books("2026-03-01"), fmt.Sprintf("open; agency CNY %d 0 0 0; counter CNY %d %d %d 0",
		other.Total.Amount, sold.Total.Amount, refunded+online.Total.Amount, online.Total.Amount-refunded))
}

func TestReportedSeatsStaySoldWhenTheirCarIsReleased(t *testing.T) {
	b := openSite(t, nil).buyer()
	b.staff(200, "POST "+g1+"/keep", `{"cars": [2]}`)
	report := func(status int, reference, to, seats string) sale {
		t.Helper()
		const body = `{"reference": %q, "run": "` + travelDay + `_G1", "to": %q, "passengers": [%s]}`
		return as[sale](b.site, testSecret, status, "POST "+counter+"/reports", fmt.Sprintf(body, reference, to, seats))
	}
	const a, c = `{"car": 2, "seat": "1a", "price": 500}`, `{"car": 2, "seat": "1C", "price": 700}`
	equal(t, "at the channel's prices", report(201, "r1", "", a+","+c).Total.Amount, 1200)
	report(201, "r2", "NKH", `{"car": 2, "seat": "1B"}`)
	equal(t, "sold twice", report(409, "r3", "NKH", `{"car": 2, "seat": "1D"},`+a).Code, "seat_taken")
	equal(t, "named twice", report(422, "r3", "", a+","+a).Field, "passengers[1].seat")
	equal(t, "no such seat", report(422, "r3", "", `{"car": 2, "seat": "7A"}`).Field, "passengers[0].seat")
	equal(t, "no such stop", report(422, "r3", "VNP", a).Field, "to")
	equal(t, "while kept", b.load(), "{3 0 0} {2 0 0}")

	b.restart()
	b.staff(200, "POST "+g1+"/release", `{"cars": [2]}`)
	equal(t, "once released", b.load(), "{3 0 2} {2 0 3}")
	ride := b.train("G1", travelDay).Ride
	o := b.order("201 held", form(ride, "E12345678", "E22345678"))
	equal(t, "what was left", o.Tickets[0].Seats[0].Seat+o.Tickets[1].Seats[0].Seat, "1D1F")
	b.order("409 sold_out", form(ride, "E32345678"))
	status, list := b.admin("GET "+g1+"/passengers.csv", testSecret, "")
	equal(t, list, fmt.Sprint(status, strings.Count(list, "\n2,1")), "200 3")
}

func TestQuotaIsTheChannelsUntilItReturnsToTheWaitlist(t *testing.T) {
	b := openSite(t, nil).buyer()
	ride := b.train("G1", travelDay).Ride
	b.payInSandbox(b.order("201 held", form(ride, "E10000000")))
	b.staff(409, "POST "+g1+"/quota", quota(5), "sold_out")
	b.staff(422, "POST "+g1+"/quota", strings.Replace(quota(1), "2h", "200h", 1), "has passed")
	b.staff(422, "POST "+g1+"/quota", strings.Replace(quota(1), "second", "standing", 1), `"field":"class"`)
	b.staff(204, "POST "+g1+"/quota", quota(4))
	b.order("409 sold_out", form(ride, "E20000000"))
	b.sell(409, "agency", saleOf("r1", "E20000000"))
	b.sell(201, "counter", saleOf("r1", "E20000000"))

	b.staff(200, "POST "+g1+"/keep", `{"cars": [2]}`)
	b.sell(409, "counter", saleOf("r2", "E30000000"))
	b.staff(200, "POST "+g1+"/release", `{"cars": [2]}`)
	b.staff(204, "POST "+g1+"/quota", quota(3))
	b.staff(200, "GET "+counter+"/runs/"+travelDay+"_G1", "", `"remaining":3,"in_quota":2`)
	b.payInSandbox(b.order("201 held", form(ride, "E30000000")))
	waiting := form(ride, "E40000000")
	waiting["waitlist"] = true
	o := b.order("201 waitlisted", waiting)

	b.config.Now = travelDay + "T04:50:00+08:00"
	b.restart()
	b.staff(200, "GET "+g1, "", `"places":3,"remaining":2,"returns_at":"`+travelDay+`T05:00:00+08:00"`)
	equal(t, "before its time", b.load(), "{3 0 0} {3 0 0}")
	b.config.Now = travelDay + "T05:00:00+08:00"
	b.restart()
	testenv.Eventually(t, "the quota to return", func() bool { return b.load() == "{3 1 1} {3 1 1}" })
	b.about(o, "200 held", "GET", nil)
	b.order("201 held", form(ride, "E50000000"))
	b.sell(409, "counter", saleOf("r2", "E60000000"))
}

func TestChannelAsksWhatTheShopWould(t *testing.T) {
	s := openSite(t, withPrices(t))
	typed := func(reference, document, kind string) string {
		return strings.Replace(saleOf(reference, document), `"class"`, `"type": "`+kind+`", "class"`, 1)
	}
	equal(t, "a child", s.sell(201, "counter", typed("r1", "E10000000", "Child")).Total.Amount, 25000)
	equal(t, "a typing error", s.sell(422, "counter", typed("r2", "E20000000", "chlid")).Field, "passengers[0].type")
	equal(t, "an adult", s.sell(201, "counter", saleOf("r2", "E20000000")).Total.Amount, 50000)
	equal(t, "once it is half full", s.sell(201, "counter", saleOf("r3", "E30000000")).Total.Amount, 60000)
}

func TestQuotaCanBeFilledAgainUnderANewFleet(t *testing.T) {
	s := openSite(t, nil)
	s.staff(204, "POST "+g1+"/quota", quota(2))
	// The quota's seats in car 2 become first class.
	swapped := strings.NewReplacer(`class = "first"`, `class = "second"`, `class = "second"`, `class = "first"`,
		`layout = "A"`, `layout = "ABC"`)
	s.save(s.config.Fleet, swapped.Replace(smallFleet))
	must(0, s.Reload(t.Context()))
	const offer = "GET " + counter + "/runs/" + travelDay + "_G1"
	s.staff(200, offer, "", `"remaining":3,"in_quota":0`)
	s.staff(204, "POST "+g1+"/quota", quota(2))
	s.staff(200, offer, "", `"remaining":3,"in_quota":2`, `"remaining":5,"in_quota":0`)
}
