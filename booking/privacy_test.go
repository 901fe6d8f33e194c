package booking_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/internal/invite"
	"github.com/stanchion/stanchion/session"
)

func TestMyOrdersArePagedAndFiltered(t *testing.T) {
	s := openSite(t, nil)
	b := s.member("buyer", "E12345678")
	var placed []answer
	for day := range 3 {
		placed = append(placed,
			b.order("201 held", form(b.train("G1", fmt.Sprint("2026-03-0", 4+day)).Ride, "E12345678")))
	}
	b.payInSandbox(placed[1])
	page := b.expect("200", "GET /api/orders?limit=2", nil)
	last := b.expect("200", "GET /api/orders?limit=2&after="+page.Next, nil)
	equal(t, "pages", page.Orders[0].Order+page.Orders[1].Order+last.Orders[0].Order+last.Next,
		placed[2].Order+placed[1].Order+placed[0].Order)
	paid := b.expect("200", "GET /api/orders?state=paid,refunded", nil).Orders
	equal(t, "paid", fmt.Sprint(len(paid), paid[0].Order), "1"+placed[1].Order)
	equal(t, "gene", placed[0].Order[len(placed[0].Order)-6:], placed[2].Order[len(placed[2].Order)-6:])
	b.expect("400 invalid_query state", "GET /api/orders?state=lost", nil)
	s.buyer().expect("401 login_required", "GET /api/orders", nil)

	b.expect("204", "DELETE /api/account", object{"current_password": "correct horse battery"})
	s.restart()
	erased := b.about(placed[1], "200 paid", "GET", nil).Tickets[0]
	equal(t, "after deletion", erased.Passenger+erased.Document, "")
	b.order("409 passenger_conflict", form(b.train("G1", "2026-03-05").Ride, "E12345678"))
}

func TestEndedLoginDoesNotOrderAsAGuestUnasked(t *testing.T) {
	s := openSite(t, nil)
	b, elsewhere := s.member("buyer", "E12345678"), s.buyer()
	address := must(url.Parse(s.URL()))
	elsewhere.client.Jar.SetCookies(address, b.client.Jar.Cookies(address))
	elsewhere.expect("204", "POST /api/logout", nil)
	body := form(b.train("G1", travelDay).Ride, "E12345678")
	b.order("401 login_ended", body)
	equal(t, "once told, it is an account's", b.order("201 held", body).Account, false)
}

func TestOnlyTheBuyerWhoAsksSeesNames(t *testing.T) {
	s := openSite(t, nil)
	b := s.member("buyer", "E12345678")
	body := form(b.train("G1", travelDay).Ride, "E12345678")
	body["contact"] = "li@example.com"
	o := b.order("201 held", body)
	promised := fmt.Sprint(o.Notified, b.expect("200", "GET /api/config", nil).Messages)
	equal(t, "messages, with none set up", promised, "false []")
	for query, want := range map[string]string{"": "L* Wei E1*****78 ", "?reveal=true": "Li Wei E1*****78 " + o.Token} {
		one := b.expect("200 held", "GET /api/orders/"+o.Order+query, nil)
		for _, shown := range []answer{one, b.expect("200", "GET /api/orders"+query, nil).Orders[0]} {
			equal(t, query, shown.Tickets[0].Passenger+" "+shown.Tickets[0].Document+" "+shown.Token, want)
		}
	}
	b.expect("204", "POST /api/logout", nil)
	b.expect("403 not_yours", "GET /api/orders/"+o.Order+"?reveal=true", nil)
}

func TestTypingADocumentListsNoJourneys(t *testing.T) {
	s := openSite(t, nil)
	friend, typist := s.buyer(), s.member("typist", "E12345678")
	mine := func() int { return len(typist.expect("200", "GET /api/tickets", nil).Tickets) }
	gift := friend.payInSandbox(friend.order("201 held",
		form(friend.train("G1", travelDay).Ride, "E12345678", "E22345678")))
	friend.payInSandbox(friend.order("201 held", form(friend.train("G1", "2026-03-07").Ride, "E12345678")))
	equal(t, "by the number alone", mine(), 0)

	own := typist.payInSandbox(typist.order("201 held", form(friend.train("G1", "2026-03-08").Ride, "E12345678")))
	typist.expect("204", "POST /api/tickets/claim", object{"claim_code": own.Tickets[0].ClaimCode})
	equal(t, "after buying one", mine(), 1)
	for _, guess := range []string{"", gift.Tickets[0].ID, gift.Tickets[1].ClaimCode} {
		typist.expect("404 unknown_ticket", "POST /api/tickets/claim", object{"claim_code": guess})
	}
	typist.expect("204", "POST /api/tickets/claim", object{
		"claim_code": strings.ToLower(strings.ReplaceAll(gift.Tickets[0].ClaimCode, "-", " ")),
	})
	equal(t, "after claiming a gift", mine(), 2)

	status, body := s.admin("PUT /v1/accounts/typist/document", testSecret, `{"document": "E12345678"}`)
	equal(t, body, status, http.StatusOK)
	equal(t, "once the railway has seen the document", mine(), 3)
}

