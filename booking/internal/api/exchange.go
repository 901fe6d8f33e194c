package api

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/order"
)

var errExchangeTickets = invalidOrder("exchange.tickets", "give the ids of one or more paid tickets of one order")

// readExchange makes the purchase one for the passengers of the tickets that it gives up, and for their order's owner.
// An exchange is placed like any order so that it needs a pass: else any cheap ticket would be a way past the line.
func (a *api) readExchange(p *purchase, request *engine.Request) (err error) {
	if p.Exchange == nil {
		return nil
	}
	number, _, _ := strings.Cut(strings.TrimSpace(p.Exchange.Tickets[0]), "-")
	if p.replaced, err = a.ownOrder(p.sent, number); err != nil {
		return err
	}
	old := p.replaced
	tickets, ok := old.ParseTickets(p.Exchange.Tickets)
	if !ok {
		return errExchangeTickets
	}
	if err := old.CanExchange(tickets, a.Engine.Terms().MaxExchanges, a.Now()); err != nil {
		return err
	}
	if err := old.CheckCompany(tickets, a.Fleet.Accompanied, a.Now()); err != nil {
		return err
	}
	party, err := old.Party(a.Vault.Unseal)
	if err != nil {
		return err
	}
	p.holder.Account, p.holder.Contact = old.Account, party.Contact
	for _, i := range tickets {
		a.addPassengerOf(p, &old.Tickets[i], party.Passengers[old.Tickets[i].Passenger])
		p.replacedPrice += old.Tickets[i].Price
	}
	request.Order.Exchange, request.MaxFee = &order.Exchange{From: old.Number, Tickets: tickets}, math.MaxInt64
	if p.Exchange.MaxFee != nil {
		request.MaxFee = *p.Exchange.MaxFee
	}
	return nil
}

// addPassengerOf keeps a ticket's class, wishes and type, as far as they still apply. So a child who will be too old by
// the new date pays the full fare. A passenger's second ticket says only their class on a second ride.
func (a *api) addPassengerOf(p *purchase, ticket *order.Ticket, person order.Passenger) {
	hash, form := p.replaced.Personal.Documents[ticket.Passenger], p.Exchange
	if at := slices.Index(p.documents, hash); at >= 0 {
		p.Passengers[at].ConnectionClass = cmp.Or(form.ConnectionClass, form.Class, ticket.Class)
		return
	}
	passenger := passengerForm{
		Name: person.Name, Document: person.Document, DocumentType: person.DocumentType, Born: person.Born,
		Class: cmp.Or(form.Class, ticket.Class), ConnectionClass: form.ConnectionClass, SeatLetter: ticket.Letter,
	}
	if slices.Contains(a.Fleet.Levels, ticket.Berth) {
		passenger.Berth = ticket.Berth
	}
	typed := passenger
	typed.kind = a.Fleet.Type(ticket.Type)
	if first, ok := a.Timetable.Ride(p.Rides[0]); ok && typed.kind != nil && typed.fitsType(first) {
		passenger.Type = ticket.Type
	}
	p.Passengers, p.documents = append(p.Passengers, passenger), append(p.documents, hash)
}

// waive lowers the price of an exchange's new tickets to that of the old, if the provider would refuse to charge so
// small a difference. It returns what they then cost.
func (a *api) waive(p *purchase, tickets []order.Ticket, total int64) int64 {
	difference := total - p.replacedPrice
	if p.replaced == nil || difference <= 0 || difference >= a.MinCharge {
		return total
	}
	for i := range tickets {
		part := min(difference, tickets[i].Price)
		tickets[i].Price -= part
		difference -= part
	}
	return p.replacedPrice
}

// quoteOrder prices the first choice of an order that is on sale. Like checkOnly, it needs no pass and holds nothing.
func (a *api) quoteOrder(w http.ResponseWriter, r *http.Request) error {
	p, o := new(purchase), new(order.Order)
	if err := a.readForm(w, r, p); err != nil {
		return err
	}
	if err := a.checkJourney(p, &engine.Request{Order: o}, true); err != nil {
		return err
	}
	return writeAppended(w, http.StatusOK, func(b []byte) ([]byte, error) {
		b = appendMoney(b, `{"total":`, o.Total(), o.Currency)
		if o.Exchange != nil {
			refundFee := o.PriceExchange(p.replaced, a.Engine.Terms().Fees, a.Now())
			b = appendExchange(appendMoney(b, `,"refund_fee":`, refundFee, o.Currency), o)
		}
		return append(b, '}'), nil
	})
}

func appendExchange(b []byte, o *order.Order) []byte {
	b = appendText(b, `,"exchange":{"order":`, o.Exchange.From.String())
	b = appendMoney(b, `,"credit":`, o.Exchange.Credit, o.Currency)
	b = appendMoney(b, `,"fee":`, o.Exchange.Fee, o.Currency)
	b = appendMoney(b, `,"to_pay":`, o.Due(), o.Currency)
	return append(appendMoney(b, `,"back":`, o.Surplus(), o.Currency), '}')
}

// appendTicketExchange says whether ticket i can be exchanged, and what has come of doing so.
func (a *api) appendTicketExchange(b []byte, o *order.Order, i int, shown showing) []byte {
	ticket := &o.Tickets[i]
	if o.TicketState(i) == order.Paid {
		b = appendIfTrue(b, `,"exchangeable":`, o.CanExchange([]int{i}, a.Engine.Terms().MaxExchanges, a.Now()) == nil)
		if ticket.MinFee > 0 && !o.Disrupted() {
			b = appendMoney(b, `,"min_refund_fee":`, ticket.MinFee, o.Currency)
		}
	}
	if ticket.Successor == (order.Number{}) {
		return b
	}
	b = appendText(b, `,"successor":{"order":`, ticket.Successor.String())
	if shown >= showToken {
		b = appendText(b, `,"token":`, Token(a.Vault, ticket.Successor))
	}
	return append(b, '}')
}
