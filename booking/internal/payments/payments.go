// Package payments talks to whoever takes the buyer's money: Stripe Checkout, or a sandbox that takes none.
//
// It keeps no state. Callbacks repeat and arrive in any order, and it is the ledger that makes them one payment.
package payments

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/text/language"

	"github.com/stanchion/stanchion/internal/problem"
)

// CallbackPath is where a provider posts its callbacks.
const CallbackPath = "/api/payments/callback"

const maxCallbackBytes = 256 << 10

var (
	errTooLarge     = problem.New(http.StatusRequestEntityTooLarge, "too_large", "A callback has at most 256 KiB.")
	errBadSignature = problem.New(http.StatusBadRequest, "bad_signature",
		"The callback is not one that the payment provider signed just now.")
	errNotRecorded = problem.New(http.StatusServiceUnavailable, "unavailable",
		"The payment is not recorded yet. Send the callback again.")
)

// languages are those of the payment pages.
var languages = language.NewMatcher([]language.Tag{language.English, language.SimplifiedChinese})

// Provider takes and returns money.
type Provider interface {
	// Checkout opens a page on which the buyer can pay. A *Refusal is final; any other error is an outage.
	Checkout(ctx context.Context, checkout Checkout) (Page, error)
	// Expire closes a page once its hold has ended. A page that is closed or paid already is no error.
	Expire(ctx context.Context, pageID string) error
	// Refund returns money, once however often it is called with one Refund.ID, and reports how that stands now.
	// Call it again after any error but a *Refusal.
	Refund(ctx context.Context, refund Refund) error
	// Verify checks the signature of a callback and reads it. An event that is not ours is the zero Event.
	Verify(header http.Header, body []byte) (Event, error)
}

// Checkout asks for the total of one order.
type Checkout struct {
	Order       string
	Amount      int64  // With the decimals that package money gives.
	Currency    string // ISO 4217, upper case.
	Description string // Shown to the buyer and kept by the provider, so it holds no personal data.
	ReturnURL   string // Absolute. The buyer comes back here, with paid=1 in the query after paying.
	TimeLeft    time.Duration
	Language    string // Of the page: a tag, or an Accept-Language header. It may be empty.
}

// Page is where a buyer pays. One page makes at most one charge.
type Page struct {
	ID  string
	URL string
}

// Event is the news in an authentic callback. Its order, amount and currency are still to be checked.
type Event struct {
	Order    string `json:"order"`
	Charge   string `json:"charge"` // The same in every copy of a callback; another for a second charge.
	Paid     bool   `json:"paid"`   // False for an attempt that failed.
	Amount   int64  `json:"amount"`
	Currency string `json:"currency"`
	// Refund, in place of all the rest, is the ID of a refund that has changed. Provider.Refund tells how.
	Refund string `json:"refund,omitempty"`
}

// Refund returns part or all of a charge.
type Refund struct {
	ID       string // Names this refund for ever.
	Charge   string
	Amount   int64
	Currency string
	// Attempt counts from 0. Raising it makes the refund anew, unless an earlier attempt may still reach the buyer.
	Attempt int
}

// Refusal is a provider's answer that asking again will not change. Someone has to look into it.
type Refusal struct {
	Code   string
	Detail string // The provider's reason, for staff.
}

// The codes of a Refusal.
const (
	Refused        = "refused"         // The provider did not accept the request.
	Failed         = "failed"          // It accepted a refund, which did not reach the buyer.
	RequiresAction = "requires_action" // The refund waits for the buyer, who must give bank details.
)

func (r *Refusal) Error() string { return "the payment provider answered " + r.Code + ": " + r.Detail }

// Callbacks serves CallbackPath. It passes authentic events to apply, which returns once their effect is durable.
// A *problem.Problem from apply is the answer; any other error asks the provider to send the callback again.
func Callbacks(provider Provider, apply func(context.Context, Event) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxCallbackBytes))
		if err != nil {
			errTooLarge.Write(w)
			return
		}
		event, err := provider.Verify(r.Header, body)
		if err != nil {
			errBadSignature.Write(w)
			return
		}
		if event.Order != "" || event.Refund != "" {
			err = apply(r.Context(), event)
		}
		if refusal, ok := errors.AsType[*problem.Problem](err); ok {
			refusal.Write(w)
		} else if err != nil {
			errNotRecorded.Write(w)
		} else {
			w.WriteHeader(http.StatusNoContent)
		}
	})
}

// paidURL tells the order's page to wait for the callback. It proves nothing.
func paidURL(returnURL string) string {
	address, err := url.Parse(returnURL)
	if err != nil {
		return returnURL
	}
	query := address.Query()
	query.Set("paid", "1")
	address.RawQuery = query.Encode()
	return address.String()
}
