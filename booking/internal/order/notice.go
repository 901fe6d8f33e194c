package order

// Notice is a kind of message to a buyer.
type Notice string

// The notices.
const (
	Confirmation  Notice = "confirmation"
	WaitlistOffer Notice = "waitlist_offer"
	Cancellation  Notice = "cancellation"
	RefundGranted Notice = "refund"
)

// NoticeOf says what a buyer is to be told of a change to their order, if anything.
func NoticeOf(before, after *Order) (Notice, bool) {
	switch {
	case before == nil || !after.Notify:
		return "", false
	case before.State == Held && after.State == Paid:
		return Confirmation, true
	case before.State == Waitlisted && after.State == Held:
		return WaitlistOffer, true
	case before.Reason != after.Reason, before.Unpaid() && !after.Unpaid():
		return Cancellation, true
	case len(after.Refunds) > len(before.Refunds):
		return RefundGranted, true
	}
	return "", false
}
