// Package railway is the booking backend's API for the railway's own staff: sales, passenger lists, kept cars,
// delays, cancellations and refunds. It checks no credentials and shows personal data in full, so each route must be
// served only to its role.
package railway

import (
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/followup"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/booking/internal/tickets"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/role"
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
	Followup  *followup.Worker
	Tickets   *tickets.Issuer
	Now       func() time.Time
	Log       *slog.Logger
}

type routes struct {
	Config
	http httpapi.API
}

func newRoutes(config Config) *routes {
	return &routes{config, httpapi.API{Name: "railway", Explain: explain, Fault: errInternal, Log: config.Log}}
}

// Routes returns the routes, which lie under /v1/, and one that refuses every other request.
func Routes(config Config) []route.Route {
	a := newRoutes(config)
	return []route.Route{
		a.read("GET /v1/runs", role.Viewer, a.listRuns),
		a.read("GET /v1/runs/{run}", role.Viewer, a.onRun(a.showRun)),
		a.read("GET /v1/runs/{run}/passengers.csv", role.Support, a.onRun(a.listPassengers)),
		a.read("GET /v1/runs/{run}/load", role.Viewer, a.onRun(a.showLoad)),
		a.change("POST /v1/runs/{run}/delay", role.Operator, "announce_delay", a.onRun(a.announceDelay)),
		a.change("POST /v1/runs/{run}/keep", role.Operator, "keep_cars", a.onRun(a.keepCars(true))),
		a.change("POST /v1/runs/{run}/release", role.Operator, "release_cars", a.onRun(a.keepCars(false))),
		a.change("POST /v1/runs/{run}/cancel", role.Operator, "cancel_run", a.onRun(a.cancelRun)),
		a.read("GET /v1/orders/{order}", role.Support, a.onOrder(a.showOrder)),
		a.change("POST /v1/orders/{order}/revoke", role.Operator, "revoke", a.onOrder(a.revokeOrder)),
		a.change("POST /v1/orders/{order}/resend", role.Support, "resend", a.onOrder(a.resend)),
		a.read("GET /v1/orders/{order}/refund", role.Support, a.onOrder(a.quoteRefund)),
		a.change("POST /v1/orders/{order}/refund", role.Support, "refund", a.onOrder(a.refundOrder)),
		a.read("GET /v1/tickets/{ticket}/seats", role.Support, a.onTicket(a.listFreeSeats)),
		a.change("POST /v1/tickets/{ticket}/move", role.Support, "move_seat", a.onTicket(a.moveSeat)),
		a.read("POST /v1/orders/find", role.Support, a.findOrders),
		a.read("GET /v1/ticket-list", role.Viewer, a.listForConductors),
		a.read("GET /v1/displaced", role.Support, a.listDisplaced),
		a.read("GET /v1/refunds/failed", role.Support, a.listFailedRefunds),
		a.change("POST /v1/refunds/{refund}/retry", role.Support, "retry_refund", a.onFailedRefund(retry)),
		a.change("POST /v1/refunds/{refund}/settle", role.Operator, "settle_refund", a.onFailedRefund(settle)),
		{Pattern: "/", Needs: route.Recent, Role: role.Viewer, Handler: a.serve(noRoute)},
	}
}

func noRoute(http.ResponseWriter, *http.Request) error { return errNoRoute }

func (a *routes) read(pattern string, least role.Role, handle httpapi.Handler) route.Route {
	return route.Route{Pattern: pattern, Needs: route.Current, Role: least, Handler: a.serve(handle)}
}

func (a *routes) change(pattern string, least role.Role, action string, handle httpapi.Handler) route.Route {
	return route.Route{Pattern: pattern, Needs: route.Writer, Role: least, Action: action, Handler: a.serve(handle)}
}

func (a *routes) serve(handle httpapi.Handler) http.Handler {
	return a.http.Serve(func(w http.ResponseWriter, r *http.Request) error {
		err := handle(w, r)
		if errors.Is(err, engine.ErrNotWriter) {
			route.AskWriter(w)
		}
		return err
	})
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
	case errors.Is(err, order.Departed):
		return conflict("departed", "The train has left, so the ticket can only be revoked.")
	case errors.Is(err, order.FeeChanged):
		return conflict("fee_changed", "The fee has risen since the quote. Ask for a new one.")
	case errors.Is(err, order.CompanionNeeded):
		return conflict("companion_needed", "A passenger who cannot travel alone would be left. Refund theirs too.")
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
