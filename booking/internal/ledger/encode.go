package ledger

import (
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
)

// formatVersion opens every body. Format 2 added what becomes of tickets when trains change, and refunds' states.
const formatVersion = 2

const (
	kindOrder = iota + 1
	kindRun
	kindTakeover
	kindNotified
	kindRecalled
	kindEdition
	kindArchived
)

// Encode makes row seq. It carries the order's personal data only if that names seq as its row.
func Encode(seq uint64, entry Entry) Row {
	row := Row{Seq: seq}
	w := make(writer, 0, 384)
	w.uint(formatVersion)
	switch {
	case entry.Order != nil:
		if entry.Recalled {
			w.uint(kindRecalled)
		} else {
			w.uint(kindOrder)
		}
		w.order(entry.Order)
		if personal := entry.Order.Personal; personal != nil && personal.Row == seq {
			row.Documents, row.Personal = encodeDocuments(personal), personal.Sealed
		}
	case entry.Run != nil:
		w.uint(kindRun)
		w.run(entry.Run)
	case entry.Epoch != 0:
		w.uint(kindTakeover)
		w.uint(entry.Epoch)
		w.text(entry.Writer)
	case entry.Edition != "":
		w.uint(kindEdition)
		w.text(entry.Edition)
	case entry.Archived != nil:
		w.uint(kindArchived)
		w.int(int64(entry.Archived.Before))
		w.uint(entry.Archived.Through)
	default:
		w.uint(kindNotified)
		w.uint(entry.Notified)
	}
	w.booked(&entry.Booked)
	row.Body = w.finish(seq)
	return row
}

func encodeDocuments(personal *order.Personal) []byte {
	w := make(writer, 0, 17*len(personal.Documents)+8)
	w.count(len(personal.Documents))
	for i := range personal.Documents {
		w.bytes(personal.Documents[i][:])
	}
	return w.finish(personal.Row)
}

func (w *writer) order(o *order.Order) {
	w.number(o.Number)
	w.bytes(o.Key[:])
	w.uint(o.Digest)
	w.text(string(o.State))
	w.text(string(o.Reason))
	w.int(o.Account)
	w.uint(o.Buyer)
	w.text(o.Session)
	w.int(o.Deadline)
	w.text(o.Currency)
	w.flag(o.AllowSeatChange)
	w.flag(o.Notify)
	w.journey(o.Rides, o.Tickets)
	w.count(o.Rank)
	w.count(len(o.Alternatives))
	for _, choice := range o.Alternatives {
		w.count(choice.Rank)
		w.journey(choice.Rides, choice.Tickets)
	}
	w.exchange(o.Exchange)
	w.text(o.Checkout.ID)
	w.text(o.Checkout.URL)
	w.count(len(o.Charges))
	for _, charge := range o.Charges {
		w.text(charge)
	}
	w.count(len(o.Refunds))
	for _, refund := range o.Refunds {
		w.text(refund.Charge)
		w.int(refund.Amount)
		w.text(string(refund.State))
		w.text(refund.Problem)
		w.text(refund.Detail)
		w.count(refund.Attempt)
	}
	if o.Personal == nil {
		w.uint(0)
	} else {
		w.uint(o.Personal.Row)
	}
}

func (w *writer) journey(rides []*order.Ride, tickets []order.Ticket) {
	w.count(len(rides))
	for _, ride := range rides {
		w.ride(ride)
	}
	w.count(len(tickets))
	for i := range tickets {
		w.ticket(&tickets[i])
	}
}

// ride is written as one string, by which a Decoder knows a ride that it has already read.
func (w *writer) ride(ride *order.Ride) {
	inner := make(writer, 0, 192)
	inner.text(ride.ID)
	inner.text(ride.Number)
	for _, call := range []*order.Call{&ride.From, &ride.To} {
		inner.text(call.Station)
		inner.text(call.Name)
		inner.time(call.Time)
	}
	for _, sold := range []time.Time{ride.From.Sold, ride.To.Sold} {
		if inner.flag(!sold.IsZero()); !sold.IsZero() {
			inner.time(sold)
		}
	}
	w.bytes(inner)
}

func (w *writer) ticket(ticket *order.Ticket) {
	w.count(ticket.Ride)
	w.count(ticket.Passenger)
	w.text(ticket.Class)
	w.text(ticket.Letter)
	w.text(ticket.Berth)
	w.int(ticket.Price)
	w.flag(ticket.Refunded)
	w.int(ticket.Fee)
	w.int(ticket.Holder)
	w.count(len(ticket.Seats))
	for _, seat := range ticket.Seats {
		w.count(seat.Car)
		w.text(seat.Label)
		w.text(seat.Part)
		w.text(seat.From)
		w.text(seat.To)
	}
	w.text(string(ticket.Change))
	w.text(string(ticket.Reason))
	w.text(ticket.Type)
	w.int(ticket.MinFee)
	w.number(ticket.Successor)
	w.flag(ticket.Exchanged)
}
