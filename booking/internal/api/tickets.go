package api

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/tickets"
	"github.com/stanchion/stanchion/internal/barcode"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
)

func (a *api) printTickets(w http.ResponseWriter, r *http.Request, o *order.Order) error {
	party, err := o.Party(a.Vault.Unseal)
	if err != nil {
		return err
	}
	languages := cmp.Or(r.Header.Get("Accept-Language"), party.Language)
	file, err := a.Tickets.PDF(r.Context(), o, party, a.Timetable, languages)
	switch {
	case errors.Is(err, tickets.ErrNothingToPrint):
		return conflict("wrong_state", "This order has no ticket that is paid and can be used.")
	case errors.Is(err, tickets.ErrPrintedTooOften):
		w.Header().Set("Retry-After", strconv.Itoa(int(tickets.PrintPause.Seconds())))
		return problem.New(http.StatusTooManyRequests, "throttled", "This PDF was asked for too often. Wait a little.")
	case err != nil:
		return err
	}
	w.Header().Set("Content-Type", "application/pdf")
	w.Header().Set("Content-Length", strconv.Itoa(len(file)))
	w.Header().Set("Content-Disposition", `attachment; filename="tickets-`+o.Number.String()+`.pdf"`)
	_, _ = w.Write(file) // It fails only when the client has gone.
	return nil
}

func (a *api) ticketKeys(w http.ResponseWriter, _ *http.Request) error {
	type keyView struct {
		ID  string      `json:"id"`
		Key barcode.Key `json:"public_key"`
	}
	var keys []keyView
	for _, key := range a.Tickets.Keys() {
		keys = append(keys, keyView{key.ID(), key})
	}
	return httpapi.Answer(w, http.StatusOK, map[string]any{"keys": keys})
}
