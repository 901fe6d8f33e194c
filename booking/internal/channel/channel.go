// Package channel lets a counter, or another ticket system, sell from the same seats and take the money itself.
//
// A channel is only a name. Its sale is an ordinary paid order, whose charge names the channel and the channel's own
// reference. The reference is the sale's idempotency key, so every request here is safe to send again.
package channel

import (
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/outbox"
	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/role"
)

var (
	errUnavailable = problem.New(http.StatusServiceUnavailable, "unavailable",
		"This node cannot write the ledger just now. It is safe to send the request again.")
	errUnknownRun = problem.New(http.StatusNotFound, "unknown_run",
		"No single run on sale has this name. Give its key, or its date and number, such as 2026-03-03_G1.")

	refusals = map[error]*problem.Problem{
		order.SoldOut:   conflict("sold_out", "There are not enough places left."),
		order.NotOnSale: conflict("not_on_sale", "This train is cancelled, has left, or leaves too soon to be sold."),
		order.PassengerConflict: conflict("passenger_conflict",
			"A passenger already has a ticket for this train, or for another at the same time."),
		order.WrongState: conflict("wrong_state", "A ticket has been refunded already, so nothing was changed."),
		order.Departed:   conflict("departed", "The train has left, so the ticket cannot be refunded."),
		engine.ErrSeatTaken: conflict("seat_taken", "One of these seats is sold to someone else for part of the ride, "+
			"or is in another channel's quota. Nothing was recorded."),
		order.KeyReused: problem.New(http.StatusUnprocessableEntity, "key_reused",
			"This reference belongs to a different sale of this channel.").With("field", "reference"),
		order.Unknown: problem.New(http.StatusNotFound, "unknown_order", "This channel has no order with this number."),

		engine.ErrBusy: errUnavailable, engine.ErrUnavailable: errUnavailable, engine.ErrNotWriter: errUnavailable,
	}

	bodies = httpapi.Body{MaxBytes: 16 << 10, Strict: true, Malformed: "bad_request", Invalid: invalid}
)

// Config is what the routes work on. Every field is required.
type Config struct {
	Engine    *engine.Engine
	Timetable *timetable.Timetable
	Fleet     *fleet.Fleet
	Vault     *vault.Vault
	Outbox    *outbox.Outbox
	// Link is the address at which a buyer sees their order.
	Link func(*order.Order) string
	Now  func() time.Time
	Log  *slog.Logger
}

type routes struct{ Config }

type handler func(w http.ResponseWriter, r *http.Request, channel string) error

// Routes returns each channel's own routes, and the one by which staff give it a quota.
func Routes(config Config) []route.Route {
	a := &routes{config}
	api := httpapi.API{Name: "channel", Explain: explain, Fault: errUnavailable, Log: config.Log}
	const own = " /v1/channels/{channel}"
	return []route.Route{{
		Pattern: "GET" + own + "/runs/{run}", Needs: route.Current, Role: role.Viewer,
		Handler: api.Serve(inChannel(a.showOffer)),
	}, {
		Pattern: "POST" + own + "/orders", Needs: route.WriterRepeatable, Role: role.Support, Action: "sell",
		Handler: api.Serve(inChannel(a.sell)),
	}, {
		Pattern: "POST" + own + "/reports", Needs: route.WriterRepeatable, Role: role.Support, Action: "report_sale",
		Handler: api.Serve(inChannel(a.report)),
	}, {
		Pattern: "GET" + own + "/orders/{order}", Needs: route.Current, Role: role.Support,
		Handler: api.Serve(inChannel(a.showOrder)),
	}, {
		Pattern: "POST" + own + "/orders/{order}/refund", Needs: route.Writer, Role: role.Support, Action: "refund",
		Handler: api.Serve(inChannel(a.refund)),
	}, {
		Pattern: "POST /v1/runs/{run}/quota", Needs: route.Writer, Role: role.Operator, Action: "set_quota",
		Handler: api.Serve(a.setQuota),
	}}
}

func inChannel(handle handler) httpapi.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		channel, err := role.Name(r.PathValue("channel"))
		if err != nil {
			return invalid("channel", err.Error())
		}
		if err = handle(w, r, channel); errors.Is(err, engine.ErrNotWriter) {
			route.AskWriter(w)
		}
		return err
	}
}

func explain(err error) *problem.Problem {
	for cause, refusal := range refusals {
		if errors.Is(err, cause) {
			return refusal
		}
	}
	return nil
}

func conflict(code, detail string) *problem.Problem {
	return problem.New(http.StatusConflict, code, detail)
}

func invalid(field, rule string) *problem.Problem {
	return problem.New(http.StatusUnprocessableEntity, "invalid_request", field+" "+rule+".").With("field", field)
}
