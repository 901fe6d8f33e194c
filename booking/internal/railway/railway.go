// Package railway is the booking backend's API for the railway's own staff: sales, passenger lists, kept cars and
// cancellations. It checks no credentials and shows personal data in full, so it must be served behind the admin token.
package railway

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/problem"
)

const maxBodyBytes = 16 << 10

// Config is what the routes work on. Every field is required.
type Config struct {
	Engine    *engine.Engine
	Timetable *timetable.Timetable
	Fleet     *fleet.Fleet
	Vault     *vault.Vault
	Now       func() time.Time
	Log       *slog.Logger
}

type routes struct{ Config }

// New returns the routes, all of which lie under /v1/.
func New(config Config) http.Handler {
	a := &routes{config}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /v1/runs":                      a.listRuns,
		"GET /v1/runs/{run}":                a.onRun(a.showRun),
		"GET /v1/runs/{run}/passengers.csv": a.onRun(a.listPassengers),
		"POST /v1/runs/{run}/keep":          a.onRun(a.keepCars(true)),
		"POST /v1/runs/{run}/release":       a.onRun(a.keepCars(false)),
		"POST /v1/runs/{run}/cancel":        a.onRun(a.cancelRun),
		"GET /v1/orders/{order}":            a.onOrder(a.showOrder),
		"POST /v1/orders/{order}/revoke":    a.onOrder(a.revokeOrder),
		"POST /v1/orders/find":              a.findOrders,
		"GET /v1/displaced":                 a.listDisplaced,
		"/":                                 noRoute,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			if err := handle(w, r); err != nil {
				a.problemOf(err).Write(w)
			}
		})
	}
	return mux
}

func noRoute(http.ResponseWriter, *http.Request) error {
	return problem.New(http.StatusNotFound, "not_found", "No route has this method and path. Start from GET /v1/runs.")
}

func (a *routes) problemOf(err error) *problem.Problem {
	if known, ok := errors.AsType[*problem.Problem](err); ok {
		return known
	}
	if car, ok := errors.AsType[engine.UnknownCarError](err); ok {
		return invalid("cars", "Nothing was changed: "+car.Error()+".")
	}
	switch {
	case errors.Is(err, order.Unknown):
		return problem.New(http.StatusNotFound, "unknown_order", "There is no order with this number.")
	case errors.Is(err, engine.ErrBusy):
		return problem.New(http.StatusServiceUnavailable, "busy", "The order queue is full. Send the request again.")
	case errors.Is(err, engine.ErrUnavailable), errors.Is(err, engine.ErrUncertain), errors.Is(err, engine.ErrDeposed):
		return problem.New(http.StatusServiceUnavailable, "unavailable", "This node cannot write the ledger just now. It is safe to send the request again.")
	}
	a.Log.Error("a railway request failed", "error", err)
	return problem.New(http.StatusInternalServerError, "internal", "The request failed; the log has the cause.")
}

func invalid(field, detail string) *problem.Problem {
	return problem.New(http.StatusUnprocessableEntity, "invalid_request", detail).With("field", field)
}

// readBody decodes one JSON object, which should look like example.
func readBody(w http.ResponseWriter, r *http.Request, into any, example string) error {
	body := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	body.DisallowUnknownFields()
	if body.Decode(into) != nil || !errors.Is(body.Decode(new(any)), io.EOF) {
		return problem.New(http.StatusBadRequest, "bad_request", "The body must be JSON of at most 16 KiB, such as "+example+".")
	}
	return nil
}

func answer(w http.ResponseWriter, value any) error {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // It fails only when the client has gone.
	return nil
}
