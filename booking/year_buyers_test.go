package booking_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/booking/internal/payments"
	"github.com/stanchion/stanchion/booking/internal/payments/stripetest"
	"github.com/stanchion/stanchion/internal/testenv"
)

// receipt is an order as its buyer last saw it.
type receipt struct {
	Order, Token, State, Code string
	Alternative               int
	Total                     money
	Exchange                  exchange
	Tickets                   []receiptTicket
	atCounter                 bool
}

type receiptTicket struct {
	ID, State, Ride, Number, Class, Type, Change, Passenger string
	Price                                                   money
	Departs                                                 time.Time
	Exchangeable                                            bool
	From, To                                                struct{ ID string }
	Seats                                                   []struct {
		Car            int
		Seat, From, To string
	}
}

func (o *receipt) paidTickets() []receiptTicket {
	return slices.DeleteFunc(slices.Clone(o.Tickets), func(t receiptTicket) bool { return t.State != "paid" })
}

// runOf is the service date and the train's number, with which a ride's id starts.
func runOf(ride string) string { return strings.Join(strings.Split(ride, "_")[:2], "_") }

// call sends a request again for as long as the backend is down, busy or undecided, as a good client does.
func (y *year) call(into any, address, route string, body any, header ...string) (status int) {
	method, path, _ := strings.Cut(route, " ")
	url := "http://" + address + path
	sent, raw := body.([]byte)
	if !raw && body != nil {
		sent = must(json.Marshal(body))
	}
	var text []byte
	testenv.Eventually(y.t, "an answer to "+route, func() bool {
		request := must(http.NewRequestWithContext(y.t.Context(), method, url, bytes.NewReader(sent)))
		for pair := range slices.Chunk(header, 2) {
			request.Header.Set(pair[0], pair[1])
		}
		response, err := y.client.Do(request)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		text, err = io.ReadAll(response.Body)
		status = response.StatusCode
		return err == nil && status != http.StatusServiceUnavailable && status != http.StatusAccepted
	})
	if whole, ok := into.(*string); ok {
		*whole = string(text)
	} else if status >= 500 || into != nil && json.Unmarshal(text, into) != nil {
		y.t.Fatalf("%s gave %d %s", route, status, text)
	}
	return status
}

func (y *year) staff(into any, route string, body any) int {
	return y.call(into, y.node.Config.AdminListen, route, body, "Authorization", "Bearer "+testSecret)
}

// about takes a route such as "POST /pay".
func (y *year) about(into any, o *receipt, route string, body any) int {
	method, path, _ := strings.Cut(route, " ")
	return y.call(into, y.node.Config.Listen, method+" /api/orders/"+o.Order+path, body, "Order-Token", o.Token)
}

func (y *year) look(o *receipt) receipt {
	seen := receipt{Order: o.Order, Token: o.Token, atCounter: o.atCounter}
	y.about(&seen, o, "GET", nil)
	return seen
}

// expect looks at an order, which must be in one of some states.
func (y *year) expect(o *receipt, states ...string) {
	if *o = y.look(o); !slices.Contains(states, o.State) {
		y.t.Fatalf("order %s is %s, and should be %v", o.Order, cmp.Or(o.Code, o.State), states)
	}
}

// journey is a train that is on sale between two of its stops.
type journey struct {
	train
	from, to string
}

func (y *year) search(from, to string, daysAhead int) []train {
	var found answer
	date := y.today.AddDate(0, 0, daysAhead).Format(time.DateOnly)
	y.call(&found, y.node.Config.Listen, "GET /api/trains?from="+from+"&to="+to+"&date="+date, nil)
	return slices.DeleteFunc(found.Trains, func(t train) bool { return t.Sale != "open" })
}

