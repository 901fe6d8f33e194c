// Package railway is the booking backend's API for the railway's own staff: sales, passenger lists, kept cars,
// cancellations and refunds. It checks no credentials and shows personal data in full, so it must be served behind the
// admin token.
package railway

import (
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
)

const maxBodyBytes = 16 << 10

var (
	errNoRoute = problem.New(http.StatusNotFound, "not_found",
		"No route has this method and path. Start from GET /v1/runs.")
	errInternal = problem.New(http.StatusInternalServerError, "internal",
		"The request failed; the log has the cause.")
	errUnavailable = problem.New(http.StatusServiceUnavailable, "unavailable",
		"This node cannot write the ledger just now. It is safe to send the request again.")

	bodies = httpapi.Body{MaxBytes: maxBodyBytes, Strict: true, Invalid: invalid}
)

// Config is what the routes work on. Every field is required.
type Config struct {
	Engine    *engine.Engine
	Timetable *timetable.Timetable
	Fleet     *fleet.Fleet
	Vault     *vault.Vault
	Now       func() time.Time
	Log       *slog.Logger
}

type routes struct {
	Config
	http httpapi.API
}

// Routes returns the routes, which lie under /v1/, and one that refuses every other request.
func Routes(config Config) []route.Route {
	a := &routes{config, httpapi.API{Name: "railway", Explain: explain, Fault: errInternal, Log: config.Log}}
	return []route.Route{
		a.route("GET /v1/runs", route.Current, a.listRuns),
		a.route("GET /v1/runs/{run}", route.Current, a.onRun(a.showRun)),
		a.route("GET /v1/runs/{run}/passengers.csv", route.Current, a.onRun(a.listPassengers)),
		a.route("POST /v1/runs/{run}/keep", route.Writer, a.onRun(a.keepCars(true))),
		a.route("POST /v1/runs/{run}/release", route.Writer, a.onRun(a.keepCars(false))),
		a.route("POST /v1/runs/{run}/cancel", route.Writer, a.onRun(a.cancelRun)),
		a.route("GET /v1/orders/{order}", route.Current, a.onOrder(a.showOrder)),
		a.route("POST /v1/orders/{order}/revoke", route.Writer, a.onOrder(a.revokeOrder)),
		a.route("POST /v1/orders/find", route.Current, a.findOrders),
		a.route("GET /v1/displaced", route.Current, a.listDisplaced),
		a.route("GET /v1/refunds/failed", route.Current, a.listFailedRefunds),
		a.route("POST /v1/refunds/{refund}/retry", route.Writer, a.onFailedRefund(retry)),
		a.route("POST /v1/refunds/{refund}/settle", route.Writer, a.onFailedRefund(settle)),
		a.route("/", route.Recent, func(http.ResponseWriter, *http.Request) error { return errNoRoute }),
	}
}

func (a *routes) route(pattern string, needs route.Needs, handle httpapi.Handler) route.Route {
	serve := func(w http.ResponseWriter, r *http.Request) error {
		err := handle(w, r)
		if errors.Is(err, engine.ErrNotWriter) {
			route.AskWriter(w)
		}
		return err
	}
	return route.Route{Pattern: pattern, Needs: needs, Handler: a.http.Serve(serve)}
}

func explain(err error) *problem.Problem {
	if car, ok := errors.AsType[engine.UnknownCarError](err); ok {
		return invalid("cars", "Nothing was changed: "+car.Error()+".")
	}
	switch {
	case errors.Is(err, order.Unknown):
		return problem.New(http.StatusNotFound, "unknown_order", "There is no order with this number.")
	case errors.Is(err, order.WrongState):
		return problem.New(http.StatusConflict, "wrong_state", "The order has just changed. Look at it again.")
	case errors.Is(err, engine.ErrBusy):
		return problem.New(http.StatusServiceUnavailable, "busy", "The order queue is full. Send the request again.")
	case errors.Is(err, engine.ErrUnavailable), errors.Is(err, engine.ErrUncertain), errors.Is(err, engine.ErrDeposed):
		return errUnavailable
	}
	return nil
}

func invalid(field, detail string) *problem.Problem {
	return problem.New(http.StatusUnprocessableEntity, "invalid_request", detail).With("field", field)
}

// readBody decodes one JSON object, which should look like example.
func readBody(w http.ResponseWriter, r *http.Request, into any, example string) error {
	if bodies.Read(w, r, into) != nil {
		detail := "The body must be JSON of at most 16 KiB, such as " + example + "."
		return problem.New(http.StatusBadRequest, "bad_request", detail)
	}
	return nil
}

// readOptions is readBody for a request that may have no body.
func readOptions(w http.ResponseWriter, r *http.Request, into any, example string) error {
	if r.ContentLength == 0 {
		return nil
	}
	return readBody(w, r, into, example)
}

func answer(w http.ResponseWriter, value any) error { return httpapi.Answer(w, http.StatusOK, value) }
