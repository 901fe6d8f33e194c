package booking_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/image/font/gofont/gomono"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/internal/barcode"
	"github.com/stanchion/stanchion/internal/testenv"
)

// fetch returns the status and the body of an answer that need not be JSON.
func (b *buyer) fetch(path string, header ...string) (int, []byte) {
	request := must(http.NewRequestWithContext(b.t.Context(), http.MethodGet, b.URL()+path, nil))
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response := must(b.client.Do(request))
	defer response.Body.Close()
	return response.StatusCode, must(io.ReadAll(response.Body))
}

func (b *buyer) pdf(o answer, language string) (int, []byte) {
	return b.fetch("/api/orders/"+o.Order+"/tickets.pdf", "Order-Token", o.Token, "Accept-Language", language)
}

// buy returns a paid order, with its token.
func (b *buyer) buy(body object) answer {
	b.t.Helper()
	held := b.order("201 held", body)
	equal(b.t, "the barcode of an unpaid ticket", held.Tickets[0].Barcode, "")
	paid := b.payInSandbox(held)
	paid.Token = held.Token
	return paid
}

// inspect shows a ticket at its departure to a conductor of G1, who has just saved the list.
func (s *site) inspect(shown ticket, verdict barcode.Verdict, says string) {
	s.t.Helper()
	_, text := s.admin("GET /v1/ticket-list?date="+travelDay, testSecret, "")
	inspector := must(barcode.NewInspector(must(barcode.ReadList(strings.NewReader(text))), "G1", 30*24*time.Hour))
	if got := inspector.Inspect(shown.Barcode, shown.Departs); got.Verdict != verdict {
		s.t.Fatalf("got %s, want %s", got, verdict)
	} else if !strings.Contains(got.String(), says) {
		s.t.Fatalf("got %s, want %s in it", got, says)
	}
}

func saveFile(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, content, 0o600))
	return path
}

func pictureFile(t *testing.T, width int) string {
	var picture bytes.Buffer
	must(0, png.Encode(&picture, image.NewGray(image.Rect(0, 0, width, 20))))
	return saveFile(t, "Logo.PNG", picture.Bytes())
}

func TestThePDFAndTheConfirmationShowTheOrdersOwnCodes(t *testing.T) {
	heard := make(chan []byte, 4)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		heard <- must(io.ReadAll(r.Body))
	}))
	defer hook.Close()
	b := openSite(t, func(c *booking.Config) {
		c.Webhook, c.PublicURL = hook.URL, "http://"+c.Listen
		c.Fleet = saveFile(t, "fleet.toml", []byte("passengers.student = { discount_percent = 25 }\n"+smallFleet))
		c.Shop = booking.Shop{
			ShopName: " Hill  (Dale) ", ShopLogo: pictureFile(t, 40), TermsURL: "https://rail.test/terms",
			TicketFont: saveFile(t, "font.ttf", gomono.TTF),
		}
	}).buyer()
	body := form(b.train("G1", travelDay).Ride, "E12345678", "E23456789")
	body["contact"], passenger(body, 1)["name"] = "li@example.com", "张鑫淼"
	passenger(body, 1)["type"] = "student"
	o := b.buy(body)

	status, file := b.pdf(o, "zh-CN")
	equal(t, "the PDF's status", status, http.StatusOK)
	equal(t, "the code on page 2", testenv.Scan(t, testenv.PDFPage(t, file, "2"))[0], o.Tickets[1].Barcode)
	text := testenv.PDFText(t, file)
	for _, want := range []string{"张鑫淼", "Li Wei", "北京南", "二等座", "Hill (Dale)", "https://rail.test/terms"} {
		equal(t, want+" in "+text, strings.Contains(text, want), true)
	}
	_, file = b.pdf(o, "en")
	equal(t, "the passenger type", strings.Contains(testenv.PDFText(t, file), "Student"), true)
	b.inspect(o.Tickets[1], barcode.Valid, "张*淼  E2*****89  student")

	var message struct {
		Text    string
		Tickets []struct {
			QR []byte `json:"qr_png"`
		}
	}
	testenv.Eventually(t, "the confirmation", func() bool { return len(heard) > 0 })
	must(0, json.Unmarshal(<-heard, &message))
	equal(t, "the code in the message", testenv.Scan(t, message.Tickets[0].QR)[0], o.Tickets[0].Barcode)
	equal(t, "the name in "+message.Text, strings.Contains(message.Text, "Hill (Dale)"), true)
}

