package books

import (
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/money"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/payments"
	"github.com/stanchion/stanchion/internal/sheet"
)

var columns = []string{"time", "kind", "amount", "currency", "provider_id", "order", "item", "channel", "reference"}

// line is a movement, with what an accountant needs to find it elsewhere.
type line struct {
	at       time.Time
	kind     order.MovementKind
	amount   int64
	currency string
	order    order.Number
	// item is the id of the refund, or of the ticket whose fee this is.
	item string
	// Money goes through the provider, which knows the payment as providerID, or else through a channel.
	providerID, channel, reference string
}

func lineOf(o *order.Order, movement order.Movement, at time.Time) line {
	l := line{at: at, kind: movement.Kind, amount: movement.Amount, currency: o.Currency, order: o.Number}
	var charge string
	switch movement.Kind {
	case order.Charged:
		charge = o.Charges[movement.Index]
	case order.FeeKept:
		l.item, l.channel = o.TicketID(movement.Index), o.Channel()
		return l
	default:
		l.item, charge = o.RefundID(movement.Index), o.Refunds[movement.Index].Charge
	}
	if l.channel, l.reference = order.ChannelOf(charge); l.channel == "" {
		l.providerID = charge
	}
	if movement.Kind != order.RefundSettled {
		l.amount = payments.Moved(charge, l.amount, l.currency)
	}
	return l
}

func (l line) cells(zone *time.Location) []string {
	amount := strings.TrimPrefix(money.Format(l.amount, l.currency), l.currency+" ")
	return []string{
		l.at.In(zone).Format(time.RFC3339), string(l.kind), amount, l.currency, l.providerID,
		sheet.Text(l.order.String()), l.item, l.channel, sheet.Text(l.reference),
	}
}

// total is a day's money in one currency, at the provider or in one channel.
type total struct {
	Channel  string      `json:"channel,omitempty"`
	Currency string      `json:"currency"`
	Charged  money.Value `json:"charged"`
	// Refunded is less the refunds that came back that day, so it can be negative.
	Refunded money.Value `json:"refunded"`
	Fees     money.Value `json:"fees"`
	// Settled is the provider's failed refunds that the railway paid some other way.
	Settled money.Value `json:"settled"`
}

func newTotal(channel, currency string) total {
	zero := money.Value{Currency: currency}
	return total{channel, currency, zero, zero, zero, zero}
}

func (t *total) add(l line) {
	switch {
	case l.kind == order.Charged:
		t.Charged.Amount += l.amount
	case l.kind == order.FeeKept:
		t.Fees.Amount += l.amount
	case l.kind == order.RefundFailed:
		t.Refunded.Amount -= l.amount
	case l.kind == order.RefundSent, l.channel != "":
		t.Refunded.Amount += l.amount
	default:
		t.Settled.Amount += l.amount
	}
}
