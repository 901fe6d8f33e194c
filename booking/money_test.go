package booking_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/booking/internal/payments"
	"github.com/stanchion/stanchion/booking/internal/payments/stripetest"
	"github.com/stanchion/stanchion/internal/testenv"
)

// openStripeSite also returns a ride far enough ahead to be refunded without a fee.
func openStripeSite(t *testing.T) (*buyer, *stripetest.Server, string) {
	stripe := stripetest.Start(t)
	t.Setenv("STANCHION_STRIPE_KEY", stripetest.Key)
	t.Setenv("STANCHION_STRIPE_WEBHOOK_SECRET", stripetest.WebhookSecret)
	b := openSite(t, func(c *booking.Config) { c.Payments, c.StripeURL, c.Now = "stripe", stripe.URL, "" }).buyer()
	return b, stripe, b.train("G1", time.Now().AddDate(0, 0, 12).Format(time.DateOnly)).Ride
}

func (s *site) callBack(body []byte, secret string) string {
	request := must(http.NewRequestWithContext(s.t.Context(), http.MethodPost,
		s.URL()+payments.CallbackPath, bytes.NewReader(body)))
	request.Header = stripetest.Sign(body, secret, time.Now())
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	var problem answer
	_ = json.NewDecoder(response.Body).Decode(&problem) // A success has no body.
	return fmt.Sprint(response.StatusCode, problem.Code)
}

func (s *site) awaitSettled() {
	testenv.Eventually(s.t, "every refund and message to be sent", func() bool {
		_, metrics := s.admin("GET /metrics", testSecret, "")
		return strings.Contains(metrics, "refunds_owed 0") && strings.Contains(metrics, "messages_waiting 0")
	})
}

func TestCallbacksAreCheckedAndMakeOnePayment(t *testing.T) {
	b, stripe, ride := openStripeSite(t)
	o := b.order("201 held", form(ride, "E12345678"))
	page := b.about(o, "200", "POST /pay", nil).PayURL
	equal(t, "a second tap", b.about(o, "200", "POST /pay", nil).PayURL, page)
	failed, paid := stripe.Event(page, "checkout.session.async_payment_failed", "unpaid"), stripe.Pay(page)

	swap := func(body []byte, old, with string) []byte { return bytes.ReplaceAll(body, []byte(old), []byte(with)) }
	currency := swap(paid, `"cny"`, `"usd"`)
	amount := regexp.MustCompile(`("amount_total": ?)\d+`).ReplaceAll(currency, []byte("${1}1"))
	number := swap(amount, o.Order, "7312000417")
	equal(t, "signature", b.callBack(number, "whsec_wrong"), "400bad_signature")
	for want, body := range map[string][]byte{
		"404unknown_order": number, "422wrong_amount": amount, "422wrong_currency": currency, "204": failed,
	} {
		equal(t, "callback", b.callBack(body, stripetest.WebhookSecret), want)
	}
	equal(t, "the deadline", b.about(o, "200 held", "GET", nil).PayBy, o.PayBy)

	var copies sync.WaitGroup
	for range 10 {
		copies.Go(func() {
			if got := b.callBack(paid, stripetest.WebhookSecret); got != "204" {
				t.Errorf("a copy got %s", got)
			}
		})
	}
	copies.Wait()
	equal(t, "a late failure", b.callBack(failed, stripetest.WebhookSecret), "204")
	equal(t, "refunded", b.about(o, "200 paid", "GET", nil).Refunded.Amount, 0)
}

func TestLatePaymentIsRefundedOnceThroughAnOutageAndARestart(t *testing.T) {
	b, stripe, ride := openStripeSite(t)
	late, abandoned := b.order("201 held", form(ride, "E12345678")), b.order("201 held", form(ride, "E22345678"))
	page := b.about(abandoned, "200", "POST /pay", nil).PayURL
	b.about(abandoned, "200 cancelled", "POST /cancel", nil)
	testenv.Eventually(t, "the payment page to close", func() bool { return stripe.Status(page) == "expired" })

	paid := stripe.Pay(b.about(late, "200", "POST /pay", nil).PayURL)
	b.about(late, "200 cancelled", "POST /cancel", nil)
	stripe.Set(stripetest.AnswersLost)
	equal(t, "callback", b.callBack(paid, stripetest.WebhookSecret), "204")
	testenv.Eventually(t, "a refund to fail", func() bool {
		return bytes.Contains(must(os.ReadFile(b.log)), []byte("cannot send refunds"))
	})
	stripe.Set(stripetest.Down)
	b.restart()
	equal(t, "a copy", b.callBack(paid, stripetest.WebhookSecret), "204")
	stripe.Set(stripetest.None)
	b.awaitSettled()
	equal(t, "returned", stripe.Refunded(), late.Total.Amount)
	shown := b.about(late, "200 cancelled", "GET", nil)
	equal(t, "shown", shown.Refunded, late.Total)
	equal(t, "as", shown.Refunds[0], refund{"sent", true})
}

