package railway

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/document"
)

// maxFound bounds the orders that a search by document returns.
const maxFound = 200

type orderView struct {
	Order   string          `json:"order"`
	State   order.State     `json:"state"`
	Reason  order.Refusal   `json:"reason,omitempty"`
	Contact string          `json:"contact,omitempty"`
	Total   timetable.Money `json:"total"`
	Charges []string        `json:"charges"`
	Refunds []refundView    `json:"refunds"`
	Tickets []ticketView    `json:"tickets"`
}

type refundView struct {
	Charge string          `json:"charge"`
	Amount timetable.Money `json:"amount"`
	Sent   bool            `json:"sent"`
}

type ticketView struct {
	State        order.State     `json:"state"`
	Run          string          `json:"run,omitempty"`
	Number       string          `json:"number"`
	From         stationView     `json:"from"`
	To           stationView     `json:"to"`
	Departs      time.Time       `json:"departs"`
	Arrives      time.Time       `json:"arrives"`
	Passenger    string          `json:"passenger"`
	DocumentType string          `json:"document_type"`
	Document     string          `json:"document"`
	Class        string          `json:"class"`
	Price        timetable.Money `json:"price"`
	Seats        []seatView      `json:"seats"`
}

type seatView struct {
	Car  int    `json:"car"`
	Seat string `json:"seat"`
	From string `json:"from"`
	To   string `json:"to"`
}

func viewOfSeat(seat order.Seat) seatView {
	return seatView{seat.Car, seat.Label, seat.From, seat.To}
}

func (a *routes) orderView(o *order.Order) (orderView, error) {
	party, err := o.Party(a.Vault.Unseal)
	if err != nil {
		return orderView{}, err
	}
	money := func(amount int64) timetable.Money { return timetable.Money{Amount: amount, Currency: o.Currency} }
	view := orderView{
		Order: o.Number.String(), State: o.State, Reason: o.Reason, Contact: party.Contact, Total: money(o.Total()),
		Charges: append([]string{}, o.Charges...), Refunds: []refundView{}, Tickets: []ticketView{},
	}
	for _, refund := range o.Refunds {
		view.Refunds = append(view.Refunds, refundView{refund.Charge, money(refund.Amount), refund.Sent})
	}
	for i, ticket := range o.Tickets {
		ride, who, seats := o.Rides[ticket.Ride], party.Passengers[ticket.Passenger], []seatView{}
		for _, seat := range ticket.Seats {
			seats = append(seats, viewOfSeat(seat))
		}
		run := ""
		if now, _, found := a.Timetable.Locate(ride.ID); found {
			run = now.Key()
		}
		view.Tickets = append(view.Tickets, ticketView{
			State: o.TicketState(i), Run: run, Number: ride.Number, Departs: ride.From.Time, Arrives: ride.To.Time,
			From: stationView{ride.From.Station, ride.From.Name}, To: stationView{ride.To.Station, ride.To.Name},
			Passenger: who.Name, DocumentType: who.DocumentType, Document: who.Document,
			Class: ticket.Class, Price: money(ticket.Price), Seats: seats,
		})
	}
	return view, nil
}

func (a *routes) onOrder(act func(*http.Request, order.Number) (*order.Order, error)) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		number, ok := order.ParseNumber(strings.TrimPrefix(r.PathValue("order"), "'")) // As copied from a passenger list.
		if !ok {
			return order.Unknown
		}
		o, err := act(r, number)
		if err != nil {
			return err
		}
		view, err := a.orderView(o)
		if err != nil {
			return err
		}
		return answer(w, view)
	}
}

func (a *routes) showOrder(_ *http.Request, number order.Number) (*order.Order, error) {
	return a.Engine.Order(number)
}

func (a *routes) revokeOrder(r *http.Request, number order.Number) (*order.Order, error) {
	o, err := a.Engine.Revoke(r.Context(), number)
	if err == nil {
		a.Log.Info("the railway revoked an order", "order", number.String())
	}
	return o, err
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
	found := []orderView{}
	var last *order.Order
	for _, ticket := range slices.Backward(a.Engine.TicketsOf(order.Hash(a.Vault.Document(number)))) {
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
		all = append(all, displacedView{view.Order, displaced.Cause, view.Contact, view.Tickets[displaced.Ticket]})
	}
	return answer(w, map[string]any{"displaced": all})
}
