package railway

import (
	"net/http"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/money"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/staff"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
)

var (
	errUnknownRefund = problem.New(http.StatusNotFound, "unknown_refund",
		"No refund has this id. GET /v1/refunds/failed lists those that need staff.")
	errNotFailed = problem.New(http.StatusConflict, "wrong_state",
		"This refund has not failed, or has been dealt with since, so nothing was changed.")
)

func (a *routes) listFailedRefunds(w http.ResponseWriter, _ *http.Request) error {
	type failedView struct {
		refundView
		Order   string `json:"order"`
		Contact string `json:"contact,omitempty"`
	}
	failed := []failedView{}
	for _, o := range a.Engine.WithFailedRefunds() {
		view, err := a.orderView(o)
		if err != nil {
			return err
		}
		for _, refund := range view.Refunds {
			if refund.State == order.Failed {
				failed = append(failed, failedView{refund, view.Order, view.Contact})
			}
		}
	}
	return answer(w, map[string]any{"refunds": failed})
}

func retry(refund order.Refund) order.Refund {
	refund.Attempt++
	return refund.In(order.Owed)
}

func settle(refund order.Refund) order.Refund { return refund.In(order.Settled) }

// onFailedRefund changes a failed refund, and answers with its order.
func (a *routes) onFailedRefund(change func(order.Refund) order.Refund) httpapi.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		id := r.PathValue("refund")
		number, _, _ := strings.Cut(id, "-")
		o, err := a.order(number)
		if err != nil {
			return err
		}
		i, ok := o.FindRefund(id)
		switch {
		case !ok:
			return errUnknownRefund
		case o.Refunds[i].State != order.Failed:
			return errNotFailed
		}
		staff.Describe(r, o.Number.String(), money.Format(o.Refunds[i].Amount, o.Currency))
		next := change(o.Refunds[i])
		if o, err = a.Engine.SwapRefund(r.Context(), o.Number, i, o.Refunds[i], next); err != nil {
			return err
		}
		a.Log.Info("the railway dealt with a failed refund", "refund", id, "state", next.State)
		return a.showOrder(w, r, o)
	}
}