func TestOnlyItsBuyerPrintsAPaidOrderAndNotWithoutEnd(t *testing.T) {
	s := openSite(t, nil)
	b, stranger := s.member("liwei", "E12345678"), s.buyer()
	o := b.order("201 held", form(b.train("G1", travelDay).Ride, "E12345678"))
	route := "/api/orders/" + o.Order + "/tickets.pdf"
	b.expect("409 wrong_state", "GET "+route, nil)
	b.payInSandbox(o)
	stranger.expect("403 not_yours", "GET "+route, nil)
	printed := 0
	for status, _ := b.fetch(route); status == http.StatusOK && printed < 100; status, _ = b.fetch(route) {
		printed++
	}
	if printed < 10 || printed == 100 {
		t.Errorf("the order was printed %d times", printed)
	}
	status, _ := stranger.pdf(stranger.buy(form(b.train("G1", travelDay).Ride, "E23456789")), "en")
	equal(t, "another order's PDF", status, http.StatusOK)
}

func TestAConductorKnowsWhatBecameOfAPrintedTicket(t *testing.T) {
	b := openSite(t, nil).buyer()
	o := b.buy(form(b.train("G1", travelDay).Ride, "E12345678", "E23456789", "E34567890"))
	refunded, exchanged, moved := o.Tickets[0], o.Tickets[1], o.Tickets[2]

	after := b.about(o, "200 part_refunded", "POST /refund", object{"tickets": []string{refunded.ID}})
	equal(t, "a refunded ticket's barcode", after.Tickets[0].Barcode, "")
	b.inspect(refunded, barcode.Refuse, "void: refunded")

	swap := exchangeForm(answer{Tickets: []ticket{exchanged}}, b.train("G3", travelDay).Ride)
	successor := b.payInSandbox(b.exchange("201 held", o, swap))
	b.inspect(exchanged, barcode.Refuse, "void: exchanged")
	b.inspect(successor.Tickets[0], barcode.Refuse, "wrong train")

	b.staff(http.StatusOK, "POST /v1/tickets/"+moved.ID+"/move", `{"car": 2, "seat": "1F"}`)
	b.inspect(moved, barcode.Valid, "2/1F\n        the times and seats above are the list's")
	_, file := b.pdf(o, "en")
	equal(t, "pages", strings.Count(testenv.PDFText(t, file), "\f"), 1)

	b.staff(http.StatusOK, "POST /v1/runs/"+travelDay+"_G1/cancel", "")
	b.inspect(moved, barcode.Refuse, "void: run cancelled")
}

func TestPrintedTicketsOutliveARestartAndAChangeOfKey(t *testing.T) {
	b := openSite(t, nil).buyer()
	o := b.buy(form(b.train("G1", travelDay).Ride, "E12345678"))
	shownNow := func() ticket { return b.about(o, "200 paid", "GET", nil).Tickets[0] }
	b.restart()
	equal(t, "the barcode after a restart", shownNow().Barcode, o.Tickets[0].Barcode)
	_, keys := b.fetch("/api/ticket-keys")

	t.Setenv("STANCHION_TICKET_KEY", testSecret)
	b.restart()
	b.inspect(o.Tickets[0], barcode.Refuse, "no key")
	b.config.OldTicketKeys = strings.ToLower(regexp.MustCompile(`\w{52}`).FindString(string(keys))) + ", "
	b.restart()
	b.inspect(o.Tickets[0], barcode.Valid, o.Tickets[0].ID)
	b.inspect(shownNow(), barcode.Valid, o.Tickets[0].ID)
}

func TestAMistakeInTheShopsSettingsStopsTheStart(t *testing.T) {
	for want, shop := range map[string]booking.Shop{
		"plain text":        {ShopName: "a\x1bb"},
		"#rrggbb":           {ShopColour: "red"},
		"https://":          {TermsURL: "javascript:alert(1)"},
		"not a PNG":         {ShopLogo: saveFile(t, "logo.png", []byte("<html>"))},
		"5000 × 20 pixels":  {ShopLogo: pictureFile(t, 5000)},
		".ttf":              {TicketFont: pictureFile(t, 1)},
		"52 letters and di": {OldTicketKeys: "ABCDEFGH"},
	} {
		config := booking.Defaults()
		config.Data, config.Listen, config.AdminListen = t.TempDir(), "127.0.0.1:0", "127.0.0.1:0"
		config.NoGateway, config.Shop = true, shop
		if _, err := booking.Start(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s in it", err, want)
		}
	}
}

func TestDashboardAndAlertsUseRealMetrics(t *testing.T) {
	b := openSite(t, nil).buyer()
	b.order("201 held", form(b.train("G1", travelDay).Ride, "E12345678"))
	_, metrics := b.admin("GET /metrics", testSecret, "")
	for _, file := range []string{"grafana-booking-dashboard.json", "prometheus-booking-alerts.yml"} {
		text := must(os.ReadFile("../deploy/" + file))
		names := regexp.MustCompile(`(stanchion|process)_\w+`).FindAllString(string(text), -1)
		equal(t, file+" names metrics", len(names) > 0, true)
		for _, name := range names {
			equal(t, file+" uses "+name, regexp.MustCompile(`\n`+name+`[ {]`).MatchString(metrics), true)
		}
	}
}
