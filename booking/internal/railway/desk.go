package railway

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/followup"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/seats"
	"github.com/stanchion/stanchion/booking/internal/staff"
	"github.com/stanchion/stanchion/internal/document"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
)

var (
	errTickets       = invalid("tickets", "Give the ids of one or more of this order's tickets.")
	errUnknownTicket = problem.New(http.StatusNotFound, "unknown_ticket", "The order has no ticket with this id.")
)

func conflict(code, detail string) *problem.Problem {
	return problem.New(http.StatusConflict, code, detail)
}

// resend sends the confirmation of the tickets that can still be used.
func (a *routes) resend(w http.ResponseWriter, r *http.Request, o *order.Order) (err error) {
	var body struct {
		Contact string `json:"contact"`
	}
	if err := readOptions(w, r, &body, `{"contact": "li@example.com"}`); err != nil {
		return err
	}
	detail := "to the order's contact"
	if body.Contact = strings.TrimSpace(body.Contact); body.Contact != "" {
		if body.Contact, err = document.Contact(body.Contact); err != nil {
			return invalid("contact", err.Error())
		}
		detail = "to another contact"
	}
	staff.Describe(r, o.Number.String(), detail)
	usable := func(i int) bool { return o.TicketState(i) == order.Paid && o.Tickets[i].Change.Usable() }
	tickets := o.TicketsWhere(usable)
	if tickets == nil {
		return conflict("wrong_state", "The order has no paid ticket that can be used.")
	}
	if err := a.Followup.Resend(r.Context(), o, tickets, body.Contact); errors.Is(err, followup.ErrUnreachable) {
		return conflict("unreachable", "Nothing was sent: there is no contact, or no way to reach one of its kind. "+
			"E-mail needs --smtp or --webhook, and a phone needs --webhook.").With("field", "contact")
	} else if err != nil {
		return err
	}
	return httpapi.Answer(w, http.StatusAccepted, nil)
}

func (a *routes) quoteRefund(w http.ResponseWriter, r *http.Request, o *order.Order) error {
	tickets, ok := o.ParseTickets(strings.Split(strings.Join(r.URL.Query()["tickets"], ","), ","))
	if !ok {
		return errTickets
	}
	quote, err := a.Engine.QuoteRefund(o, tickets)
	if err != nil {
		return err
	}
	return answer(w, map[string]any{"fee": moneyOf(o, quote.Fee), "refund": moneyOf(o, quote.Refund)})
}

// refundOrder does for a buyer what they could do themselves, at the same fees.
func (a *routes) refundOrder(w http.ResponseWriter, r *http.Request, o *order.Order) error {
	body := struct {
		Tickets []string `json:"tickets"`
		MaxFee  int64    `json:"max_fee"`
	}{MaxFee: math.MaxInt64}
	if err := readBody(w, r, &body, `{"tickets": ["`+o.TicketID(0)+`"]}`); err != nil {
		return err
	}
	tickets, ok := o.ParseTickets(body.Tickets)
	if !ok {
		return errTickets
	}
	staff.Describe(r, o.Number.String(), o.NameTickets(tickets))
	o, err := a.Engine.Refund(r.Context(), o.Number, tickets, body.MaxFee)
	if err != nil {
		return err
	}
	return a.showOrder(w, r, o)
}

type ticketHandler func(http.ResponseWriter, *http.Request, engine.Ticket) error

func (a *routes) onTicket(handle ticketHandler) httpapi.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		id := r.PathValue("ticket")
		number, _, _ := strings.Cut(id, "-")
		o, err := a.order(number)
		if err != nil {
			return err
		}
		tickets, ok := o.ParseTickets([]string{id})
		if !ok {
			return errUnknownTicket
		}
		return handle(w, r, engine.Ticket{Order: o, Index: tickets[0]})
	}
}

type placeView struct {
	Car  int    `json:"car"`
	Seat string `json:"seat"`
}

// listFreeSeats gives the seats that a ticket could move to.
func (a *routes) listFreeSeats(w http.ResponseWriter, _ *http.Request, t engine.Ticket) error {
	free := []placeView{}
	if ride, ok := a.Timetable.Ride(t.Order.RideOf(t.Index).ID); ok {
		for _, place := range a.Engine.SeatsOnSale(ride, t.Order.Tickets[t.Index].Class) {
			free = append(free, placeView{place.Car, place.Label})
		}
	}
	return answer(w, map[string]any{"seats": free})
}

func (a *routes) moveSeat(w http.ResponseWriter, r *http.Request, t engine.Ticket) error {
	var body placeView
	if err := readBody(w, r, &body, `{"car": 3, "seat": "12A"}`); err != nil {
		return err
	}
	to, ticket := seats.PlaceOf(body.Car, body.Seat), &t.Order.Tickets[t.Index]
	detail := t.Order.NameTickets([]int{t.Index})
	for _, seat := range ticket.UsableSeats() {
		detail += fmt.Sprintf(" from %d/%s", seat.Car, seat.Label)
	}
	staff.Describe(r, t.Order.Number.String(), fmt.Sprintf("%s to %d/%s", detail, to.Car, to.Label))
	o, err := a.Engine.MoveSeat(r.Context(), t.Order.Number, t.Index, to)
	switch {
	case errors.Is(err, engine.ErrSeatTaken):
		return conflict("seat_taken", "This is no seat of the ticket's class that is on sale for the whole ride.")
	case errors.Is(err, order.WrongState):
		return conflict("wrong_state", "Only a paid ticket can move, on a ride that runs and is not over.")
	case err != nil:
		return err
	}
	return a.showOrder(w, r, o)
}
