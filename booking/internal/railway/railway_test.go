package railway

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/booking/internal/order"
)

func want(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func refundsOf(view orderView) (refunds []any) {
	for _, refund := range view.Refunds {
		refunds = append(refunds, refund.Charge, refund.Amount, refund.Sent)
	}
	return refunds
}

func TestSalesAreCountedByRunAndClass(t *testing.T) {
	f := newFixture(t)
	f.buy(purchase{document: "E10001"})
	f.hold(purchase{document: "E10002", to: 1})
	_, err := f.Engine.Refund(t.Context(), f.buy(purchase{document: "E10003"}).Number, []int{0}, 1000)
	check(t, err)
	f.buy(purchase{document: "E10004", class: "standing"})
	f.hold(purchase{document: "E10005", class: "standing", waitlist: true})

	type list struct {
		Date string
		Runs []runView
	}
	runs := ask[list](f, "GET /v1/runs?date=2026-03-03", "").Runs
	want(t, len(runs), "22")
	want(t, runs[0].Classes, "[{second 4 2 1 1 1 0 [{1200 CNY}]} {standing 1 0 0 1 0 1 [{1000 CNY}]}]")
	want(t, runs[1].Classes, "[{second 4 4 0 0 0 0 []} {standing 1 1 0 0 0 0 []}]")
	want(t, ask[runDetail](f, "GET /v1/runs/"+runs[0].Run, "").Number, "G1")
	want(t, ask[list](f, "GET /v1/runs", "").Date, "2026-03-02")
}

func TestPassengerListHasPaidTicketsAsText(t *testing.T) {
	f := newFixture(t)
	late := f.buy(purchase{name: `=HYPERLINK("x"), Li`, document: "E10001", from: 2})
	early := f.buy(purchase{name: "李伟", document: "001101199003071234", to: 1})
	f.hold(purchase{document: "E10003"})
	standing := f.buy(purchase{document: "12E45", class: "standing"})
	list := f.call("GET "+g1+"/passengers.csv", "", http.StatusOK)
	want(t, list, "\ufeff"+fmt.Sprintf(`car,seat,class,from,to,departs,name,document_type,document,order
,,standing,Beijing South,Shanghai Hongqiao,2026-03-03T07:00:00+08:00,Li Wei,passport,'12E45,'%s
1,1A,second,Beijing South,Jinan West,2026-03-03T07:00:00+08:00,李伟,passport,'001101199003071234,'%s
1,1A,second,Nanjing South,Shanghai Hongqiao,2026-03-03T10:33:00+08:00,"'=HYPERLINK(""x""), Li",passport,E10001,'%s
`, standing.Number, early.Number, late.Number))
}

func TestOrderIsFoundByNumberOrByDocumentAsTyped(t *testing.T) {
	f := newFixture(t)
	first, second := f.buy(purchase{document: "E12345678"}), f.buy(purchase{document: "E10002"})
	want(t, f.order(second).Tickets[0].Seats, "[{1 1B VNP AOH}]")
	type found struct{ Orders []orderView }
	orders := ask[found](f, "POST /v1/orders/find", `{"document": " e1234 ５６７８"}`).Orders
	if len(orders) != 1 || orders[0].Order != first.Number.String() || orders[0].Tickets[0].Passenger != "Li Wei" {
		t.Errorf("found %v", orders)
	}
	want(t, ask[found](f, "POST /v1/orders/find", `{"document": "E99999"}`).Orders, "[]")
}

func TestKeptCarsStayOffSaleAcrossARestartAndGoToTheWaitlistWhenReleased(t *testing.T) {
	f := newFixture(t)
	f.buy(purchase{document: "E10001", to: 1})
	kept := ask[runDetail](f, "POST "+g1+"/keep", `{"cars": [2, 1]}`)
	want(t, []any{kept.KeptCars, kept.Classes[0].Remaining, kept.SoldInKeptCars}, "[[1 2] 0 [{1 1A VNP JGK}]]")

	f.restart(twoCars)
	waiting := f.hold(purchase{document: "E10002", waitlist: true})
	want(t, waiting.State, "waitlisted")
	released := ask[runDetail](f, "POST "+g1+"/release", `{"cars": [2]}`)
	want(t, []any{released.KeptCars, released.Classes[0].Remaining}, "[[1] 1]")
	want(t, f.order(waiting).Tickets[0].Seats, "[{2 1A VNP AOH}]")
}

func TestCancelledRunRefundsInFullOnce(t *testing.T) {
	f := newFixture(t)
	paid, held := f.buy(purchase{document: "E10001"}), f.hold(purchase{document: "E10002"})
	for _, changed := range []string{"2", "0"} {
		answer := ask[map[string]any](f, "POST "+g1+"/cancel", "")
		want(t, []any{answer["cancelled"], answer["orders_changed"]}, "[true "+changed+"]")
		f.restart(twoCars)
	}
	view := f.order(paid)
	want(t, []any{view.State, view.Reason, refundsOf(view)},
		"[refunded run_cancelled [charge-E10001 {1000 CNY} false]]")
	want(t, f.order(held).State, "cancelled")
	if o, err := f.place(purchase{document: "E10003"}); err == nil && o.State != order.Rejected {
		t.Errorf("a new order is %s", o.State)
	}
}

func TestSeatThatANewerFleetLacksIsReportedUntilRevoked(t *testing.T) {
	f := newFixture(t)
	stays, lost := f.buy(purchase{document: "E10001"}), f.buy(purchase{document: "E10002"})
	f.restart(strings.NewReplacer(`"AB"`, `"A"`, "count = 2", "count = 1").Replace(twoCars))
	type report struct {
		Displaced []struct{ Order, Cause, Contact string }
	}
	want(t, ask[report](f, "GET /v1/displaced", "").Displaced,
		"[{"+lost.Number.String()+" the train no longer has this place li@example.com}]")
	want(t, f.order(stays).Tickets[0].Seats, "[{1 1A VNP AOH}]")
	want(t, ask[runDetail](f, "GET "+g1, "").Classes[0].Remaining, "0")
	want(t, f.order(lost).Tickets[0].Seats, "[]")

	for range 2 {
		revoked := ask[orderView](f, "POST /v1/orders/"+lost.Number.String()+"/revoke", "")
		want(t, []any{revoked.Reason, refundsOf(revoked)}, "[revoked [charge-E10002 {1000 CNY} false]]")
	}
	want(t, ask[report](f, "GET /v1/displaced", "").Displaced, "[]")
}

func TestBadRequestsAreExplainedAndChangeNothing(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		route, body string
		status      int
		says        string
	}{
		{"GET /v1/runs?date=03/03/2026", "", 422, "YYYY-MM-DD"},
		{"GET /v1/runs/2026-03-03_G9", "", 404, "unknown_run"},
		{"POST /v1/runs/G1/cancel", "", 404, "unknown_run"},
		{"POST " + g1 + "/keep", `{"cars": [1, 9]}`, 422, "no car 9"},
		{"POST " + g1 + "/keep", `{}`, 422, "at least one car"},
		{"POST " + g1 + "/keep", `{"car": 1}`, 400, "such as"},
		{"POST " + g1 + "/keep", `{"cars": [1]} {"cars": [2]}`, 400, "such as"},
		{"POST " + g1 + "/keep", `{"cars": [` + strings.Repeat("1,", maxBodyBytes) + `1]}`, 400, "16 KiB"},
		{"GET /v1/orders/nonsense", "", 404, "unknown_order"},
		{"POST /v1/orders/1000000/revoke", "", 404, "unknown_order"},
		{"POST /v1/orders/find", `{"document": "?"}`, 422, `"field":"document"`},
	} {
		if got := f.call(c.route, c.body, c.status); !strings.Contains(got, c.says) {
			t.Errorf("%s: got %s, want %s", c.route, got, c.says)
		}
	}
	want(t, ask[runDetail](f, "GET "+g1, "").KeptCars, "[]")
	f.stop()
	f.call("POST "+g1+"/cancel", "", http.StatusServiceUnavailable)
}
