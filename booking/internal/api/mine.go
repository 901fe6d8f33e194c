package api

import (
	"cmp"
	"crypto/subtle"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/accounts"
	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	defaultPage = "20"
	maxPage     = 100
)

var errUnknownTicket = problem.New(http.StatusNotFound, "unknown_ticket",
	"No paid ticket with that claim code is for this account's document.")

func (a *api) member(r *http.Request) (accounts.Holder, error) {
	holder, err := a.Accounts.Who(r)
	if err == nil && holder.Account == 0 {
		err = accounts.ErrLoginRequired
	}
	return holder, err
}

func (a *api) myOrders(w http.ResponseWriter, r *http.Request) error {
	holder, err := a.member(r)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), defaultPage))
	if err != nil || limit < 1 || limit > maxPage {
		return invalidQuery("limit", fmt.Sprintf("give a number from 1 to %d", maxPage))
	}
	var states []order.State
	for _, state := range strings.FieldsFunc(query.Get("state"), func(r rune) bool { return r == ',' || r == ' ' }) {
		if states = append(states, order.State(state)); !slices.Contains(order.States, order.State(state)) {
			return invalidQuery("state", fmt.Sprintf("give some of %v, with commas between", order.States))
		}
	}
	wanted := engine.Query{Account: holder.Account, States: states, Limit: limit + 1}
	if after := query.Get("after"); after != "" {
		number, ok := order.ParseNumber(after)
		if !ok || int64(number.Gene) != holder.Account%order.Genes {
			return invalidQuery("after", "give the next of the page before")
		}
		wanted.Below = number.ID
	}
	orders, err := a.Engine.OrdersOf(r.Context(), wanted)
	if err != nil {
		return err
	}
	page := orders[:min(len(orders), limit)]
	return writeAppended(w, http.StatusOK, func(b []byte) (_ []byte, err error) {
		b = append(b, `{"orders":[`...)
		for _, o := range page {
			if b, err = a.appendOrder(separate(b), o, askedFor(r)); err != nil {
				return nil, err
			}
		}
		if b = append(b, ']'); len(page) < len(orders) {
			b = appendText(b, `,"next":`, page[limit-1].Number.String())
		}
		return append(b, '}'), nil
	})
}

// myTickets never lets a typed document number alone reveal a journey. It lists the tickets for that document which
// the account bought or has claimed, and all of them only once the railway has seen the document.
func (a *api) myTickets(w http.ResponseWriter, r *http.Request) error {
	holder, err := a.member(r)
	if err != nil {
		return err
	}
	tickets, err := a.Engine.TicketsOf(r.Context(), order.Hash(holder.Document))
	if err != nil {
		return err
	}
	return writeAppended(w, http.StatusOK, func(b []byte) ([]byte, error) {
		b = append(b, `{"tickets":[`...)
		for _, ticket := range slices.Backward(tickets) {
			o := ticket.Order
			if !holder.Proved && o.Account != holder.Account && o.Tickets[ticket.Index].Holder != holder.Account {
				continue
			}
			party, err := o.Party(a.Vault.Unseal)
			if err != nil {
				return nil, err
			}
			b = a.appendTicket(separate(b), o, ticket.Index, party, showMasked)
		}
		return append(b, "]}"...), nil
	})
}

// claimCode is the key to one ticket. Its id would not do, since that follows from the order's number.
func (a *api) claimCode(number order.Number, index int) string {
	hash := a.Vault.Hash("claim code", number.String()+"-"+strconv.Itoa(index))
	return fmt.Sprintf("%X-%X-%X-%X", hash[:2], hash[2:4], hash[4:6], hash[6:8])
}

// bareCode drops what people type differently in a claim code: its case, hyphens and spaces.
func bareCode(code string) []byte {
	return []byte(strings.Join(strings.Fields(strings.ReplaceAll(strings.ToUpper(code), "-", " ")), ""))
}

// claim adds one ticket, whose code its buyer has handed on. It proves nothing about other tickets, since anyone can
// buy a ticket in a stranger's name.
func (a *api) claim(w http.ResponseWriter, r *http.Request) error {
	holder, err := a.member(r)
	if err != nil {
		return err
	}
	var form struct {
		Code string `json:"claim_code"`
	}
	if err := readJSON(w, r, "invalid_claim", &form); err != nil {
		return err
	}
	tickets, err := a.Engine.TicketsOf(r.Context(), order.Hash(holder.Document))
	if err != nil {
		return err
	}
	code := bareCode(form.Code)
	for _, ticket := range tickets {
		number, index := ticket.Order.Number, ticket.Index
		matches := subtle.ConstantTimeCompare(code, bareCode(a.claimCode(number, index))) == 1
		if matches && ticket.Order.TicketState(index) == order.Paid {
			if err := a.Engine.Claim(r.Context(), number, index, holder.Account); err != nil {
				return err
			}
			w.WriteHeader(http.StatusNoContent)
			return nil
		}
	}
	return errUnknownTicket
}
