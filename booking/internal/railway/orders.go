package railway

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/staff"
	"github.com/stanchion/stanchion/internal/document"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
)

// maxFound bounds the orders that a search by document returns.
const maxFound = 200

var causes = map[order.Change]string{
	order.Retimed:     "the run has new times",
	order.Reseated:    "the passenger has been given another seat",
	order.Withdrawn:   "the timetable no longer has this run",
	order.StopDropped: "the run no longer calls at both stations",
	order.NoSeat:      "the train no longer has this place",
}

type orderHandler func(http.ResponseWriter, *http.Request, *order.Order) error

func (a *routes) onOrder(handle orderHandler) httpapi.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		o, err := a.order(r.PathValue("order"))
		if err != nil {
			return err
		}
		return handle(w, r, o)
	}
}

func (a *routes) order(typed string) (*order.Order, error) {
	number, ok := order.ParseNumber(strings.TrimPrefix(typed, "'")) // As copied from a passenger list.
	if !ok {
		return nil, order.Unknown
	}
	return a.Engine.Order(number)
}

func (a *routes) showOrder(w http.ResponseWriter, _ *http.Request, o *order.Order) error {
	view, err := a.orderView(o)
	if err != nil {
		return err
	}
	return answer(w, view)
}

func (a *routes) revokeOrder(w http.ResponseWriter, r *http.Request, o *order.Order) error {
	var body struct {
		Tickets []string `json:"tickets"`
	}
	if err := readOptions(w, r, &body, `{"tickets": ["`+o.TicketID(0)+`"]}`); err != nil {
		return err
	}
	tickets, ok := o.ParseTickets(body.Tickets)
	if body.Tickets == nil {
		tickets = o.TicketsWhere(func(int) bool { return true })
	} else if !ok {
		return invalid("tickets", "Give the ids of one or more of this order's tickets, or no body for all of them.")
	}
	staff.Describe(r, o.Number.String(), o.NameTickets(tickets))
	o, err := a.Engine.Revoke(r.Context(), o.Number, tickets)
	if errors.Is(err, order.WrongState) {
		return problem.New(http.StatusConflict, "wrong_state", "An unpaid order can only be revoked whole.")
	} else if err != nil {
		return err
	}
	a.Log.Info("the railway revoked tickets", "order", o.Number.String(), "tickets", len(tickets))
	return a.showOrder(w, r, o)
}

// findOrders takes the document in a body, which keeps it out of the logs of proxies.
func (a *routes) findOrders(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Document string `json:"document"`
	}
	if err := readBody(w, r, &body, `{"document": "E12345678"}`); err != nil {
		return err
	}
	number, err := document.Number(document.Other, strings.TrimPrefix(body.Document, "'"))
	if err != nil {
		return invalid("document", err.Error())
	}
	tickets, err := a.Engine.TicketsOf(r.Context(), order.Hash(a.Vault.Document(number)))
	if err != nil {
		return err
	}
	found := []orderView{}
	var last *order.Order
	for _, ticket := range slices.Backward(tickets) {
		if ticket.Order == last || len(found) == maxFound {
			continue
		}
		last = ticket.Order
		view, err := a.orderView(last)
		if err != nil {
			return err
		}
		found = append(found, view)
	}
	return answer(w, map[string]any{"orders": found})
}

func (a *routes) listDisplaced(w http.ResponseWriter, _ *http.Request) error {
	type displacedView struct {
		Order   string     `json:"order"`
		Cause   string     `json:"cause"`
		Contact string     `json:"contact,omitempty"`
		Ticket  ticketView `json:"ticket"`
	}
	all := []displacedView{}
	for _, displaced := range a.Engine.Displaced() {
		view, err := a.orderView(displaced.Order)
		if err != nil {
			return err
		}
		ticket := view.Tickets[displaced.Index]
		all = append(all, displacedView{view.Order, causes[ticket.Change], view.Contact, ticket})
	}
	return answer(w, map[string]any{"displaced": all})
}
