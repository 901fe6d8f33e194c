package booking_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/internal/testenv"
	"github.com/stanchion/stanchion/internal/testenv/openapi"
)

const (
	// travelDay is five days after the clock's start, so refunds cost 5%.
	travelDay  = "2026-03-06"
	testSecret = "a-secret-for-booking-tests-0123456789"
	smallFleet = `currency = "CNY"
classes = { first = { per_km = 77 }, second = { per_km = 46 }, sleeper = { per_km = 30, levels = ["lower", "upper"] } }
[[trains]]
standing = 1
cars = [
  { class = "first", count = 1, rows = 1, layout = "A" },
  { class = "second", count = 1, rows = 1, layout = "ABC DF" },
  { class = "sleeper", count = 1, rows = 1, layout = "A" },
]`
)

type object = map[string]any

// site is a backend on the built-in timetable, with small trains.
type site struct {
	*booking.Backend
	t      *testing.T
	config booking.Config
	log    string
}

func openSite(t *testing.T, adjust func(*booking.Config)) *site {
	for _, name := range []string{"ADMIN_TOKEN", "ADAPTER_TOKEN", "INVITE_KEY", "WEBHOOK_SECRET"} {
		t.Setenv("STANCHION_"+name, testSecret)
	}
	s := &site{t: t, config: booking.Defaults(), log: filepath.Join(t.TempDir(), "log")}
	log := must(os.Create(s.log))
	s.config.Data, s.config.Fleet = t.TempDir(), filepath.Join(t.TempDir(), "fleet.toml")
	s.config.Listen, s.config.AdminListen, s.config.NoGateway = testenv.FreeAddress(t), "127.0.0.1:0", true
	s.config.Now, s.config.Log = "2026-03-01T09:00:00+08:00", slog.New(slog.NewTextHandler(log,
		&slog.HandlerOptions{Level: slog.LevelDebug}))
	if err := os.WriteFile(s.config.Fleet, []byte(smallFleet), 0o600); err != nil {
		t.Fatal(err)
	}
	if adjust != nil {
		adjust(&s.config)
	}
	s.Backend = must(booking.Start(t.Context(), s.config))
	t.Cleanup(func() { s.shutDown(); _ = log.Close() })
	return s
}

func (s *site) shutDown() {
	http.DefaultClient.CloseIdleConnections()
	if err := s.Shutdown(); err != nil {
		s.t.Error(err)
	}
}