func pickOne[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

// findJourney looks from one to so many days ahead.
func (y *year) findJourney(r *rand.Rand, days int) journey {
	for range 1000 {
		stops := y.stops[pickOne(r, yearTrains...)]
		from := r.IntN(len(stops) - 1)
		to := pickOne(r, stops[from+1:]...)
		if found := y.search(stops[from], to, 1+r.IntN(days)); len(found) > 0 {
			return journey{pickOne(r, found...), stops[from], to}
		}
	}
	panic("no train is on sale")
}

// party is an adult, and up to two others who may have a discount.
func party(r *rand.Rand, size int, class string) (passengers []object) {
	for i := range size {
		p := object{"name": "Marie Tremblay", "document": fmt.Sprintf("E%09d", r.IntN(1e9)), "class": class}
		if i > 0 {
			with(p, pickOne(r, nil, []any{"type", "child", "born", "2021-05-04"},
				[]any{"type", "senior", "born", "1950-11-30"})...)
		}
		passengers = append(passengers, p)
	}
	return passengers
}

// place returns nil for an order that is refused for a reason that buyers meet every day.
func (y *year) place(form object, token string) *receipt {
	o := new(receipt)
	y.call(o, y.node.Config.Listen, "POST /api/orders", form, "Idempotency-Key", uuid.NewString(), "Order-Token", token)
	switch o.Code {
	case "":
		y.keep(o)
		return o
	case "sold_out", "price_changed", "passenger_conflict":
		y.count("refusals")
	default:
		y.t.Fatalf("%v was refused with %s", form, o.Code)
	}
	return nil
}

// hold tries journeys until one has room. A third of the buyers would rather travel in business class.
func (y *year) hold(r *rand.Rand, days int) *receipt {
	for range 1000 {
		ride := y.findJourney(r, days).Ride
		form := object{"rides": []string{ride}, "passengers": party(r, 1+r.IntN(3), "economy")}
		if r.IntN(3) == 0 {
			form["passengers"] = party(r, 1+r.IntN(3), "business")
			form["alternatives"] = []object{
				alternative(ride, "class", "economy"), alternative(y.findJourney(r, days).Ride, "class", "economy"),
			}
		}
		if o := y.place(with(form, "allow_seat_change", true), ""); o != nil {
			return o
		}
	}
	panic("every train is full")
}

func (y *year) paymentPage(o *receipt) string {
	var page answer
	equal(y.t, "opening the payment page of "+o.Order, y.about(&page, o, "POST /pay", nil), http.StatusOK)
	return page.PayURL
}

func (y *year) tell(events ...[]byte) {
	for _, event := range events {
		signature := stripetest.Sign(event, stripetest.WebhookSecret, time.Now()).Get("Stripe-Signature")
		status := y.call(nil, y.node.Config.Listen, "POST "+payments.CallbackPath, event, "Stripe-Signature", signature)
		equal(y.t, "a callback", status, http.StatusNoContent)
	}
}

func (y *year) pay(o *receipt) *receipt {
	y.tell(y.stripe.Pay(y.paymentPage(o)))
	y.expect(o, "paid")
	if o.Alternative > 0 {
		y.count("sales of an alternative")
	}
	if slices.ContainsFunc(o.Tickets, func(t receiptTicket) bool { return t.Type != "" }) {
		y.count("sales with a discount")
	}
	return o
}

// Each of the following is one buyer's part in a day.

func (y *year) buys(r *rand.Rand) { y.pay(y.hold(r, bookAhead)) }

func (y *year) paysTwice(r *rand.Rand) {
	o := y.hold(r, bookAhead)
	page := y.paymentPage(o)
	paid := y.stripe.Pay(page)
	y.tell(paid, y.stripe.PayAgain(page), paid)
	y.expect(o, "paid")
	y.count("doubled payments")
}

func (y *year) paysLate(r *rand.Rand) {
	o := y.hold(r, bookAhead)
	paid := y.stripe.Pay(y.paymentPage(o))
	y.afterHoldsEnd(func() {
		y.tell(paid)
		y.expect(o, "expired")
		y.count("late payments")
	})
}

func (y *year) failsToPay(r *rand.Rand) {
	o := y.hold(r, bookAhead)
	y.tell(y.stripe.Event(y.paymentPage(o), "checkout.session.async_payment_failed", "unpaid"))
	y.expect(o, "held")
	y.count("failed payments")
	if r.IntN(4) > 0 {
		y.pay(o)
	}
}

// holdBusinessClass takes both its seats.
func (y *year) holdBusinessClass(r *rand.Rand, ride string) *receipt {
	return y.place(object{"rides": []string{ride}, "passengers": party(r, 2, "business")}, "")
}

// waits for seats that somebody else holds and will not pay for.
func (y *year) waits(r *rand.Rand) {
	ride := y.findJourney(r, bookAhead).Ride
	for y.holdBusinessClass(r, ride) == nil {
		ride = y.findJourney(r, bookAhead).Ride
	}
	o := y.place(object{"rides": []string{ride}, "passengers": party(r, 1, "business"), "waitlist": true}, "")
	y.expect(o, "waitlisted")
	y.afterHoldsEnd(func() {
		testenv.Eventually(y.t, "an offer to "+o.Order, func() bool { return y.look(o).State == "held" })
		y.pay(o)
		y.count("sales from the waitlist")
	})
}

// buysAtCounter also gives the counter a quota, if the train has room for one.
func (y *year) buysAtCounter(r *rand.Rand) {
	var sold struct{ Order, Link, Code string }
	for sold.Order == "" {
		j := y.findJourney(r, bookAhead)
		y.staff(nil, "POST /v1/runs/"+runOf(j.Ride)+"/quota",
			object{"channel": "counter", "class": "economy", "places": 2, "returns_before": "2h"})
		status := y.staff(&sold, "POST "+counter+"/orders", object{
			"reference": fmt.Sprint(r.Uint64()), "run": runOf(j.Ride), "from": j.from, "to": j.to,
			"passengers": party(r, 1, "economy"),
		})
		if status != http.StatusCreated {
			equal(y.t, "the counter's refusal", sold.Code, "sold_out")
		}
	}
	_, token, _ := strings.Cut(sold.Link, "#")
	o := &receipt{Order: sold.Order, Token: token, atCounter: true}
	y.expect(o, "paid")
	y.keep(o)
	y.note(func(day *takings) { day.counterCharged += o.Total.Amount })
	y.count("sales at the counter")
}

// refunds the last ticket of an order, so that no child is left alone.
func (y *year) refunds(r *rand.Rand) {
	o := y.takeEarlier(r, func(receiptTicket) bool { return true })
	paid := o.paidTickets()
	y.refund(o, paid[len(paid)-1])
	y.count("refunds")
}

func (y *year) refund(o *receipt, ticket receiptTicket) {
	var quote answer
	if y.about(&quote, o, "GET /refund?tickets="+ticket.ID, nil) != http.StatusOK {
		y.t.Fatalf("at %v, a quote for %+v gave %s", y.node.Now, ticket, quote.Code)
	}
	form := object{"tickets": []string{ticket.ID}}
	if o.atCounter { // After a crash either may say wrong_state, so what counts is the order.
		y.staff(nil, "POST "+counter+"/orders/"+o.Order+"/refund", form)
		y.note(func(day *takings) {
			day.counterRefunded += quote.Refund.Amount
			day.counterFees += quote.Fee.Amount
		})
	} else {
		y.about(nil, o, "POST /refund", form)
		y.note(func(day *takings) { day.fees += quote.Fee.Amount })
	}
	y.expect(o, "refunded", "part_refunded", "exchanged")
}

func (y *year) exchanges(r *rand.Rand) {
	for {
		old := y.takeEarlier(r, func(t receiptTicket) bool { return t.Exchangeable })
		paid := old.paidTickets()
		found := y.search(paid[0].From.ID, paid[0].To.ID, 1+r.IntN(bookAhead))
		if len(found) == 0 {
			continue
		}
		var ids []string
		for _, ticket := range paid {
			ids = append(ids, ticket.ID)
		}
		o := y.place(object{
			"rides":    []string{pickOne(r, found...).Ride},
			"exchange": object{"tickets": ids, "class": pickOne(r, "economy", "business")},
		}, old.Token)
		if o == nil {
			continue
		}
		if o.State == "held" {
			y.pay(o)
		}
		y.expect(old, "exchanged")
		y.note(func(day *takings) { day.fees += o.Exchange.Fee.Amount })
		y.count("exchanges")
		return
	}
}

// refundFails at the provider, and staff have it tried again.
func (y *year) refundFails(r *rand.Rand) {
	y.awaitRefunds()
	y.stripe.Set(stripetest.RefundsFail)
	o := y.pay(y.hold(r, bookAhead))
	y.refund(o, o.Tickets[len(o.Tickets)-1])
	y.awaitRefunds()
	y.stripe.Set(stripetest.None)
	equal(y.t, "a retry", y.staff(nil, "POST /v1/refunds/"+o.Order+"-refund-1/retry", nil), http.StatusOK)
	y.count("failed refunds")
}
