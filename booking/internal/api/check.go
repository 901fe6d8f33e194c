package api

import (
	"errors"
	"net/http"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/internal/httpapi"
)

// checkOnly needs no pass, and holds nothing. It answers with the order that the key and body have already made, or
// else with what the order would be refused for. It tells nothing of seats or of other people's tickets.
func (a *api) checkOnly(w http.ResponseWriter, r *http.Request) (err error) {
	p := new(purchase)
	if err := a.readForm(w, r, p); err != nil {
		return err
	}
	if p.holder, err = a.Accounts.Who(r); err != nil {
		return err
	}
	if r.Header.Get("Idempotency-Key") != "" {
		if o, err := a.earlierOrder(r, p); err != nil {
			return err
		} else if o != nil {
			return a.writeOrder(w, http.StatusOK, o, showToken)
		}
	}
	wanted := &order.Order{}
	if err := a.checkJourney(p, &engine.Request{Order: wanted}, true); err != nil {
		return err
	}
	if err := a.checkOwnOrders(p, wanted); err != nil {
		return err
	}
	return httpapi.Answer(w, http.StatusNoContent, nil)
}

// checkOwnOrders foresees what the engine would refuse because of the account's own orders. A guest has none.
func (a *api) checkOwnOrders(p *purchase, wanted *order.Order) error {
	unpaid, conflicts, rides := 0, false, wanted.AllRides()
	for _, o := range a.Engine.CurrentOrdersOf(p.holder.Account) {
		if o.Unpaid() {
			unpaid++
		}
		for _, i := range o.TicketsWhere(o.Live) {
			document, _ := o.Document(i)
			excluded := func(ride *order.Ride) bool { return o.Excludes(i, ride) && !wanted.Replaces(o, i) }
			conflicts = conflicts || slices.Contains(p.documents, document) && slices.ContainsFunc(rides, excluded)
		}
	}
	switch {
	case unpaid >= a.Engine.Terms().MaxUnpaid:
		return order.TooManyUnpaid
	case conflicts:
		return order.PassengerConflict
	}
	return nil
}

// earlierOrder also finds an order that the buyer placed as a guest before they logged in.
func (a *api) earlierOrder(r *http.Request, p *purchase) (o *order.Order, err error) {
	if err := p.readKey(r); err != nil {
		return nil, err
	}
	o, err = a.Engine.Repeat(p.key, p.orderForm.digest(a.Vault, p.holder.Account), patience)
	if errors.Is(err, order.KeyReused) {
		o, err = a.Engine.Repeat(p.key, p.orderForm.digest(a.Vault, 0), patience)
	}
	if o == nil && err == nil && !a.Engine.Position().Writing {
		return nil, engine.ErrNotWriter // It may be in the writer's queue.
	}
	return o, err
}
