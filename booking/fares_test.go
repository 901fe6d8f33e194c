package booking_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/booking"
)

// pricedFleet has four second-class seats, whose price rises when two and three have gone.
const pricedFleet = `currency = "CNY"
fares = "fares.csv"
classes.first = { per_km = 77 }
classes.second = { per_km = 46, steps = [{ sold = 50, percent = 120 }, { sold = 75, percent = 150 }] }
passengers.child = { discount_percent = 50, max_age = 13, accompanied = true }
passengers.senior = { discount_percent = 30, min_age = 60 }
passengers.student = { discount_percent = 25 }
[[trains]]
cars = [{ class = "first", rows = 1, layout = "AB" }, { class = "second", rows = 1, layout = "AB CD" }]`

func withPrices(t *testing.T) func(*booking.Config) {
	return func(c *booking.Config) {
		for name, text := range map[string]string{
			c.Fleet: pricedFleet,
			filepath.Join(filepath.Dir(c.Fleet), "fares.csv"): "from,to,second,first\nVNP,AOH,500,900",
		} {
			if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// with adds members to a form or a passenger, as name and value.
func with(o object, members ...any) object {
	for i := 0; i < len(members); i += 2 {
		o[members[i].(string)] = members[i+1]
	}
	return o
}

func prices(o answer) (text string) {
	for _, ticket := range o.Tickets {
		text += fmt.Sprint(ticket.Type, " ", ticket.Price.Amount, ";")
	}
	return text
}

func TestPassengerTypesHaveTheirFaresAndAges(t *testing.T) {
	b := openSite(t, withPrices(t)).buyer()
	train := b.train("G1", travelDay)
	equal(t, "shown", train.Classes[0].TypePrices["senior"].Amount, 35000)
	party := func(members ...any) object {
		f := form(train.Ride, "E12345678", "E22345678")
		with(passenger(f, 1), members...)
		return f
	}
	for _, wrong := range []object{
		party("type", "child"), party("type", "child", "born", "2012-03-06"),
		party("type", "child", "born", "6/3/2015"),
		party("type", "child", "born", "2026-03-02"), party("type", "senior", "born", "1966-03-07"),
		party("type", "child", "document_type", "resident_id", "document", "11010519491231002X"),
		party("type", "child", "document_type", "resident_id", "document", "11010519491231002X", "born", "2020-01-01"),
	} {
		b.order("422 invalid_order passengers[1].born", wrong)
	}
	b.order("422 invalid_order passengers[1].type", party("type", "dog"))
	alone := form(train.Ride, "E12345678")
	with(passenger(alone, 0), "type", "child", "born", "2020-01-01")
	b.order("422 invalid_order passengers[0].type", alone)

	family := form(train.Ride, "E12345678", "E22345678", "11010519491231002X", "E42345678")
	with(passenger(family, 1), "type", " Child", "born", "2012-03-07")
	with(passenger(family, 2), "type", "senior", "document_type", "resident_id")
	with(passenger(family, 3), "type", "student")
	equal(t, "quoted", b.expect("200", "POST /api/orders/quote", family).Total.Amount, 147500)
	o := b.payInSandbox(b.order("201 held", family))
	equal(t, "prices", prices(o), " 50000;child 25000;senior 35000;student 37500;")
}

func TestNobodyPaysMoreThanWasShown(t *testing.T) {
	b := openSite(t, withPrices(t)).buyer()
	early := b.train("G1", travelDay)
	pair := b.order("201 held", form(early.Ride, "E12345678", "E22345678"))
	equal(t, "before the step", pair.Total.Amount, 100000)

	b.order("409 price_changed", form(early.Ride, "E32345678"))
	b.order("409 price_changed", with(form(early.Ride, "E32345678"), "max_total", 59999))
	first := form(early.Ride, "E52345678")
	with(passenger(first, 0), "class", "first")
	equal(t, "a class without steps", b.order("201 held", first).Total.Amount, 90000)

	later := b.train("G1", travelDay)
	equal(t, "shown", later.Classes[0].Price.Amount, 60000)
	equal(t, "shown for a child", later.Classes[0].TypePrices["child"].Amount, 30000)
	b.expect("200", "GET /api/stops?ride="+later.Ride, nil)
	equal(t, "at the step", b.order("201 held", form(later.Ride, "E32345678")).Total.Amount, 60000)

	waiting := with(form(later.Ride, "E62345678", "E72345678"), "waitlist", true)
	b.order("409 price_changed", waiting)
	o := b.order("201 waitlisted", with(waiting, "max_total", 150000))
	b.about(pair, "200 cancelled", "POST /cancel", nil)
	equal(t, "from the waitlist", b.about(o, "200 held", "GET", nil).Total, o.Total)

	b.about(o, "200 cancelled", "POST /cancel", nil)
	equal(t, "once it has fallen", b.order("201 held", form(later.Ride, "E82345678")).Total.Amount, 50000)
}

func TestReloadRaisesNoPriceThatWasShown(t *testing.T) {
	b := openSite(t, nil).buyer()
	ride, shown := b.train("G1", travelDay).Ride, b.secondClassPrice()
	b.save(b.config.Fleet, shorterFleet)
	must(0, b.Reload(t.Context()))
	b.order("409 price_changed", with(form(ride, "E12345678"), "max_total", shown))
}

func TestRideKeepsItsIDWhereThereAreNoSteps(t *testing.T) {
	b := openSite(t, nil).buyer()
	ride := b.train("G1", travelDay).Ride
	b.order("201 held", form(ride, "E1000001", "E1000002", "E1000003", "E1000004", "E1000005"))
	equal(t, "once it is full", b.train("G1", travelDay).Ride, ride)
}

func alternative(ride string, members ...any) object {
	return with(object{"rides": []string{ride}}, members...)
}

func TestOrderGetsItsFirstChoiceWithRoom(t *testing.T) {
	b := openSite(t, withPrices(t)).buyer()
	g1, g3 := b.train("G1", travelDay).Ride, b.train("G3", travelDay).Ride
	gone := b.train("G1", "2026-02-28").Ride
	b.order("201 held", form(g1, "E11111111", "E21111111", "E31111111", "E41111111"))
	ranked := func(document string, alternatives ...object) object {
		return with(form(g1, document, document+"0"), "alternatives", alternatives)
	}
	wishes := []object{alternative(gone), alternative(g1, "class", "first"), alternative(g3)}
	b.order("422 invalid_order alternatives", ranked("E1234567", append(wishes, wishes...)...))
	b.order("422 invalid_order alternatives[1].rides[0]", ranked("E1234567", wishes[0], alternative("nonsense")))
	b.order("422 invalid_order alternatives[0].class", ranked("E1234567", alternative(g3, "class", "royal")))

	key := uuid.NewString()
	o := b.orderWithKey("201 held", key, ranked("E1234567", wishes...))
	equal(t, "got", fmt.Sprint(o.Alternative, o.Tickets[0].Class, o.Total.Amount), "2first180000")
	equal(t, "a retry", b.orderWithKey("201 held", key, ranked("E1234567", wishes...)).Order, o.Order)
	b.orderWithKey("422 key_reused", key, ranked("E1234567", wishes[2]))

	next := b.order("201 held", ranked("E2234567", wishes...))
	equal(t, "got", fmt.Sprint(next.Alternative, next.Tickets[0].Number), "3G3")
	b.order("409 price_changed", ranked("E3234567", wishes...))
	b.order("409 sold_out", ranked("E3234567", wishes[:2]...))

	waiting := b.order("201 waitlisted", with(ranked("E3234567", wishes[:2]...), "waitlist", true, "max_total", 150000))
	equal(t, "waits for", fmt.Sprint(len(waiting.Alternatives), waiting.Alternatives[0].Alternative), "1 2")
	b.restart()
	b.about(o, "200 cancelled", "POST /cancel", nil)
	offered := b.about(waiting, "200 held", "GET", nil)
	equal(t, "offered", fmt.Sprint(offered.Alternative, len(offered.Alternatives), offered.Total.Amount), "2 0 180000")
}

func TestSoldOutSearchOffersNearbyDays(t *testing.T) {
	b := openSite(t, func(c *booking.Config) {
		const oneSeat = `currency = "CNY"
			classes.second = { per_km = 46 }
			trains = [{ numbers = ["G1"], cars = [{ class = "second", rows = 1, layout = "A" }] }]`
		if err := os.WriteFile(c.Fleet, []byte(oneSeat), 0o600); err != nil {
			t.Fatal(err)
		}
	}).buyer()
	nearby := func(date string) string {
		return strings.Join(b.expect("200", "GET /api/trains?from=VNP&to=AOH&date="+date, nil).NearbyDays, " ")
	}
	equal(t, "with room", nearby("2026-03-14"), "")
	for _, date := range []string{"2026-03-12", "2026-03-14"} {
		b.order("201 held", form(b.train("G1", date).Ride, "E12345678"))
	}
	equal(t, "on sale and not full", nearby("2026-03-14"), "2026-03-11 2026-03-13 2026-03-15 2026-03-16")
	equal(t, "before the sale opens", nearby("2026-03-17"), "")
}
