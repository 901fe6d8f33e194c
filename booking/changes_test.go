package booking_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/internal/testenv"
)

// writeFeed makes a feed between the built-in line's end stations. A trip is like "G1 VNP 07:00 AOH 11:00".
func writeFeed(t *testing.T, trips ...string) string {
	files := map[string]string{
		"agency": "agency_name,agency_url,agency_timezone\nRail,https://rail.test,Asia/Shanghai\n",
		"stops":  "stop_id,stop_name,stop_lat,stop_lon\nVNP,North,39.9,116.4\nAOH,South,31.2,121.3\n",
		"routes": "route_id,route_short_name,route_type\nr,R,2\n",
		"calendar": "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n" +
			"s,1,1,1,1,1,1,1,20260101,20261231\n",
		"trips":      "route_id,service_id,trip_id,trip_short_name\n",
		"stop_times": "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n",
	}
	for _, trip := range trips {
		number, calls := strings.Fields(trip)[0], strings.Fields(trip)[1:]
		files["trips"] += fmt.Sprintf("r,s,%s,%[1]s\n", number)
		for i := 0; i < len(calls); i += 2 {
			files["stop_times"] += fmt.Sprintf("%s,%s:00,%[2]s:00,%s,%d\n", number, calls[i+1], calls[i], i)
		}
	}
	dir := t.TempDir()
	for name, text := range files {
		equal(t, name, os.WriteFile(filepath.Join(dir, name+".txt"), []byte(text), 0o600), nil)
	}
	return dir
}

const trainOut, trainBack = "G1 VNP 07:00 AOH 11:00", "G2 AOH 15:00 VNP 19:00"

// openToldSite also returns a function that waits for the next message, and gives its kind and lines.
func openToldSite(t *testing.T) (*buyer, func() string) {
	heard := make(chan object, 16)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message object
		_ = json.NewDecoder(r.Body).Decode(&message) // An empty message fails its test.
		heard <- message
	}))
	t.Cleanup(hook.Close)
	s := openSite(t, func(c *booking.Config) {
		c.Timetable, c.Webhook, c.PublicURL = writeFeed(t, trainOut, trainBack), hook.URL, "http://"+c.Listen
	})
	return s.buyer(), func() string {
		testenv.Eventually(t, "a message", func() bool { return len(heard) > 0 })
		message := <-heard
		s.awaitSettled() // Or a restart would send it again.
		return fmt.Sprint(message["kind"], " ", message["lines"])
	}
}

func (b *buyer) buyTold(hear func() string, body object) answer {
	b.t.Helper()
	body["contact"] = "li@example.com"
	o := b.order("201 held", body)
	b.payInSandbox(o)
	equal(b.t, "the first message", strings.Fields(hear())[0], "confirmed")
	return o
}

func (b *buyer) quoteFee(o answer, ticket int) int64 {
	b.t.Helper()
	return b.about(o, "200", "GET /refund?tickets="+o.Tickets[ticket].ID, nil).Fee.Amount
}

// staff checks that the railway's API answers with a status, and with each of some texts.
func (s *site) staff(status int, route, body string, texts ...string) {
	s.t.Helper()
	got, answer := s.admin(route, testSecret, body)
	equal(s.t, route+" "+answer, got, status)
	for _, text := range texts {
		equal(s.t, route+" gives "+text+" in "+answer, strings.Contains(answer, text), true)
	}
}

func TestCancelledTrainBackLeavesTheTrainOutToThePassenger(t *testing.T) {
	b, hear := openToldSite(t)
	body := form(b.train("G1", travelDay).Ride, "E12345678")
	back := b.expect("200", "GET /api/trains?from=AOH&to=VNP&date=2026-03-09", nil).Trains[0]
	body["rides"] = append(body["rides"].([]string), back.Ride)
	o := b.buyTold(hear, body)
	equal(t, "a fee before", b.quoteFee(o, 0) > 0, true)

	b.staff(200, "POST /v1/runs/2026-03-09_G2/cancel", "", `"orders_changed":1`)
	equal(t, "message", hear(), "run_cancelled [L* Wei · G2 · 2026-03-09 15:00 South → 03-09 19:00 North · 2/1A]")
	now := b.about(o, "200 part_refunded", "GET", nil)
	out, lost := now.Tickets[0], now.Tickets[1]
	equal(t, "tickets", fmt.Sprintln(out.State, out.FreeRefund, lost.Reason), "paid true run_cancelled\n")
	equal(t, "refunded", now.Refunded, lost.Price)
	equal(t, "the fee now", b.quoteFee(o, 0), 0)
}

func TestCancellingARunThatIsOverRefundsOnlyIfItNeverRan(t *testing.T) {
	b := openSite(t, nil).buyer()
	o := b.order("201 held", form(b.train("G1", travelDay).Ride, "E12345678"))
	b.payInSandbox(o)
	b.config.Now = "2026-03-07T09:00:00+08:00"
	b.restart()
	const cancel = "POST /v1/runs/" + travelDay + "_G1/cancel"
	b.staff(200, cancel, "", `"orders_changed":0`)
	b.about(o, "200 paid", "GET", nil)
	b.staff(422, cancel, `{"since": "2026-03-08T00:00:00Z"}`, `"field":"since"`)
	b.staff(200, cancel, `{"since": "2026-03-06T06:00:00+08:00"}`, `"orders_changed":1`)
	equal(t, "refunded", b.about(o, "200 refunded", "GET", nil).Refunded, o.Total)
}

