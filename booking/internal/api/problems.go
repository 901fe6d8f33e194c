package api

import (
	"errors"
	"net/http"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/internal/problem"
)

var refusals = map[order.Refusal]*problem.Problem{
	order.SoldOut: problem.New(http.StatusConflict, "sold_out", "There are not enough places left for this order."),
	order.SeatChangeNeeded: problem.New(http.StatusConflict, "sold_out",
		"There is room only with a change of seat on the way. Order again with allow_seat_change.").With("reason", order.SeatChangeNeeded),
	order.PassengerConflict: problem.New(http.StatusConflict, "passenger_conflict", "A passenger already has a ticket for this train, or for another at the same time."),
	order.TooManyUnpaid:     problem.New(http.StatusConflict, "too_many_unpaid", "Pay for or cancel an earlier order first."),
	order.NotOnSale:         problem.New(http.StatusConflict, "not_on_sale", "This train is no longer on sale."),
	order.WaitlistFull:      problem.New(http.StatusConflict, "waitlist_full", "This train is sold out, and its waitlist is full."),
	order.KeyReused:         problem.New(http.StatusUnprocessableEntity, "key_reused", "This Idempotency-Key belongs to a different order. Use a new key for each order."),
	order.Unknown:           problem.New(http.StatusNotFound, "unknown_order", "There is no such order. If it was queued, send it again with the same key."),
	order.WrongState:        problem.New(http.StatusConflict, "wrong_state", "The order or ticket is not in a state that allows this."),
	order.WrongAmount:       problem.New(http.StatusUnprocessableEntity, "wrong_amount", "The amount is not the order's total."),
	order.WrongCurrency:     problem.New(http.StatusUnprocessableEntity, "wrong_currency", "The currency is not the order's."),
	order.Departed:          problem.New(http.StatusConflict, "departed", "The train has left, so the ticket cannot be refunded."),
	order.FeeChanged:        problem.New(http.StatusConflict, "fee_changed", "The fee has risen since the quote. Ask for a new one."),
}

var (
	errBusy        = problem.New(http.StatusServiceUnavailable, "busy", "Too many orders are queued. Send this again shortly.")
	errUnavailable = problem.New(http.StatusServiceUnavailable, "unavailable", "Booking cannot do this just now. Send the same request again shortly.")
	errNotYours    = problem.New(http.StatusForbidden, "not_yours", "Send this order's token in Order-Token, or log in to the account that placed it.")
)

var (
	problemType    = []string{problem.ContentType}
	soldOutBody, _ = refusals[order.SoldOut].MarshalJSON() // Its members always encode.
)

// writeSoldOut sends the answer that most buyers of a popular train get, which is why it is encoded once.
func writeSoldOut(w http.ResponseWriter) {
	w.Header()["Content-Type"], w.Header()["Cache-Control"] = problemType, noStore
	w.WriteHeader(refusals[order.SoldOut].Status)
	_, _ = w.Write(soldOutBody) // It fails only when the client has gone.
}

// Refusal turns any error into what a client is told. One that is not known is a fault, and worth a line in the log.
func Refusal(err error) (refusal *problem.Problem, known bool) {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return p, true
	}
	if rule, ok := errors.AsType[order.Refusal](err); ok && refusals[rule] != nil {
		return refusals[rule], true
	}
	if errors.Is(err, engine.ErrBusy) {
		return errBusy, true
	}
	return errUnavailable, errors.Is(err, engine.ErrUnavailable)
}

func invalid(code, field, fault string) error {
	status := http.StatusUnprocessableEntity
	if code == "invalid_query" {
		status = http.StatusBadRequest
	}
	return problem.New(status, code, field+": "+strings.TrimSuffix(fault, ".")+".").With("field", field)
}

func invalidOrder(field, fault string) error { return invalid("invalid_order", field, fault) }
func invalidQuery(field, fault string) error { return invalid("invalid_query", field, fault) }
