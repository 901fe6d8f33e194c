package railway

import (
	"time"

	"github.com/stanchion/stanchion/booking/internal/money"
	"github.com/stanchion/stanchion/booking/internal/order"
)

type moneyView = money.Value

func moneyOf(o *order.Order, amount int64) moneyView {
	return moneyView{Amount: amount, Currency: o.Currency}
}

type stationView struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type orderView struct {
	Order   string        `json:"order"`
	State   order.State   `json:"state"`
	Reason  order.Refusal `json:"reason,omitempty"`
	Contact string        `json:"contact,omitempty"`
	Channel string        `json:"channel,omitempty"`
	// Replaces is the order whose tickets this one was exchanged for.
	Replaces string       `json:"replaces,omitempty"`
	Total    moneyView    `json:"total"`
	Charges  []string     `json:"charges"`
	Refunds  []refundView `json:"refunds"`
	Tickets  []ticketView `json:"tickets"`
}

type refundView struct {
	ID      string            `json:"id"`
	Charge  string            `json:"charge"`
	Amount  moneyView         `json:"amount"`
	Sent    bool              `json:"sent"`
	State   order.RefundState `json:"state"`
	Problem string            `json:"problem,omitempty"`
	Detail  string            `json:"detail,omitempty"`
}

type ticketView struct {
	ID           string        `json:"id"`
	State        order.State   `json:"state"`
	Reason       order.Refusal `json:"reason,omitempty"`
	Change       order.Change  `json:"change,omitempty"`
	ExchangedFor string        `json:"exchanged_for,omitempty"`
	Type         string        `json:"type,omitempty"`
	Run          string        `json:"run"`
	Number       string        `json:"number"`
	From         stationView   `json:"from"`
	To           stationView   `json:"to"`
	Departs      time.Time     `json:"departs"`
	Arrives      time.Time     `json:"arrives"`
	Passenger    string        `json:"passenger"`
	DocumentType string        `json:"document_type"`
	Document     string        `json:"document"`
	Class        string        `json:"class"`
	Price        moneyView     `json:"price"`
	Seats        []seatView    `json:"seats"`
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

func viewOfCall(call order.Call) stationView { return stationView{call.Station, call.Name} }

func (a *routes) orderView(o *order.Order) (orderView, error) {
	party, err := o.Party(a.Vault.Unseal)
	if err != nil {
		return orderView{}, err
	}
	view := orderView{
		Order: o.Number.String(), State: o.State, Reason: o.Reason, Contact: party.Contact, Channel: o.Channel(),
		Total: moneyOf(o, o.Total()), Charges: append([]string{}, o.Charges...),
		Refunds: []refundView{}, Tickets: []ticketView{},
	}
	if o.Exchange != nil {
		view.Replaces = o.Exchange.From.String()
	}
	for i, refund := range o.Refunds {
		view.Refunds = append(view.Refunds, refundView{
			ID: o.RefundID(i), Charge: refund.Charge, Amount: moneyOf(o, refund.Amount),
			Sent: refund.Done(), State: refund.State, Problem: refund.Problem, Detail: refund.Detail,
		})
	}
	for i := range o.Tickets {
		view.Tickets = append(view.Tickets, a.ticketView(o, i, party))
	}
	return view, nil
}

func (a *routes) ticketView(o *order.Order, i int, party order.Party) ticketView {
	ticket, ride := &o.Tickets[i], o.RideOf(i)
	who := party.Passengers[ticket.Passenger]
	view := ticketView{
		ID: o.TicketID(i), State: o.TicketState(i), Reason: ticket.Reason, Change: ticket.Change, Type: ticket.Type,
		Run: ride.RunKey(), Number: ride.Number,
		From: viewOfCall(ride.From), To: viewOfCall(ride.To), Departs: ride.From.Time, Arrives: ride.To.Time,
		Passenger: who.Name, DocumentType: who.DocumentType, Document: who.Document,
		Class: ticket.Class, Price: moneyOf(o, ticket.Price), Seats: []seatView{},
	}
	if ticket.Exchanged {
		view.ExchangedFor = ticket.Successor.String()
	}
	if now, _, found := a.Timetable.Locate(ride.ID); found {
		view.Run = now.Key()
	}
	for _, seat := range ticket.UsableSeats() {
		view.Seats = append(view.Seats, viewOfSeat(seat))
	}
	return view
}
