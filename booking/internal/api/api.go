// Package api serves passengers: searches, orders, payments and refunds.
//
// A search reads only memory. An order is shown only to its token or its account, with names and documents masked,
// and neither is ever logged.
package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/stanchion/stanchion/booking-adapter/backend"
	"github.com/stanchion/stanchion/booking/internal/accounts"
	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/payments"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/problem"
)

const maxBodyBytes = 16 << 10

// Config is what the routes need.
type Config struct {
	Engine    *engine.Engine
	Timetable *timetable.Timetable
	Fleet     *fleet.Fleet
	Vault     *vault.Vault
	// Who finds the account that a request is logged in to.
	Who func(*http.Request) (accounts.Holder, error)
	// Reaches reports whether messages can be delivered to a contact.
	Reaches func(contact string) bool

	Provider     payments.Provider
	ProviderName string
	// PublicURL is where buyers return after paying. If it is empty, that is the host that they asked.
	PublicURL string

	// Guard is nil without a gateway, and then the three fields after it are unused.
	Guard     *backend.Guard
	Room      string
	InviteKey string
	// Paying hears that a hold is about to be paid. It must not block.
	Paying func(*order.Order)

	MaxParty      int
	MinConnection time.Duration
	Now           func() time.Time
	Log           *slog.Logger
}

type api struct {
	Config
	conflicts       conflicts
	encodedStations sync.Map
	searched        searched
}

// Mount adds the routes to mux.
func Mount(mux *http.ServeMux, config Config) {
	a := &api{Config: config, conflicts: conflicts{windows: map[uint64]conflictCount{}}}
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /api/config":                 a.terms,
		"GET /api/stations":               a.stations,
		"GET /api/trains":                 a.trains,
		"GET /api/transfers":              a.transfers,
		"GET /api/stops":                  a.stops,
		"GET /api/cars/{car}":             a.car,
		"POST /api/orders":                a.place,
		"GET /api/orders":                 a.myOrders,
		"GET /api/orders/{order}":         a.owned(a.show),
		"POST /api/orders/{order}/pay":    a.owned(a.pay),
		"POST /api/orders/{order}/cancel": a.owned(a.cancel),
		"GET /api/orders/{order}/refund":  a.owned(a.quote),
		"POST /api/orders/{order}/refund": a.owned(a.refund),
		"GET /api/tickets":                a.myTickets,
		"POST /api/tickets/claim":         a.claim,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handle(w, r); err != nil {
				a.refuse(w, r, err)
			}
		})
	}
	mux.Handle("POST "+payments.CallbackPath, payments.Callbacks(config.Provider, a.charged))
	mux.Handle("/api/", noRoute(mux))
}

// noRoute answers with a problem what the mux would answer in plain text.
func noRoute(mux *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		refusal := problem.New(http.StatusNotFound, "not_found", "The booking API has no such route.")
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
			if _, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/api/" {
				w.Header().Add("Allow", method)
				refusal = problem.New(http.StatusMethodNotAllowed, "method_not_allowed", "This route does not take "+r.Method+".")
			}
		}
		refusal.Write(w)
	}
}

func (a *api) refuse(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, order.SoldOut) {
		writeSoldOut(w)
		return
	}
	refusal, known := Refusal(err)
	if !known && r.Context().Err() == nil {
		a.Log.Error("a booking request failed", "route", r.Pattern, "error", err)
	}
	if refusal.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	refusal.Write(w)
}

var bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func readJSON(w http.ResponseWriter, r *http.Request, code string, into any) error {
	body := bodies.Get().(*bytes.Buffer)
	defer bodies.Put(body)
	body.Reset()
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBodyBytes)); err != nil {
		return problem.New(http.StatusRequestEntityTooLarge, "too_large", "The body is cut short, or over 16 KiB.")
	}
	err := json.Unmarshal(bytes.TrimPrefix(body.Bytes(), []byte("\ufeff")), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return invalid(code, wrong.Field, "this cannot be a JSON "+wrong.Value)
	} else if err != nil {
		return problem.New(http.StatusBadRequest, "bad_json", "The body must be one JSON object.")
	}
	return nil
}
