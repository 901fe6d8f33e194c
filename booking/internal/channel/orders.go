package channel

import (
	"fmt"
	"net/http"
	"time"

	"github.com/stanchion/stanchion/booking/internal/money"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/staff"
	"github.com/stanchion/stanchion/internal/httpapi"
)

func (a *routes) sell(w http.ResponseWriter, r *http.Request, channel string) error {
	return a.record(w, r, channel, false)
}

func (a *routes) report(w http.ResponseWriter, r *http.Request, channel string) error {
	return a.record(w, r, channel, true)
}

func (a *routes) record(w http.ResponseWriter, r *http.Request, channel string, reported bool) error {
	var form saleForm
	if err := bodies.Read(w, r, &form); err != nil {
		return err
	}
	if err := form.clean(reported); err != nil {
		return err
	}
	ride, err := a.findRide(form.Run, form.From, form.To)
	if err != nil {
		return err
	}
	if opens, _ := a.Engine.Terms().Period(ride.Departs()); !reported && a.Now().Before(opens) {
		return conflict(string(order.NotOnSale), "This train goes on sale at "+opens.Format(time.RFC3339)+".")
	}
	sale, err := a.saleOf(channel, &form, ride, reported)
	if err != nil {
		return err
	}
	detail := channel + ", reference " + form.Reference
	staff.Describe(r, ride.Key(), detail)
	o, err := a.Engine.Sell(r.Context(), sale)
	if err != nil {
		return err
	}
	staff.Describe(r, o.Number.String(), detail)
	return httpapi.Answer(w, http.StatusCreated, a.viewOf(o))
}

// findOrder shows a channel only what it has sold.
func (a *routes) findOrder(r *http.Request, channel string) (*order.Order, error) {
	number, _ := order.ParseNumber(r.PathValue("order"))
	o, err := a.Engine.Order(number)
	if err == nil && o.Channel() != channel {
		return nil, order.Unknown
	}
	return o, err
}

func (a *routes) showOrder(w http.ResponseWriter, r *http.Request, channel string) error {
	o, err := a.findOrder(r, channel)
	if err != nil {
		return err
	}
	return httpapi.Answer(w, http.StatusOK, a.viewOf(o))
}

func (a *routes) refund(w http.ResponseWriter, r *http.Request, channel string) error {
	o, err := a.findOrder(r, channel)
	if err != nil {
		return err
	}
	var form struct {
		Tickets []string `json:"tickets"`
		InFull  bool     `json:"in_full"`
	}
	if err := bodies.Read(w, r, &form); err != nil {
		return err
	}
	tickets, ok := o.ParseTickets(form.Tickets)
	if !ok {
		return invalid("tickets", "must list the ids of one or more of this order's tickets")
	}
	fees := a.Engine.Terms().Fees
	if form.InFull {
		fees = nil
	}
	staff.Describe(r, o.Number.String(), fmt.Sprintf("%s, paid back by %s", o.NameTickets(tickets), channel))
	if o, err = a.Engine.RefundAtChannel(r.Context(), o.Number, tickets, fees); err != nil {
		return err
	}
	return httpapi.Answer(w, http.StatusOK, a.viewOf(o))
}

// orderView has nothing of the passengers, whom the channel knows by their positions.
type orderView struct {
	Order     string      `json:"order"`
	Reference string      `json:"reference"`
	State     order.State `json:"state"`
	// Link opens the order's page, which has the tickets to print.
	Link     string       `json:"link"`
	Total    money.Value  `json:"total"`
	Refunded money.Value  `json:"refunded"`
	Tickets  []ticketView `json:"tickets"`
}

type ticketView struct {
	ID     string       `json:"id"`
	State  order.State  `json:"state"`
	Change order.Change `json:"change,omitempty"`
	Class  string       `json:"class"`
	Price  money.Value  `json:"price"`
	Fee    money.Value  `json:"fee"`
	Seats  []seatView   `json:"seats"`
}

type seatView struct {
	Car  int    `json:"car"`
	Seat string `json:"seat"`
	From string `json:"from"`
	To   string `json:"to"`
}

func (a *routes) viewOf(o *order.Order) orderView {
	value := func(amount int64) money.Value { return money.Value{Amount: amount, Currency: o.Currency} }
	_, reference := order.ChannelOf(o.Charges[0])
	view := orderView{
		Order: o.Number.String(), Reference: reference, State: o.State, Link: a.Link(o),
		Total: value(o.Total()), Refunded: value(o.RefundedAmount()),
	}
	for i, ticket := range o.Tickets {
		seats := []seatView{}
		for _, seat := range ticket.UsableSeats() {
			seats = append(seats, seatView{seat.Car, seat.Label, seat.From, seat.To})
		}
		view.Tickets = append(view.Tickets, ticketView{
			ID: o.TicketID(i), State: o.TicketState(i), Change: ticket.Change, Class: ticket.Class,
			Price: value(ticket.Price), Fee: value(ticket.Fee), Seats: seats,
		})
	}
	return view
}
