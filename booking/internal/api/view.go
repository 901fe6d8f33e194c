package api

import (
	"strconv"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/document"
)

type orderView struct {
	Order    string          `json:"order"`
	Token    string          `json:"token,omitempty"`
	State    order.State     `json:"state"`
	Reason   order.Refusal   `json:"reason,omitempty"`
	PayBy    time.Time       `json:"pay_by,omitzero"`
	Total    timetable.Money `json:"total,omitzero"`
	Refunded timetable.Money `json:"refunded,omitzero"`
	Tickets  []ticketView    `json:"tickets,omitempty"`
}

type ticketView struct {
	ID        string             `json:"id"`
	State     order.State        `json:"state"`
	Ride      string             `json:"ride"`
	Number    string             `json:"number"`
	From      *timetable.Station `json:"from"`
	To        *timetable.Station `json:"to"`
	Departs   time.Time          `json:"departs"`
	Arrives   time.Time          `json:"arrives"`
	Price     timetable.Money    `json:"price"`
	Passenger string             `json:"passenger"`
	Document  string             `json:"document"`
	Class     string             `json:"class"`
	Seats     []seatView         `json:"seats"`
}

type seatView struct {
	Car   int    `json:"car"`
	Seat  string `json:"seat"`
	Berth string `json:"berth,omitempty"`
	From  string `json:"from"`
	To    string `json:"to"`
}

func (a *api) viewOrder(o *order.Order) (orderView, error) {
	view := orderView{Order: o.Number.String(), State: o.State, Reason: o.Reason}
	if len(o.Tickets) == 0 {
		return view, nil
	}
	party, err := o.Party(a.Vault.Unseal)
	if err != nil {
		return orderView{}, err
	}
	view.Total = timetable.Money{Amount: o.Total(), Currency: o.Currency}
	if o.State == order.Held {
		view.PayBy = time.UnixMilli(o.Deadline).UTC()
	}
	if len(o.Refunds) > 0 {
		view.Refunded = timetable.Money{Amount: o.RefundedAmount(), Currency: o.Currency}
	}
	view.Tickets = make([]ticketView, len(o.Tickets))
	for i := range o.Tickets {
		ticket := &o.Tickets[i]
		ride, passenger := o.Rides[ticket.Ride], party.Passengers[ticket.Passenger]
		shown := &view.Tickets[i]
		*shown = ticketView{
			ID: view.Order + "-" + strconv.Itoa(i+1), State: o.TicketState(i), Ride: ride.ID, Number: ride.Number,
			Price: timetable.Money{Amount: ticket.Price, Currency: o.Currency}, Class: ticket.Class, Seats: viewSeats(ticket.Seats),
		}
		if o.Personal != nil {
			shown.Passenger, shown.Document = document.MaskName(passenger.Name), document.MaskNumber(passenger.Document)
		}
		// A passenger needs the times that the train keeps now. The ledger's serve when the timetable has lost the ride.
		if now, exact, _ := a.Timetable.Locate(ride.ID); exact {
			shown.From, shown.To, shown.Departs, shown.Arrives = now.Origin(), now.Destination(), now.Departs(), now.Arrives()
		} else {
			shown.From, shown.Departs = &timetable.Station{ID: ride.From.Station, Name: ride.From.Name}, ride.From.Time
			shown.To, shown.Arrives = &timetable.Station{ID: ride.To.Station, Name: ride.To.Name}, ride.To.Time
		}
	}
	return view, nil
}

func viewSeats(seats []order.Seat) []seatView {
	views := make([]seatView, 0, len(seats))
	for _, seat := range seats {
		if seat.Label != "" {
			_, berth, _ := strings.Cut(seat.Label, "-")
			views = append(views, seatView{seat.Car, seat.Label, berth, seat.From, seat.To})
		}
	}
	return views
}

// parseTicket reads a ticket's id: its order's number, and its position counted from 1.
func parseTicket(id string) (number order.Number, index int, ok bool) {
	left, right, _ := strings.Cut(strings.TrimSpace(id), "-")
	number, ok = order.ParseNumber(left)
	position, err := strconv.ParseUint(right, 10, 8)
	return number, int(position) - 1, ok && err == nil && position > 0
}
