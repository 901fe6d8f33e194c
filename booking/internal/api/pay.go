package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/payments"
	"github.com/stanchion/stanchion/internal/httpapi"
)

var (
	errProvider = unavailable("provider_unavailable",
		"The payment provider does not answer. Your seats are still held: try again.")
	errPaymentRefused = unprocessable("payment_refused",
		"The payment provider refuses to take this payment, and trying again will not help. Tell the railway's staff.")
)

// pay gives a hold one payment page, however often it is asked.
func (a *api) pay(w http.ResponseWriter, r *http.Request, o *order.Order) error {
	if o.State != order.Held {
		return order.WrongState
	}
	if o.Checkout.ID == "" {
		page, err := a.openCheckout(r, o)
		if err != nil {
			return err
		}
		if o, err = a.Engine.SetCheckout(r.Context(), o.Number, order.Checkout(page)); err != nil {
			return err
		}
	}
	a.Paying(o)
	return httpapi.Answer(w, http.StatusOK, map[string]string{"pay_url": o.Checkout.URL})
}

func (a *api) openCheckout(r *http.Request, o *order.Order) (payments.Page, error) {
	first, last := o.Rides[0], o.Rides[len(o.Rides)-1]
	day, languages := first.From.Time.Format(time.DateOnly), r.Header.Get("Accept-Language")
	from := a.Timetable.TranslatedName(first.From.Station, first.From.Name, languages)
	to := a.Timetable.TranslatedName(last.To.Station, last.To.Name, languages)
	page, err := a.Provider.Checkout(r.Context(), payments.Checkout{
		Order: o.Number.String(), Amount: o.Due(), Currency: o.Currency,
		Description: fmt.Sprintf("%s %s, %s → %s", day, first.Number, from, to),
		ReturnURL:   a.site(r) + "/orders/" + o.Number.String(),
		TimeLeft:    time.UnixMilli(o.Deadline).Sub(a.Now()),
		Language:    languages,
	})
	if _, refused := errors.AsType[*payments.Refusal](err); refused {
		a.Log.Error("the payment provider refuses a checkout", "order", o.Number.String(), "error", err)
		return page, errPaymentRefused
	} else if err != nil {
		a.Log.Warn("the payment provider opened no page", "order", o.Number.String(), "error", err)
		return page, errProvider
	}
	return page, nil
}

// site may trust the request, because it only tells the order's own buyer where to come back to.
func (a *api) site(r *http.Request) string {
	switch {
	case a.PublicURL != "":
		return a.PublicURL
	case r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func (a *api) callback(w http.ResponseWriter, r *http.Request) error {
	payments.Callbacks(a.Provider, func(ctx context.Context, event payments.Event) error {
		if event.Refund != "" {
			return a.CheckRefund(ctx, event.Refund)
		}
		return a.charged(ctx, event)
	}).ServeHTTP(w, r)
	return nil
}

// charged takes a callback whose signature holds, and checks its order, amount and currency, in that order.
// A failed attempt changes nothing, so a failure and a success end as paid whichever comes first.
func (a *api) charged(ctx context.Context, event payments.Event) error {
	number, ok := order.ParseNumber(event.Order)
	var err error
	switch {
	case !ok:
		err = order.Unknown
	case event.Paid:
		payment := order.Payment{Charge: event.Charge, Amount: event.Amount, Currency: event.Currency}
		_, err = a.Engine.Pay(ctx, number, payment)
	default:
		_, err = a.Engine.Order(number)
	}
	refusal := explain(err)
	if refusal == nil {
		return err
	}
	if event.Paid && refusal.Status < http.StatusInternalServerError {
		a.Log.Error("a signed charge matches no order: refund it at the provider",
			"order", event.Order, "charge", event.Charge, "cause", refusal.Code)
	}
	return refusal
}
