package railway

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/testenv"
	"github.com/stanchion/stanchion/internal/testenv/openapi"
)

const (
	g1 = "/v1/runs/2026-03-03_G1"
	// twoCars has two seats in each car, and one standing place.
	twoCars = `currency = "CNY"
		classes = { second = { per_km = 0, minimum = 1000 } }
		trains = [{ standing = 1, cars = [{ class = "second", count = 2, rows = 1, layout = "AB" }] }]`
)

// fixture is the routes over a real engine and ledger, with the built-in timetable, on the morning before g1 leaves.
type fixture struct {
	Config
	t      *testing.T
	ledger engine.Ledger
	stop   func()
}

func newFixture(t *testing.T) *fixture {
	db, err := database.Open(t.Context(), database.Config{Dir: t.TempDir()})
	check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	f := &fixture{t: t, ledger: ledger.NewSQLite(db, "ledger"), stop: func() {}, Config: Config{
		Vault: vault.New(vault.Keys{Current: strings.Repeat("k", 32)}), Log: slog.New(slog.DiscardHandler),
		Now: func() time.Time { return time.Date(2026, 3, 1, 23, 30, 0, 0, time.UTC) },
	}}
	f.Timetable, err = timetable.Load("")
	check(t, err)
	f.restart(twoCars)
	return f
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// restart starts a new engine that knows only the ledger.
func (f *fixture) restart(fleetFile string) {
	f.stop()
	var err error
	f.Fleet, err = fleet.Read(strings.NewReader(fleetFile))
	check(f.t, err)
	fees, err := order.ParseFees("0h=20%")
	check(f.t, err)
	f.Engine, err = engine.Open(f.t.Context(), engine.Config{
		Ledger: f.ledger, Timetable: f.Timetable, Fleet: f.Fleet, Now: f.Now, Log: f.Log,
		Terms: engine.Terms{Hold: time.Hour, WaitlistHold: time.Hour, PresaleDays: 15, MaxUnpaid: 10, Fees: fees},
	})
	check(f.t, err)
	check(f.t, f.Engine.TakeOver(f.t.Context()))
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = f.Engine.Run(ctx) })
	f.stop = func() { cancel(); running.Wait() }
	f.t.Cleanup(f.stop)
	check(f.t, f.Engine.AwaitReview(ctx))
}

// purchase is one ticket on g1: by default in second class, from the first stop to the last.
type purchase struct {
	name, document, class string
	from, to              int
	waitlist              bool
}

func (f *fixture) place(p purchase) (*order.Order, error) {
	run, _ := f.Timetable.Run(strings.TrimPrefix(g1, "/v1/runs/"))
	ride := run.Part(p.from, cmp.Or(p.to, run.Legs()))
	party := order.Party{
		Contact: "li@example.com", Passengers: []order.Passenger{
			{Name: cmp.Or(p.name, "Li Wei"), DocumentType: "passport", Document: p.document},
		},
	}
	return f.Engine.Place(f.t.Context(),
		engine.Request{Rides: []timetable.Ride{ride}, Waitlist: p.waitlist, Order: &order.Order{
			Key: uuid.New(), Currency: "CNY", Tickets: []order.Ticket{{Class: cmp.Or(p.class, "second"), Price: 1000}},
			Rides: []*order.Ride{{
				ID: ride.ID(), Number: ride.Number(),
				From: order.Call{Station: ride.Origin().ID, Name: ride.Origin().Name, Time: ride.Departs()},
				To:   order.Call{Station: ride.Destination().ID, Name: ride.Destination().Name, Time: ride.Arrives()},
			}},
			Personal: &order.Personal{
				Documents: []order.Hash{order.Hash(f.Vault.Document(p.document))}, Sealed: party.Seal(f.Vault.Seal),
			},
		}}, testenv.Patience)
}

func (f *fixture) hold(p purchase) *order.Order {
	f.t.Helper()
	o, err := f.place(p)
	check(f.t, err)
	return o
}

func (f *fixture) buy(p purchase) *order.Order {
	f.t.Helper()
	o, err := f.Engine.Pay(f.t.Context(), f.hold(p).Number, order.Payment{
		Charge: "charge-" + p.document, Amount: 1000, Currency: "CNY",
	})
	check(f.t, err)
	return o
}

// call sends "METHOD path", and checks the answer's status and its agreement with the OpenAPI file.
func (f *fixture) call(route, body string, status int) string {
	f.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, recorder := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	mux := http.NewServeMux()
	for _, r := range Routes(f.Config) {
		mux.Handle(r.Pattern, r.Handler)
	}
	mux.ServeHTTP(recorder, request)
	response := recorder.Result()
	response.Request = request
	openapi.Load(f.t, "railway").Check(f.t, response)
	text, err := io.ReadAll(response.Body)
	check(f.t, err)
	if response.StatusCode != status {
		f.t.Fatalf("%s: got %d %s, want %d", route, response.StatusCode, text, status)
	}
	return string(text)
}

func ask[T any](f *fixture, route, body string) (answer T) {
	f.t.Helper()
	check(f.t, json.Unmarshal([]byte(f.call(route, body, http.StatusOK)), &answer))
	return answer
}

func (f *fixture) order(o *order.Order) orderView {
	f.t.Helper()
	return ask[orderView](f, "GET /v1/orders/"+o.Number.String(), "")
}