func TestProbingForConflictsIsThrottled(t *testing.T) {
	s := openSite(t, nil)
	traveller, prober := s.buyer(), s.member("prober", "E22345678")
	busy, free := traveller.train("G1", travelDay).Ride, traveller.train("G1", "2026-03-07").Ride
	traveller.order("201 held", form(busy, "E12345678"))
	for range 10 {
		key := uuid.NewString()
		prober.orderWithKey("409 passenger_conflict", key, form(busy, "E12345678"))
		prober.orderWithKey("409 passenger_conflict", key, form(busy, "E12345678")) // A retry counts no further.
	}
	prober.order("429 throttled", form(busy, "E12345678"))
	prober.order("429 throttled", form(free, "E12345678"))
	traveller.order("201 held", form(free, "E12345678"))
}

func TestConcurrentOrdersAreThrottledOnlyForConflicts(t *testing.T) {
	s := openSite(t, nil)
	b := s.member("prober", "E22345678")
	ride := b.train("G1", travelDay).Ride
	s.buyer().order("201 held", form(ride, "E12345678"))
	throttled := func(document func(int) string) int32 {
		var count atomic.Int32
		var buyers sync.WaitGroup
		for i := range 40 {
			body := form(ride, document(i))
			body["waitlist"] = true // So that seat tokens turn none away.
			buyers.Go(func() {
				if b.send("POST /api/orders", body, "Idempotency-Key", uuid.NewString()).Code == "throttled" {
					count.Add(1)
				}
			})
		}
		buyers.Wait()
		return count.Load()
	}
	equal(t, "honest orders throttled", throttled(func(i int) string { return fmt.Sprint("E", 30000000+i) }), 0)
	b = s.member("another", "E42345678") // The first is at its limit of unpaid orders.
	equal(t, "probes throttled", throttled(func(int) string { return "E12345678" }), 30)
}

func TestPassBindsItsPersonAndItsLimits(t *testing.T) {
	signer := session.NewPassSigner([]string{testSecret})
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(signer.Keys())
	}))
	defer gateway.Close()
	b := openSite(t, func(c *booking.Config) { c.NoGateway, c.Gateway, c.MaxUnpaid = false, gateway.URL, 1 }).buyer()
	ride := b.train("G1", travelDay).Ride
	admit := func(kind, identity string) {
		pass := session.Pass{
			Room: "main", SessionID: uuid.NewString(), IdentityKind: kind,
			Identity: invite.Identity(testSecret, kind, identity),
		}
		b.header.Set("Stanchion-Pass", signer.Sign(pass, time.Now()))
	}
	admit(invite.Document, "e1234 5678")
	b.order("403 identity_required", form(ride, "E22345678"))
	b.order("201 held", form(ride, "E22345678", "E12345678"))
	admit("email", "li@example.com")
	b.order("201 held", form(ride, "E32345678"))
	b.order("409 too_many_unpaid", form(ride, "E42345678"))

	admit("email", "wang@example.com")
	first, second := b.member("first", "E52345678"), b.member("second", "E62345678")
	first.header, second.header = b.header, b.header
	for range 10 {
		first.order("409 passenger_conflict", form(ride, "E12345678"))
	}
	second.order("429 throttled", form(ride, "E12345678")) // A new account in the same session gets no more tries.

	admit("email", "zhao@example.com")
	third, fourth := b.member("third", "E72345678"), b.member("fourth", "E82345678")
	third.header, fourth.header = b.header, b.header
	third.order("201 held", form(ride, "E72345678"))
	fourth.order("409 too_many_unpaid", form(ride, "E82345678")) // Nor more seats.
}
