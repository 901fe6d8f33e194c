package followup

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/outbox"
)

// ErrUnreachable means that there is no contact, or no way to send to one of its kind.
var ErrUnreachable = errors.New("there is no way to reach the buyer")

// Resend puts a confirmation of some tickets in the outbox, for the order's contact unless another is given.
func (w *Worker) Resend(ctx context.Context, o *order.Order, tickets []int, contact string) error {
	party, err := o.Party(w.config.Vault.Unseal)
	if err != nil {
		return err
	}
	if party.Contact = cmp.Or(contact, party.Contact); !w.config.Outbox.Reaches(party.Contact) {
		return ErrUnreachable
	}
	notice := order.Notice{Kind: order.Confirmation, Tickets: tickets}
	message := w.message(engine.Notice{Notice: notice, Order: o}, party)
	message.ID = fmt.Sprintf("%s-%s-again-%s", message.Kind, o.Number, rand.Text())
	if contact != "" {
		message.Account = 0 // Or it would go to the account's own address.
	}
	return w.config.Outbox.Add(ctx, message)
}

// Announce puts news of a delay in the outbox, once for each order of some tickets, which come order by order.
// Doing so again for the same Delay sends nothing twice. It returns the orders whose buyers cannot be reached.
func (w *Worker) Announce(
	ctx context.Context, tickets []engine.Ticket, delay ledger.Delay,
) (told int, unreachable []order.Number, err error) {
	var messages []outbox.Message
	for i, ticket := range tickets {
		o := ticket.Order
		if i > 0 && tickets[i-1].Order == o {
			continue
		}
		party, err := o.Party(w.config.Vault.Unseal)
		if err != nil {
			return 0, nil, err
		}
		if !w.config.Outbox.Reaches(party.Contact) {
			unreachable = append(unreachable, o.Number)
			continue
		}
		messages = append(messages, w.newsOfDelay(ticket, party, delay))
	}
	for some := range slices.Chunk(messages, noticeRound) {
		if err := w.config.Outbox.Add(ctx, some...); err != nil {
			return 0, nil, err
		}
	}
	return len(messages), unreachable, nil
}

func (w *Worker) newsOfDelay(ticket engine.Ticket, party order.Party, delay ledger.Delay) outbox.Message {
	o, ride := ticket.Order, ticket.Order.RideOf(ticket.Index)
	from := w.config.Trains().Timetable.TranslatedName(ride.From.Station, ride.From.Name, party.Language)
	message := outbox.Message{
		Kind: outbox.OnTime, To: party.Contact, Account: o.Account, Language: party.Language,
		Order: o.Number.String(), Link: w.config.Link(o),
		Lines: []string{fmt.Sprintf("%s · %s %s", ride.Number, ride.From.Time.Format("2006-01-02 15:04"), from)},
	}
	if delay.Minutes > 0 {
		message.Kind = outbox.Delayed
		message.Lines[0] += fmt.Sprintf(" · +%d min", delay.Minutes)
	}
	if delay.Note != "" {
		message.Lines = append(message.Lines, delay.Note)
	}
	message.ID = fmt.Sprintf("%s-%s-%d", message.Kind, o.Number, delay.Row)
	return message
}
