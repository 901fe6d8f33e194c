package booking_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/booking/internal/payments/stripetest"
)

// exchangeForm gives up all of an order's tickets.
func exchangeForm(o answer, ride string, members ...any) object {
	var tickets []string
	for _, ticket := range o.Tickets {
		tickets = append(tickets, ticket.ID)
	}
	return object{"rides": []string{ride}, "exchange": with(object{"tickets": tickets}, members...)}
}

// exchange sends the form again for as long as a loaded machine keeps it queued.
func (b *buyer) exchange(want string, o answer, body object) answer {
	b.t.Helper()
	for key := uuid.NewString(); ; {
		a := b.send("POST /api/orders", body, "Idempotency-Key", key, "Order-Token", o.Token)
		if a.HTTP != http.StatusAccepted {
			return b.is(want, a)
		}
	}
}

func TestOldSeatIsKeptUntilTheNewOneIsPaid(t *testing.T) {
	b := openSite(t, withPrices(t)).buyer()
	old := b.order("201 held", form(b.train("G1", travelDay).Ride, "E12345678"))
	upgrade := exchangeForm(old, b.train("G1", travelDay).Ride, "class", "first")
	b.exchange("409 wrong_state", old, upgrade)
	equal(t, "offered", b.payInSandbox(old).Tickets[0].Exchangeable, true)
	b.exchange("403 not_yours", answer{}, upgrade)

	given := b.exchange("201 held", old, upgrade)
	equal(t, "to pay", given.Exchange.ToPay.Amount, 40000)
	equal(t, "both seats", b.remaining(travelDay), "second 3, first 1")
	b.exchange("409 exchange_pending", old, exchangeForm(old, b.train("G3", travelDay).Ride))
	b.about(given, "200 cancelled", "POST /cancel", nil)
	equal(t, "as before", b.about(old, "200 paid", "GET", nil).Tickets[0].Successor.Order, "")

	o := b.exchange("201 held", old, upgrade)
	b.restart()
	b.payInSandbox(o)
	equal(t, "the new seat alone", b.remaining(travelDay), "second 4, first 1")
	equal(t, "a token unasked", b.about(old, "200 exchanged", "GET", nil).Tickets[0].Successor.Token, "")
	equal(t, "the way on", b.about(old, "200 exchanged", "GET ?reveal=true", nil).Tickets[0].Successor.Token, o.Token)
	b.about(old, "409 wrong_state", "POST /refund", object{"tickets": []string{old.Tickets[0].ID}})
	b.exchange("409 wrong_state", old, upgrade)
}

func TestExchangesDodgeNoFeeAndComeToAnEnd(t *testing.T) {
	b := openSite(t, withPrices(t)).member("liwei", "E12345678")
	o := b.order("201 held", form(b.train("G1", "2026-03-02").Ride, "E12345678"))
	b.payInSandbox(o)
	same := exchangeForm(o, b.train("G1", "2026-03-02").Ride, "class", "first")
	b.expect("204", "POST /api/orders/check", same)
	later := b.train("G1", "2026-03-15").Ride
	equal(t, "quoted", b.expect("200", "POST /api/orders/quote", exchangeForm(o, later)).RefundFee.Amount, 10000)
	b.exchange("409 fee_changed", o, exchangeForm(o, later, "max_fee", 9999))
	b.exchange("422 invalid_order waitlist", o, with(exchangeForm(o, later), "waitlist", true))
	b.exchange("422 invalid_order exchange.class", o, exchangeForm(o, later, "class", "royal"))
	for range booking.Defaults().MaxExchanges {
		o = b.exchange("201 paid", answer{}, exchangeForm(o, later))
	}
	equal(t, "whose", o.Account, true)
	b.exchange("409 exchange_limit", o, exchangeForm(o, later))
	quote := b.about(o, "200", "GET /refund?tickets="+o.Tickets[0].ID, nil)
	equal(t, "the fee of the first train", fmt.Sprint(quote.Fee.Amount, quote.Refund.Amount), "10000 40000")
}

func TestChildWhoWillBeTooOldIsExchangedAtTheFullFare(t *testing.T) {
	b := openSite(t, withPrices(t)).buyer()
	family := form(b.train("G1", travelDay).Ride, "E12345678", "E22345678")
	with(passenger(family, 1), "type", "child", "born", "2012-03-10")
	o := b.order("201 held", family)
	b.payInSandbox(o)
	eve := b.train("G1", "2026-03-09").Ride
	b.exchange("422 invalid_order exchange.tickets", o, exchangeForm(answer{Tickets: o.Tickets[1:]}, eve))
	o = b.exchange("201 paid", o, exchangeForm(o, eve))
	equal(t, "on the eve", prices(o), " 50000;child 25000;")
	o = b.exchange("201 held", o, exchangeForm(o, b.train("G1", "2026-03-10").Ride))
	equal(t, "on the birthday", prices(o), " 50000; 50000;")
}

