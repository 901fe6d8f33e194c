package api

import (
	"crypto/subtle"
	"encoding/base64"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/booking/internal/vault"
)

// Token is a guest's key to an order.
func Token(v *vault.Vault, number order.Number) string {
	hash := v.Hash("order token", number.String())
	return base64.RawURLEncoding.EncodeToString(hash[:])
}

// owned lets a request at an order only with its token, or from its account.
func (a *api) owned(next func(http.ResponseWriter, *http.Request, *order.Order) error) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		number, ok := order.ParseNumber(r.PathValue("order"))
		if !ok {
			return order.Unknown
		}
		o, err := a.Engine.Order(number)
		if err != nil {
			return err
		}
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Order-Token")), []byte(Token(a.Vault, number))) != 1 {
			holder, err := a.Who(r)
			if err != nil {
				return err
			}
			if holder.Account == 0 || holder.Account != o.Account {
				return errNotYours
			}
		}
		return next(w, r, o)
	}
}

func (a *api) show(w http.ResponseWriter, _ *http.Request, o *order.Order) error {
	return a.writeOrder(w, http.StatusOK, o, "")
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
	quote, err := o.Quote(tickets, a.Engine.Terms().Fees, a.Now())
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, map[string]timetable.Money{
		"fee": {Amount: quote.Fee, Currency: o.Currency}, "refund": {Amount: quote.Refund, Currency: o.Currency},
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

// ticketsOf turns ticket ids into distinct positions in o.
func ticketsOf(o *order.Order, ids []string) ([]int, error) {
	refusal := invalid("invalid_refund", "tickets", "give the ids of one or more of this order's tickets")
	var tickets []int
	for _, id := range ids {
		number, index, ok := parseTicket(id)
		if !ok || number != o.Number || index >= len(o.Tickets) {
			return nil, refusal
		}
		tickets = append(tickets, index)
	}
	if len(tickets) == 0 {
		return nil, refusal
	}
	slices.Sort(tickets)
	return slices.Compact(tickets), nil
}
