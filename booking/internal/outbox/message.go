package outbox

import "time"

// Kind is what a message is about.
type Kind string

// The kinds of message.
const (
	Confirmed      Kind = "confirmed"
	Exchanged      Kind = "exchanged"
	WaitlistOffer  Kind = "waitlist_offer"
	WaitlistEnded  Kind = "waitlist_ended"
	Cancelled      Kind = "cancelled"
	Expired        Kind = "expired"
	RunCancelled   Kind = "run_cancelled"
	TrainChanged   Kind = "train_changed"
	Delayed        Kind = "delayed"
	OnTime         Kind = "on_time"
	NotHonoured    Kind = "not_honoured"
	Revoked        Kind = "revoked"
	Refunded       Kind = "refunded"
	ChargeReturned Kind = "charge_returned"
	PasswordReset  Kind = "password_reset"
	ConfirmContact Kind = "confirm_contact"
)

// Message is one piece of news for one person. The outbox words it.
type Message struct {
	ID       string    `json:"id"` // The same for the same news, such as "confirmed-ORDER".
	Kind     Kind      `json:"kind"`
	To       string    `json:"to"`                 // As document.Contact cleans it.
	Language string    `json:"language,omitempty"` // A tag, or an Accept-Language header.
	Order    string    `json:"order,omitempty"`
	Lines    []string  `json:"lines,omitempty"` // Facts that need no translation, such as one ticket each.
	Tickets  []Ticket  `json:"tickets,omitempty"`
	Link     string    `json:"link,omitempty"`
	Deadline time.Time `json:"deadline,omitzero"` // Shown in its own time zone.
	// Account owns the message, whatever its address. It is zero for a guest, and is never sent.
	Account int64 `json:"-"`
}

// Ticket is one that can be travelled on.
type Ticket struct {
	ID string `json:"id"`
	// Line is the one of the message's Lines that describes it.
	Line    string `json:"line"`
	Barcode string `json:"barcode"`
}

// carriesToken reports whether the link is for the holder of this very address, and for nobody else.
func (k Kind) carriesToken() bool { return k == PasswordReset || k == ConfirmContact }
