package followup

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/outbox"
	"github.com/stanchion/stanchion/internal/document"
)

const noticeRound = 512

var kinds = map[order.NoticeKind]outbox.Kind{
	order.Confirmation:    outbox.Confirmed,
	order.WaitlistOffer:   outbox.WaitlistOffer,
	order.Cancellation:    outbox.Cancelled,
	order.HoldExpiry:      outbox.Expired,
	order.WaitlistExpiry:  outbox.WaitlistEnded,
	order.RunCancellation: outbox.RunCancelled,
	order.Revocation:      outbox.Revoked,
	order.TicketRefund:    outbox.Refunded,
	order.ChargeReturn:    outbox.ChargeReturned,
	order.TrainChange:     outbox.TrainChanged,
	order.TicketUnusable:  outbox.NotHonoured,

	order.ExchangeConfirmation: outbox.Exchanged,
}

// withBarcodes are the messages that give a ticket, or replace its barcode.
var withBarcodes = []outbox.Kind{outbox.Confirmed, outbox.Exchanged, outbox.TrainChanged}

// notify moves the notices that the ledger owes into the outbox, which drops any that it has had before.
func (w *Worker) notify(ctx context.Context, e *engine.Engine) error {
	for notices := e.Notices(noticeRound); len(notices) > 0; notices = e.Notices(noticeRound) {
		var messages []outbox.Message
		for _, notice := range notices {
			current, err := e.Order(notice.Order.Number)
			if err != nil {
				return err
			}
			if !current.Notify { // The buyer has deleted their account since.
				continue
			}
			party, err := current.Party(w.config.Vault.Unseal)
			if err != nil {
				return err
			}
			messages = append(messages, w.message(notice, party))
		}
		if err := w.config.Outbox.Add(ctx, messages...); err != nil {
			return err
		}
		if err := e.Notified(ctx, notices[len(notices)-1].Seq); err != nil {
			return err
		}
	}
	return nil
}

func (w *Worker) message(notice engine.Notice, party order.Party) outbox.Message {
	o := notice.Order
	message := outbox.Message{
		Kind: kinds[notice.Kind], To: party.Contact, Account: o.Account, Language: party.Language,
		Order: o.Number.String(), Link: w.config.Link(o),
	}
	if notice.Kind == order.WaitlistOffer {
		message.Deadline = time.UnixMilli(o.Deadline).In(o.Rides[0].From.Time.Location())
	}
	message.ID = fmt.Sprintf("%s-%s-%d", message.Kind, o.Number, notice.Seq)
	for _, i := range notice.Tickets {
		line := w.ticketLine(o, i, party)
		message.Lines = append(message.Lines, line)
		if !slices.Contains(withBarcodes, message.Kind) || !w.config.Outbox.Reaches(message.To) {
			continue
		}
		if code := w.config.Tickets.Barcode(o, i, party); code != "" {
			message.Tickets = append(message.Tickets, outbox.Ticket{ID: o.TicketID(i), Line: line, Barcode: code})
		}
	}
	return message
}

func (w *Worker) ticketLine(o *order.Order, i int, party order.Party) string {
	ticket, ride := &o.Tickets[i], o.RideOf(i)
	name := document.MaskName(party.Passengers[ticket.Passenger].Name)
	departs, arrives := ride.From.Time.Format("2006-01-02 15:04"), ride.To.Time.Format("01-02 15:04")
	from := w.config.Trains().Timetable.TranslatedName(ride.From.Station, ride.From.Name, party.Language)
	to := w.config.Trains().Timetable.TranslatedName(ride.To.Station, ride.To.Name, party.Language)
	line := fmt.Sprintf("%s · %s · %s %s → %s %s", name, ride.Number, departs, from, arrives, to)
	for _, seat := range ticket.UsableSeats() {
		if seat.Label != "" {
			line += fmt.Sprintf(" · %d/%s", seat.Car, seat.Label)
		}
	}
	return line
}