// refundAtStripe buys a ticket, and gives it back while Stripe has a fault.
func refundAtStripe(t *testing.T, fault stripetest.Fault) (*buyer, *stripetest.Server, answer) {
	b, stripe, ride := openStripeSite(t)
	o := b.order("201 held", form(ride, "E12345678"))
	equal(t, "callback", b.callBack(stripe.Pay(b.about(o, "200", "POST /pay", nil).PayURL), stripetest.WebhookSecret),
		"204")
	stripe.Set(fault)
	b.about(o, "200 refunded", "POST /refund", object{"tickets": []string{o.Tickets[0].ID}})
	b.awaitSettled()
	return b, stripe, o
}

func (b *buyer) refundState(o answer) string {
	return b.about(o, "200 refunded", "GET", nil).Refunds[0].State
}

func TestRefundThatStripeCannotMakeWaitsForStaff(t *testing.T) {
	for problem, fault := range map[string]stripetest.Fault{
		"refused": stripetest.RefundsRefused, "failed": stripetest.RefundsFail,
	} {
		t.Run(problem, func(t *testing.T) {
			b, stripe, o := refundAtStripe(t, fault)
			stripe.Set(stripetest.None)
			b.restart()
			b.awaitSettled()
			equal(t, "without staff", fmt.Sprintln(b.refundState(o), stripe.Refunded()), "failed 0\n")
			id := o.Order + "-refund-1"
			b.staff(200, "GET /v1/refunds/failed", "", id, `"problem":"`+problem, `"sent":false`)
			b.staff(200, "GET /metrics", "", "refunds_failed 1")

			b.staff(404, "POST /v1/refunds/"+o.Order+"-refund-2/retry", "", "unknown_refund")
			b.staff(200, "POST /v1/refunds/"+id+"/retry", "")
			b.staff(409, "POST /v1/refunds/"+id+"/retry", "")
			b.awaitSettled()
			equal(t, "after a retry", fmt.Sprintln(b.refundState(o), stripe.Refunded()),
				fmt.Sprintln("sent", o.Total.Amount))
			b.staff(200, "GET /v1/refunds/failed", "", `"refunds":[]`)
		})
	}
}

func TestRefundFollowsWhatStripeSaysLater(t *testing.T) {
	b, stripe, o := refundAtStripe(t, stripetest.RefundsNeedAction)
	b.staff(200, "GET /v1/refunds/failed", "", `"problem":"requires_action"`)
	stripe.Set(stripetest.None)
	var events [][]byte
	for _, step := range [][2]string{{"succeeded", "sent"}, {"failed", "failed"}} {
		events = append(stripe.SettleRefunds(step[0]), events...) // The older news comes again, and last.
		for _, event := range events {
			equal(t, "callback", b.callBack(event, stripetest.WebhookSecret), "204")
		}
		equal(t, "once it has "+step[0], b.refundState(o), step[1])
	}
	b.staff(200, "POST /v1/refunds/"+o.Order+"-refund-1/settle", "", `"sent":true`)
	equal(t, "callback", b.callBack(events[0], stripetest.WebhookSecret), "204")
	equal(t, "paid by hand", b.refundState(o), "settled")
}

func TestRefusedCheckoutIsNotShownAsAnOutage(t *testing.T) {
	b, stripe, ride := openStripeSite(t)
	o := b.order("201 held", form(ride, "E12345678"))
	stripe.Set(stripetest.CheckoutsRefused)
	b.about(o, "422 payment_refused", "POST /pay", nil)
	stripe.Set(stripetest.Down)
	b.about(o, "503 provider_unavailable", "POST /pay", nil)
}

func TestBuyersHearOfOffersPaymentsAndCancellations(t *testing.T) {
	heard := make(chan object, 16)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message object
		_ = json.NewDecoder(r.Body).Decode(&message) // An empty message fails the test below.
		heard <- message
	}))
	defer hook.Close()
	b := openSite(t, func(c *booking.Config) { c.Webhook, c.PublicURL = hook.URL, "http://"+c.Listen+"/" }).buyer()
	ride := b.train("G1", travelDay).Ride
	blocker := b.order("201 held", form(ride, "E10000000", "E20000000", "E30000000", "E40000000", "E50000000"))
	body := form(ride, "E12345678")
	body["waitlist"], body["contact"] = true, " Li@Example.com "
	o := b.order("201 waitlisted", body)
	hears := func(kind string) {
		t.Helper()
		testenv.Eventually(t, "a message", func() bool { return len(heard) > 0 })
		message := <-heard
		equal(t, "message", fmt.Sprintln(message["kind"], message["to"], message["link"]),
			fmt.Sprintln(kind, "li@example.com", b.URL()+"/orders/"+o.Order+"#"+o.Token))
	}
	b.about(blocker, "200 cancelled", "POST /cancel", nil)
	hears("waitlist_offer")
	b.payInSandbox(o)
	hears("confirmed")
	status, text := b.admin("POST /v1/runs/"+travelDay+"_G1/cancel", testSecret, "")
	equal(t, text, status, http.StatusOK)
	hears("run_cancelled")
	b.awaitSettled()
	equal(t, "refunded", b.about(o, "200 refunded", "GET", nil).Refunded, o.Total)
	equal(t, "sale", b.train("G1", travelDay).Sale, "cancelled")
}
