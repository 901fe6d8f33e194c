package api

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/document"
)

// writeOrder includes token unless it is empty.
func (a *api) writeOrder(w http.ResponseWriter, status int, o *order.Order, token string) error {
	return writeAppended(w, status, func(b []byte) ([]byte, error) { return a.appendOrder(b, o, token) })
}

func (a *api) appendOrder(b []byte, o *order.Order, token string) ([]byte, error) {
	b = append(o.Number.Append(append(b, `{"order":"`...)), '"')
	if token != "" {
		b = appendText(b, `,"token":`, token)
	}
	b = appendText(b, `,"state":`, string(o.State))
	if o.Reason != "" {
		b = appendText(b, `,"reason":`, string(o.Reason))
	}
	if len(o.Tickets) == 0 {
		return append(b, '}'), nil
	}
	party, err := o.Party(a.Vault.Unseal)
	if err != nil {
		return nil, err
	}
	if o.State == order.Held {
		b = appendTime(b, `,"pay_by":`, time.UnixMilli(o.Deadline).UTC())
	}
	b = appendMoney(b, `,"total":`, o.Total(), o.Currency)
	if len(o.Refunds) > 0 {
		b = appendMoney(b, `,"refunded":`, o.RefundedAmount(), o.Currency)
	}
	b = append(b, `,"tickets":[`...)
	for i := range o.Tickets {
		b = a.appendTicket(separate(b), o, i, party)
	}
	return append(b, "]}"...), nil
}

func (a *api) appendTicket(b []byte, o *order.Order, i int, party order.Party) []byte {
	ticket := &o.Tickets[i]
	ride, passenger := o.Rides[ticket.Ride], party.Passengers[ticket.Passenger]
	b = appendInt(o.Number.Append(append(b, `{"id":"`...)), "-", i+1)
	b = appendText(b, `","state":`, string(o.TicketState(i)))
	if o.TicketState(i) == order.Paid {
		b = appendText(b, `,"claim_code":`, a.claimCode(o.Number, i))
	}
	b = appendText(appendText(b, `,"ride":`, ride.ID), `,"number":`, ride.Number)
	// A passenger needs the times that the train keeps now. The ledger's serve when the timetable has lost the ride.
	if now, exact, _ := a.Timetable.Locate(ride.ID); exact {
		b = a.appendCalls(b, now, now.Departs())
	} else {
		b = appendText(appendText(b, `,"from":{"id":`, ride.From.Station), `,"name":`, ride.From.Name)
		b = appendText(appendText(b, `},"to":{"id":`, ride.To.Station), `,"name":`, ride.To.Name)
		b = appendTime(appendTime(b, `},"departs":`, ride.From.Time), `,"arrives":`, ride.To.Time)
	}
	b = appendMoney(b, `,"price":`, ticket.Price, o.Currency)
	b = appendText(b, `,"passenger":`, document.MaskName(passenger.Name))
	b = appendText(b, `,"document":`, document.MaskNumber(passenger.Document))
	b = append(appendText(b, `,"class":`, ticket.Class), `,"seats":[`...)
	for _, seat := range ticket.Seats {
		if seat.Label == "" {
			continue
		}
		b = appendText(appendInt(separate(b), `{"car":`, seat.Car), `,"seat":`, seat.Label)
		if _, berth, ok := strings.Cut(seat.Label, "-"); ok {
			b = appendText(b, `,"berth":`, berth)
		}
		b = append(appendText(appendText(b, `,"from":`, seat.From), `,"to":`, seat.To), '}')
	}
	return append(b, "]}"...)
}

func (a *api) appendCalls(b []byte, ride timetable.Ride, departs time.Time) []byte {
	b = a.appendStation(a.appendStation(b, `,"from":`, ride.Origin()), `,"to":`, ride.Destination())
	return appendTime(appendTime(b, `,"departs":`, departs), `,"arrives":`, ride.Arrives())
}

// parseTicket reads a ticket's id: its order's number, and its position counted from 1.
func parseTicket(id string) (number order.Number, index int, ok bool) {
	left, right, _ := strings.Cut(strings.TrimSpace(id), "-")
	number, ok = order.ParseNumber(left)
	position, err := strconv.ParseUint(right, 10, 8)
	return number, int(position) - 1, ok && err == nil && position > 0
}
