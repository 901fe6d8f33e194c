package api

import (
	"errors"
	"net/http"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/internal/problem"
)

func conflict(code, detail string) *problem.Problem {
	return problem.New(http.StatusConflict, code, detail)
}

func unprocessable(code, detail string) *problem.Problem {
	return problem.New(http.StatusUnprocessableEntity, code, detail)
}

func unavailable(code, detail string) *problem.Problem {
	return problem.New(http.StatusServiceUnavailable, code, detail)
}

var refusals = map[order.Refusal]*problem.Problem{
	order.SoldOut: conflict("sold_out", "There are not enough places left for this order."),
	order.SeatChangeNeeded: conflict("sold_out",
		"There is room only with a change of seat on the way. Order again with allow_seat_change.",
	).With("reason", order.SeatChangeNeeded),
	order.PassengerConflict: conflict("passenger_conflict",
		"A passenger already has a ticket for this train, or for another at the same time."),
	order.TooManyUnpaid: conflict("too_many_unpaid", "Pay for or cancel an earlier order first."),
	order.NotOnSale:     conflict("not_on_sale", "This train is no longer on sale."),
	order.WaitlistFull:  conflict("waitlist_full", "This train is sold out, and its waitlist is full."),
	order.WrongState:    conflict("wrong_state", "The order or ticket is not in a state that allows this."),
	order.Departed:      conflict("departed", "The train has left, so the ticket cannot be refunded or exchanged."),
	order.FeeChanged:    conflict("fee_changed", "The fee has risen since the quote. Ask for a new one."),
	order.WrongAmount:   unprocessable("wrong_amount", "The amount is not what the order has to pay."),
	order.WrongCurrency: unprocessable("wrong_currency", "The currency is not the order's."),
	order.PriceChanged:  conflict("price_changed", "The price has risen since it was shown. Search again."),
	order.ExchangePending: conflict("exchange_pending",
		"An exchange of this ticket waits for payment. Pay for it or cancel it first."),
	order.ExchangeLimit: conflict("exchange_limit", "This ticket cannot be exchanged any more. It can be refunded."),
	order.CompanionNeeded: conflict("companion_needed",
		"A passenger who cannot travel alone would be left on the train. Give up their ticket too."),
	order.KeyReused: unprocessable("key_reused",
		"This Idempotency-Key belongs to a different order. Use a new key for each order."),
	order.Unknown: problem.New(http.StatusNotFound, "unknown_order",
		"There is no such order. If it was queued, send it again with the same key."),
}

var (
	errBusy        = unavailable("busy", "Too many orders are queued. Send this again shortly.")
	errUnavailable = unavailable("unavailable", "Booking cannot do this just now. Send the same request again shortly.")
	errNotYours    = problem.New(http.StatusForbidden, "not_yours",
		"Send this order's token in Order-Token, or log in to the account that placed it.")
)

var (
	problemType    = []string{problem.ContentType}
	soldOutBody, _ = refusals[order.SoldOut].MarshalJSON() // Its members always encode.
)

// writeSoldOut sends the answer that most buyers of a popular train get, which is why it is encoded once.
func writeSoldOut(w http.ResponseWriter) {
	w.Header()["Content-Type"] = problemType
	w.WriteHeader(refusals[order.SoldOut].Status)
	_, _ = w.Write(soldOutBody) // It fails only when the client has gone.
}

// explain returns nil for an error that is a fault, and so worth a line in the log.
func explain(err error) *problem.Problem {
	switch {
	case errors.Is(err, engine.ErrBusy):
		return errBusy
	case errors.Is(err, engine.ErrUnavailable):
		return errUnavailable
	}
	rule, _ := errors.AsType[order.Refusal](err)
	return refusals[rule]
}

func invalid(code, field, fault string) *problem.Problem {
	status := http.StatusUnprocessableEntity
	if code == "invalid_query" {
		status = http.StatusBadRequest
	}
	return problem.New(status, code, field+": "+strings.TrimSuffix(fault, ".")+".").With("field", field)
}

func invalidOrder(field, fault string) error { return invalid("invalid_order", field, fault) }
func invalidQuery(field, fault string) error { return invalid("invalid_query", field, fault) }
