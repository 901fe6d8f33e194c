package order

import "strings"

// MovementKind is what has happened to an amount of money.
type MovementKind string

// The kinds of movement.
const (
	// Charged is a payment taken. Its Index is among the order's charges.
	Charged MovementKind = "charge"
	// RefundSent is a refund that the provider has accepted, RefundFailed one that has come back since, and
	// RefundSettled one that was paid some other way. Their Index is among the order's refunds.
	RefundSent    MovementKind = "refund"
	RefundFailed  MovementKind = "refund_failed"
	RefundSettled MovementKind = "refund_settled"
	// FeeKept is the part of a ticket's price that stays when it is given up. Its Index is among the tickets.
	FeeKept MovementKind = "fee"
)

// Movement is one line of the books.
type Movement struct {
	Kind   MovementKind
	Index  int
	Amount int64
}

// MovementsOf says what a change to an order means for the books. Before is nil for a new order.
func MovementsOf(before, after *Order) (movements []Movement) {
	if len(after.Charges) == 0 && after.Exchange == nil {
		return nil
	}
	if before == nil {
		before = &Order{}
	}
	for i := len(before.Charges); i < len(after.Charges); i++ {
		movements = append(movements, Movement{Charged, i, after.Due()})
	}
	for i, ticket := range after.Tickets {
		if i < len(before.Tickets) && ticket.Fee != before.Tickets[i].Fee {
			movements = append(movements, Movement{FeeKept, i, ticket.Fee - before.Tickets[i].Fee})
		}
	}
	for i, refund := range after.Refunds {
		was := Owed
		if i < len(before.Refunds) {
			was = before.Refunds[i].State
		}
		switch {
		case was == refund.State:
		case was == Sent:
			movements = append(movements, Movement{RefundFailed, i, refund.Amount})
		case refund.State == Sent:
			movements = append(movements, Movement{RefundSent, i, refund.Amount})
		case refund.State == Settled:
			movements = append(movements, Movement{RefundSettled, i, refund.Amount})
		}
	}
	return movements
}

const channelCharges = "channel:"

// ChannelCharge names money that another channel took under its own reference, and that no provider knows of.
// A channel's name has no colon.
func ChannelCharge(channel, reference string) string {
	return channelCharges + channel + ":" + reference
}

// ChannelOf undoes ChannelCharge. The channel is empty for a charge of the payment provider's.
func ChannelOf(charge string) (channel, reference string) {
	if rest, ok := strings.CutPrefix(charge, channelCharges); ok {
		channel, reference, _ = strings.Cut(rest, ":")
	}
	return channel, reference
}

// Channel is the other channel that sold the order, or empty.
func (o *Order) Channel() (channel string) {
	if len(o.Charges) > 0 {
		channel, _ = ChannelOf(o.Charges[0])
	}
	return channel
}
