package lookup

import (
	"context"
	"database/sql"
	"log/slog"
	"net/http"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/document"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/role"
)

// Each query names its table's partition key.
const (
	newest      = ` ORDER BY id DESC LIMIT 200`
	byNumber    = `SELECT id, gene, state FROM order_lookup WHERE gene = $1 AND id = $2`
	byAccount   = `SELECT id, gene, state FROM order_lookup WHERE gene = $1 AND account = $2` + newest
	byPassenger = `SELECT id, gene, '' FROM passenger_orders WHERE document = $1` + newest
)

var (
	errQuestion = problem.New(http.StatusUnprocessableEntity, "invalid_query",
		"Send a JSON object with one of order (its number), login (a username, e-mail address or phone number) "+
			"or document (a passenger's number).")
	errUnavailable = problem.New(http.StatusServiceUnavailable, "unavailable", "PostgreSQL is out of reach just now.")

	bodies = httpapi.Body{MaxBytes: 1 << 10, Invalid: func(string, string) *problem.Problem { return errQuestion }}
)

// Finder answers the railway's staff from the tables.
type Finder struct {
	DB    *database.DB
	Vault *vault.Vault
	// Account returns the account that has a username, e-mail address or phone number, or zero.
	Account func(ctx context.Context, login string) (int64, error)
}

type question struct{ Order, Login, Document string }

type found struct {
	Order  string `json:"order"`
	State  string `json:"state"`
	number order.Number
}

// Route is a POST, so that no document ends up in a log of URLs.
func (f Finder) Route() route.Route {
	api := httpapi.API{Name: "look-up", Fault: errUnavailable, Log: slog.Default()}
	return route.Route{Pattern: "POST /v1/lookup", Needs: route.Current, Role: role.Support, Handler: api.Serve(f.find)}
}

func (f Finder) find(w http.ResponseWriter, r *http.Request) error {
	var q question
	if bodies.Read(w, r, &q) != nil {
		return errQuestion
	}
	orders, err := f.answer(r.Context(), q)
	if err != nil {
		return err
	}
	return httpapi.Answer(w, http.StatusOK, map[string]any{"orders": append([]found{}, orders...)})
}

func (f Finder) answer(ctx context.Context, q question) ([]found, error) {
	switch q {
	case question{}:
	case question{Order: q.Order}:
		if number, ok := order.ParseNumber(strings.TrimSpace(q.Order)); ok {
			return f.query(ctx, byNumber, number.Gene, int64(number.ID))
		}
	case question{Login: q.Login}:
		account, err := f.Account(ctx, q.Login)
		if account == 0 {
			return nil, err
		}
		return f.query(ctx, byAccount, account%order.Genes, account)
	case question{Document: q.Document}:
		if number, err := document.Number(document.Other, q.Document); err == nil {
			return f.ofPassenger(ctx, f.Vault.Document(number))
		}
	}
	return nil, errQuestion
}

func (f Finder) ofPassenger(ctx context.Context, hash vault.Hash) (orders []found, err error) {
	routes, err := f.query(ctx, byPassenger, hash[:])
	for _, route := range routes {
		one, err := f.query(ctx, byNumber, route.number.Gene, int64(route.number.ID))
		if err != nil {
			return nil, err
		}
		orders = append(orders, one...)
	}
	return orders, err
}

func (f Finder) query(ctx context.Context, query string, args ...any) (orders []found, err error) {
	err = f.DB.Each(ctx, func(rows *sql.Rows) error {
		var o found
		var id int64
		err := rows.Scan(&id, &o.number.Gene, &o.State)
		o.number.ID = uint64(id)
		o.Order = o.number.String()
		orders = append(orders, o)
		return err
	}, query, args...)
	return orders, err
}