func TestRevokingSomeTicketsSaysSoAndLeavesTheTrainRunning(t *testing.T) {
	b, hear := openToldSite(t)
	ride := b.train("G1", travelDay).Ride
	o, held := b.buyTold(hear, form(ride, "E12345678", "E22345678")), b.order("201 held", form(ride, "E3234", "E4234"))
	only := func(o answer) string { return `{"tickets": ["` + o.Tickets[1].ID + `"]}` }
	b.staff(409, "POST /v1/orders/"+held.Order+"/revoke", only(held), "revoked whole")
	for _, wrong := range []string{only(held), `{"tickets": []}`} {
		b.staff(422, "POST /v1/orders/"+o.Order+"/revoke", wrong, `"field":"tickets"`)
	}
	b.staff(200, "POST /v1/orders/"+o.Order+"/revoke", only(o))
	equal(t, "message", hear(), "revoked [L* Wei · G1 · 2026-03-06 07:00 North → 03-06 11:00 South · 2/1B]")
	now := b.about(o, "200 part_refunded", "GET", nil)
	equal(t, "the order", fmt.Sprintln(now.Reason, now.Tickets[0].State), "revoked paid\n")
	equal(t, "refunded", now.Refunded, o.Tickets[1].Price)
}

func TestRetimedTrainIsToldAndEveryAnswerHasTheNewTime(t *testing.T) {
	b, hear := openToldSite(t)
	o := b.buyTold(hear, form(b.train("G1", travelDay).Ride, "E12345678"))
	b.config.Timetable = writeFeed(t, "G1 VNP 08:30 AOH 12:30")
	b.restart()
	now := b.about(o, "200 paid", "GET", nil).Tickets[0]
	times := now.SoldDeparts.Format("15:04 ") + now.Departs.Format(time.RFC3339)
	equal(t, "the ticket", now.Change+" "+times, "retimed 07:00 2026-03-06T08:30:00+08:00")
	equal(t, "message", hear(), "train_changed [L* Wei · G1 · 2026-03-06 08:30 North → 03-06 12:30 South · 2/1A]")
	for _, path := range []string{"orders/" + o.Order, "runs/" + travelDay + "_G1/passengers.csv", "displaced"} {
		b.staff(200, "GET /v1/"+path, "", "2026-03-06T08:30:00+08:00")
	}
	equal(t, "the fee", b.quoteFee(o, 0), 0)
}

func TestWithdrawnTrainIsToldAndStaffStillSeeAndCancelIt(t *testing.T) {
	b, hear := openToldSite(t)
	o := b.buyTold(hear, form(b.train("G1", travelDay).Ride, "E12345678"))
	b.config.Timetable = writeFeed(t, trainBack)
	b.restart()
	equal(t, "message", hear(), "not_honoured [L* Wei · G1 · 2026-03-06 07:00 North → 03-06 11:00 South]")

	b.config.Now = "2026-03-08T09:00:00+08:00"
	b.restart()
	equal(t, "the ticket", b.about(o, "200 paid", "GET", nil).Tickets[0].Change, "withdrawn")
	equal(t, "the fee, days after it was to leave", b.quoteFee(o, 0), 0)
	const run = "/v1/runs/" + travelDay + "_G1"
	b.staff(200, "GET /v1/runs?date="+travelDay, "", `"number":"G1"`, `"in_timetable":false`, `"paid":1`)
	b.staff(200, "GET "+run+"/passengers.csv", "", "North,South", "E12345678")
	b.staff(422, "POST "+run+"/keep", `{"cars": [1]}`, "no longer has this run")
	b.staff(404, "GET /v1/runs/"+travelDay+"_G", "")
	b.staff(200, "POST "+run+"/cancel", "", `"cancelled":true`, `"orders_changed":1`)
	equal(t, "refunded", b.about(o, "200 refunded", "GET", nil).Refunded, o.Total)
}

func TestBusyLineIsAnsweredInPages(t *testing.T) {
	var trips []string
	for i := range 450 { // Several leave in the same minute.
		trips = append(trips, fmt.Sprintf("T%d VNP 07:%02d AOH 11:00", i, i%60))
	}
	b := openSite(t, func(c *booking.Config) { c.Timetable = writeFeed(t, trips...) }).buyer()
	const search = "GET /api/trains?from=VNP&to=AOH&date=" + travelDay + "&after="
	seen, sizes := map[string]bool{}, []int{}
	for page := (answer{}); len(sizes) == 0 || page.Next != ""; sizes = append(sizes, len(page.Trains)) {
		page = b.expect("200", search+page.Next, nil)
		for _, train := range page.Trains {
			seen[train.Number] = true
		}
	}
	equal(t, "pages and trains", fmt.Sprint(sizes, len(seen)), "[200 200 50] 450")
	b.expect("400 invalid_query after", search+"nonsense", nil)
}

func TestFaultyFeedIsRefusedOnlyWhenStrict(t *testing.T) {
	s := openSite(t, func(c *booking.Config) { c.Timetable = writeFeed(t, trainOut, "G3 VNP 23:00 AOH 00:30") })
	equal(t, "the warning", strings.Contains(string(must(os.ReadFile(s.log))), "stop_times.txt"), true)
	s.buyer().train("G1", travelDay)
	strict := s.config
	strict.StrictTimetable, strict.Data, strict.Listen = true, t.TempDir(), "127.0.0.1:0"
	_, err := booking.Start(t.Context(), strict)
	equal(t, fmt.Sprint(err), strings.HasPrefix(fmt.Sprint(err), "strict_timetable: "), true)
}
