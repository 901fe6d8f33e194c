package order

import "slices"

// NoticeKind is a kind of message to a buyer.
type NoticeKind int

// The kinds of notice.
const (
	Confirmation NoticeKind = iota + 1
	WaitlistOffer
	Cancellation
	HoldExpiry
	WaitlistExpiry
	RunCancellation
	Revocation
	TicketRefund
	ChargeReturn
	TrainChange
	TicketUnusable
	ExchangeConfirmation
)

// Notice is one thing to tell a buyer, and the positions of the tickets that it is about.
type Notice struct {
	Kind    NoticeKind
	Tickets []int
}

// NoticesOf says what a buyer is to be told of a change to their order. Each kind comes at most once.
func NoticesOf(before, after *Order) (notices []Notice) {
	if before == nil || !after.Notify {
		return nil
	}
	for i := range after.Tickets {
		kind := noticeOfTicket(before, after, i)
		if at := slices.IndexFunc(notices, func(n Notice) bool { return n.Kind == kind }); at >= 0 {
			notices[at].Tickets = append(notices[at].Tickets, i)
		} else if kind != 0 {
			notices = append(notices, Notice{kind, []int{i}})
		}
	}
	if notices == nil && len(after.Refunds) > len(before.Refunds) {
		return []Notice{{Kind: ChargeReturn}}
	}
	return notices
}

func noticeOfTicket(before, after *Order, i int) NoticeKind {
	switch {
	case !before.Live(i), after.Tickets[i].Exchanged: // The new order tells of an exchange.
		return 0
	case !after.Live(i):
		return noticeOfEnd(before, after, i)
	case before.State == Held && after.State == Paid && after.Exchange != nil:
		return ExchangeConfirmation
	case before.State == Held && after.State == Paid:
		return Confirmation
	case before.State == Waitlisted && after.State == Held:
		return WaitlistOffer
	case before.Rank != after.Rank:
		return 0
	}
	switch was, is := &before.Tickets[i], &after.Tickets[i]; {
	case !is.Change.Usable() && was.Change != is.Change:
		return TicketUnusable
	case !is.Change.Usable():
		return 0
	case was.Change != is.Change, !slices.Equal(was.Seats, is.Seats), !sameTimes(before.RideOf(i), after.RideOf(i)):
		return TrainChange
	}
	return 0
}

func noticeOfEnd(before, after *Order, i int) NoticeKind {
	reason := after.Tickets[i].Reason
	if before.Reason != after.Reason { // It covers an unpaid order's other tickets, and the rows of release 0.1.0.
		reason = after.Reason
	}
	switch {
	case reason == RunCancelled, reason == ConnectionLost:
		return RunCancellation
	case reason == Revoked:
		return Revocation
	case after.State == Cancelled:
		return Cancellation
	case before.State == Waitlisted:
		return WaitlistExpiry
	case before.State == Held:
		return HoldExpiry
	}
	return TicketRefund
}

func sameTimes(a, b *Ride) bool { return a.From.Time.Equal(b.From.Time) && a.To.Time.Equal(b.To.Time) }
