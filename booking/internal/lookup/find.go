package lookup

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/document"
	"github.com/stanchion/stanchion/internal/problem"
)

// Each query names its table's partition key.
const (
	newest      = ` ORDER BY id DESC LIMIT 200`
	byNumber    = `SELECT id, gene, state FROM order_lookup WHERE gene = $1 AND id = $2`
	byAccount   = `SELECT id, gene, state FROM order_lookup WHERE gene = $1 AND account = $2` + newest
	byPassenger = `SELECT id, gene, '' FROM passenger_orders WHERE document = $1` + newest
)

var errQuestion = problem.New(http.StatusUnprocessableEntity, "invalid_query",
	"Send a JSON object with one of order (its number), login (a username, e-mail address or phone number) or document (a passenger's number).")

// Finder answers the railway's staff from the tables. It serves a POST, so that no document ends up in a log of URLs.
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

func (f Finder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var q question
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<10)).Decode(&q) != nil {
		errQuestion.Write(w)
		return
	}
	orders, err := f.answer(r.Context(), q)
	if refusal, ok := errors.AsType[*problem.Problem](err); ok {
		refusal.Write(w)
		return
	} else if err != nil {
		slog.Error("an order look-up failed", "error", err)
		problem.New(http.StatusServiceUnavailable, "unavailable", "PostgreSQL is out of reach just now.").Write(w)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(map[string]any{"orders": append([]found{}, orders...)}) // It fails only when the client has gone.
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
