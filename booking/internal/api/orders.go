package api

import (
	"crypto/subtle"
	"encoding/base64"
	"math"
	"net/http"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/httpapi"
)

// Token is a guest's key to an order.
func Token(v *vault.Vault, number order.Number) string {
	hash := v.Hash("order token", number.String())
	return base64.RawURLEncoding.EncodeToString(hash[:])
}

// owned lets a request at an order only with its token, or from its account.
func (a *api) owned(next func(http.ResponseWriter, *http.Request, *order.Order) error) httpapi.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		o, err := a.ownOrder(r, r.PathValue("order"))
		if err != nil {
			return err
		}
		return next(w, r, o)
	}
}

func (a *api) ownOrder(r *http.Request, text string) (*order.Order, error) {
	number, ok := order.ParseNumber(text)
	if !ok {
		return nil, order.Unknown
	}
	o, err := a.Engine.Order(number)
	if err != nil {
		return nil, err
	}
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Order-Token")), []byte(Token(a.Vault, number))) != 1 {
		holder, err := a.Accounts.Who(r)
		if err != nil {
			return nil, err
		}
		if holder.Account == 0 || holder.Account != o.Account {
			return nil, errNotYours
		}
	}
	return o, nil
}

func (a *api) show(w http.ResponseWriter, r *http.Request, o *order.Order) error {
	return a.writeOrder(w, http.StatusOK, o, askedFor(r))
}

func (a *api) cancel(w http.ResponseWriter, r *http.Request, o *order.Order) error {
	o, err := a.Engine.Cancel(r.Context(), o.Number)
	if err != nil {
		return err
	}
	return a.show(w, r, o)
}

func (a *api) quote(w http.ResponseWriter, r *http.Request, o *order.Order) error {
	tickets, err := ticketsOf(o, strings.Split(strings.Join(r.URL.Query()["tickets"], ","), ","))
	if err != nil {
		return err
	}
	quote, err := a.Engine.QuoteRefund(o, tickets)
	if err != nil {
		return err
	}
	return writeAppended(w, http.StatusOK, func(b []byte) ([]byte, error) {
		b = appendMoney(b, `{"fee":`, quote.Fee, o.Currency)
		return append(appendMoney(b, `,"refund":`, quote.Refund, o.Currency), '}'), nil
	})
}

func (a *api) refund(w http.ResponseWriter, r *http.Request, o *order.Order) error {
	form := struct {
		Tickets []string `json:"tickets"`
		MaxFee  int64    `json:"max_fee"`
	}{MaxFee: math.MaxInt64}
	if err := readJSON(w, r, "invalid_refund", &form); err != nil {
		return err
	}
	tickets, err := ticketsOf(o, form.Tickets)
	if err != nil {
		return err
	}
	if o, err = a.Engine.Refund(r.Context(), o.Number, tickets, form.MaxFee); err != nil {
		return err
	}
	return a.show(w, r, o)
}

func ticketsOf(o *order.Order, ids []string) ([]int, error) {
	tickets, ok := o.ParseTickets(ids)
	if !ok {
		return nil, invalid("invalid_refund", "tickets", "give the ids of one or more of this order's tickets")
	}
	return tickets, nil
}