func (s *site) restart() {
	s.shutDown()
	s.Backend = must(booking.Start(s.t.Context(), s.config))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// answer has the fields of every answer that the tests read.
type answer struct {
	HTTP                                                         int
	Code, Field, Reason, Order, Token, State, Next, Sale, Layout string
	PayURL                                                       string    `json:"pay_url"`
	PayBy                                                        time.Time `json:"pay_by"`
	LastDate                                                     string    `json:"last_date"`
	Total, Refunded, Fee, Refund                                 money
	Tickets                                                      []ticket
	Trains                                                       []train
	Orders, Transfers                                            []answer
	Account, Notified                                            bool
	Messages                                                     []string
	Refunds                                                      []refund
	Stops, Seats                                                 []object
	NearbyDays                                                   []string `json:"nearby_days"`
	RefundFee                                                    money    `json:"refund_fee"`
	Alternative                                                  int
	Alternatives                                                 []answer
	Exchange                                                     exchange
}

type exchange struct {
	Order             string
	Credit, Fee, Back money
	ToPay             money `json:"to_pay"`
}

type refund struct {
	State          string
	ReturnedCharge bool `json:"returned_charge"`
}

type money struct {
	Amount   int64
	Currency string
	Decimals int
}

type ticket struct {
	ID, State, Passenger, Document, Class string
	Change, Reason, Barcode               string
	FreeRefund                            bool      `json:"free_refund"`
	SoldDeparts                           time.Time `json:"sold_departs"`
	ClaimCode                             string    `json:"claim_code"`
	Price                                 money
	Seats                                 []struct{ Seat, Berth string }
	From, To                              struct{ ID, Name string }
	Departs                               time.Time
	Type, Number                          string
	Exchangeable                          bool
	Successor                             struct{ Order, Token string }
}

type train struct {
	Ride, Number, Sale string
	Departs, Arrives   time.Time
	OpensAt            string `json:"opens_at"`
	Classes            []struct {
		Class      string
		Remaining  int
		Price      money
		TypePrices map[string]money `json:"type_prices"`
	}
}

// buyer is one browser. Every answer that it gets is checked against the OpenAPI file.
type buyer struct {
	*site
	client *http.Client
	header http.Header
}

func (s *site) buyer() *buyer {
	client := openapi.Load(s.t, "booking").Client(s.t)
	client.Jar = must(cookiejar.New(nil))
	return &buyer{s, client, http.Header{}}
}

func (s *site) member(username, document string) *buyer {
	b := s.buyer()
	b.expect("201", "POST /api/account", object{
		"username": username, "password": "correct horse battery", "name": "Li Wei", "document": document,
	})
	return b
}

// send takes a route such as "GET /api/config", and headers as name and value.
func (b *buyer) send(route string, body any, header ...string) (a answer) {
	b.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	text, raw := body.([]byte)
	if !raw && body != nil {
		text = must(json.Marshal(body))
	}
	request := must(http.NewRequestWithContext(b.t.Context(), method, b.URL()+path, bytes.NewReader(text)))
	request.Header = b.header.Clone()
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response := must(b.client.Do(request))
	defer response.Body.Close()
	if text = must(io.ReadAll(response.Body)); len(text) > 0 {
		if err := json.Unmarshal(text, &a); err != nil {
			b.t.Fatalf("%s: %v in %s", route, err, text)
		}
	}
	a.HTTP = response.StatusCode
	return a
}

// is checks a status, and a state or a problem's code and field, as in "422 invalid_order rides".
func (b *buyer) is(want string, a answer) answer {
	b.t.Helper()
	if got := strings.TrimSpace(fmt.Sprint(a.HTTP, " ", cmp.Or(a.Code, a.State), " ", a.Field)); got != want {
		b.t.Fatalf("got %s, want %s", got, want)
	}
	return a
}

func (b *buyer) expect(want, route string, body any, header ...string) answer {
	b.t.Helper()
	return b.is(want, b.send(route, body, header...))
}

// orderWithKey sends the order again for as long as a loaded machine keeps it queued.
func (b *buyer) orderWithKey(want, key string, body any) answer {
	b.t.Helper()
	for {
		if a := b.send("POST /api/orders", body, "Idempotency-Key", key); a.HTTP != http.StatusAccepted {
			return b.is(want, a)
		}
	}
}

func (b *buyer) order(want string, body any) answer {
	b.t.Helper()
	return b.orderWithKey(want, uuid.NewString(), body)
}

// about sends a request about an order with its token. The route is like "POST /pay".
func (b *buyer) about(o answer, want, route string, body any) answer {
	b.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	return b.expect(want, method+" /api/orders/"+o.Order+path, body, "Order-Token", o.Token)
}

func (b *buyer) train(number, date string) train {
	b.t.Helper()
	for _, train := range b.expect("200", "GET /api/trains?from=VNP&to=AOH&date="+date, nil).Trains {
		if train.Number == number {
			return train
		}
	}
	b.t.Fatalf("train %s is not found on %s", number, date)
	return train{}
}

func (b *buyer) remaining(date string) string {
	var counts []string
	for _, class := range b.train("G1", date).Classes {
		counts = append(counts, fmt.Sprint(class.Class, " ", class.Remaining))
	}
	return strings.Join(counts, ", ")
}

// form orders second class on a ride.
func form(ride string, documents ...string) object {
	var passengers []object
	for _, document := range documents {
		passengers = append(passengers, object{"name": "Li Wei", "document": document, "class": "second"})
	}
	return object{"rides": []string{ride}, "passengers": passengers}
}

func passenger(form object, i int) object { return form["passengers"].([]object)[i] }

func (b *buyer) payInSandbox(o answer) answer {
	b.t.Helper()
	response := must(http.PostForm(b.about(o, "200", "POST /pay", nil).PayURL, nil))
	defer response.Body.Close()
	if response.Request.URL.Path != "/orders/"+o.Order {
		b.t.Fatalf("paying ended at %s", response.Request.URL)
	}
	return b.about(o, "200 paid", "GET", nil)
}

func (s *site) admin(route, token, body string) (int, string) {
	method, path, _ := strings.Cut(route, " ")
	request := must(http.NewRequestWithContext(s.t.Context(), method, s.AdminURL()+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+token)
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	if strings.HasPrefix(path, "/v1/") {
		openapi.Load(s.t, "railway").Check(s.t, response)
	}
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