func TestChildIsNeverLeftWithoutACompanion(t *testing.T) {
	b := openSite(t, withPrices(t)).buyer()
	family := form(b.train("G1", travelDay).Ride, "E12345678", "E22345678", "E32345678")
	with(passenger(family, 2), "type", "child", "born", "2020-01-01")
	o := b.order("201 held", family)
	b.payInSandbox(o)
	mother, father, child := o.Tickets[0].ID, o.Tickets[1].ID, o.Tickets[2].ID
	later := b.train("G3", travelDay).Ride
	upgrade := func(tickets []ticket) object { return exchangeForm(answer{Tickets: tickets}, later, "class", "first") }
	b.exchange("409 companion_needed", o, upgrade(o.Tickets[:2]))

	held := b.exchange("201 held", o, upgrade(o.Tickets[:1]))
	b.about(o, "409 companion_needed", "GET /refund?tickets="+father, nil)
	b.about(o, "409 companion_needed", "POST /refund", object{"tickets": []string{father}})
	b.staff(409, "POST /v1/orders/"+o.Order+"/refund", `{"tickets": ["`+father+`"]}`, "companion_needed")
	b.about(held, "200 cancelled", "POST /cancel", nil)
	b.about(o, "200 part_refunded", "POST /refund", object{"tickets": []string{father}})
	b.about(o, "409 companion_needed", "POST /refund", object{"tickets": []string{mother}})
	b.about(o, "200 refunded", "POST /refund", object{"tickets": []string{mother, child}})
}

func TestCompanionWithoutASeatCanRefundAlone(t *testing.T) {
	b := openSite(t, withPrices(t)).buyer()
	family := form(b.train("G1", travelDay).Ride, "E12345678", "E22345678")
	with(passenger(family, 0), "type", "child", "born", "2020-01-01")
	o := b.buy(family)
	b.save(b.config.Fleet, strings.Replace(pricedFleet, "AB CD", "A", 1))
	must(0, b.Reload(t.Context()))
	b.about(o, "200 part_refunded", "POST /refund", object{"tickets": []string{o.Tickets[1].ID}})
}

func TestDifferenceThatStripeCannotChargeIsWaived(t *testing.T) {
	b, stripe, ride := openStripeSite(t)
	old := b.order("201 held", form(ride, "E12345678"))
	event := stripe.Pay(b.about(old, "200", "POST /pay", nil).PayURL)
	equal(t, "callback", b.callBack(event, stripetest.WebhookSecret), "204")
	upgrade := exchangeForm(old, ride, "class", "first")
	toPay := func() int64 {
		return b.expect("200", "POST /api/orders/quote", upgrade, "Order-Token", old.Token).Exchange.ToPay.Amount
	}
	difference := toPay()
	b.config.StripeMin = difference
	b.restart()
	equal(t, "at the minimum", toPay(), difference)

	b.config.StripeMin++
	b.restart()
	o := b.exchange("201 paid", old, with(upgrade, "max_total", old.Total.Amount))
	equal(t, "the new price", o.Total, old.Total)
	b.about(o, "200 refunded", "POST /refund", object{"tickets": []string{o.Tickets[0].ID}})
	b.awaitSettled()
	equal(t, "returned", stripe.Refunded(), old.Total.Amount)
}

// The stand-in for Stripe refuses to return more of a charge than it took.
func TestEveryChargeOfAnExchangeGoesBackWhereItCameFrom(t *testing.T) {
	b, stripe, ride := openStripeSite(t)
	other := b.train("G1", time.Now().AddDate(0, 0, 13).Format(time.DateOnly)).Ride
	charge := func(o answer) []byte { return stripe.Pay(b.about(o, "200", "POST /pay", nil).PayURL) }
	deliver := func(event []byte) { equal(t, "callback", b.callBack(event, stripetest.WebhookSecret), "204") }
	old := b.order("201 held", form(ride, "E12345678"))
	deliver(charge(old))

	abandoned := b.exchange("201 held", old, exchangeForm(old, other, "class", "first"))
	late := charge(abandoned)
	b.about(abandoned, "200 cancelled", "POST /cancel", nil)
	deliver(late)
	b.about(old, "200 paid", "GET", nil)

	dearer := b.exchange("201 held", old, exchangeForm(old, other, "class", "first"))
	paid := charge(dearer)
	deliver(paid)
	deliver(paid)
	cheaper := b.exchange("201 paid", dearer, exchangeForm(dearer, ride, "class", "sleeper"))
	equal(t, "the difference", cheaper.Refunded.Amount, dearer.Total.Amount-cheaper.Total.Amount)
	equal(t, "a returned charge", cheaper.Refunds[0].ReturnedCharge, false)

	overtaken := b.exchange("201 held", cheaper, exchangeForm(cheaper, other, "class", "first"))
	late = charge(overtaken)
	b.about(cheaper, "200 refunded", "POST /refund", object{"tickets": []string{cheaper.Tickets[0].ID}})
	deliver(late)
	equal(t, "a returned charge", b.about(overtaken, "200 cancelled", "GET", nil).Refunds[0].ReturnedCharge, true)

	b.awaitSettled()
	equal(t, "returned", stripe.Refunded(),
		dearer.Total.Amount+abandoned.Exchange.ToPay.Amount+overtaken.Exchange.ToPay.Amount)
}
