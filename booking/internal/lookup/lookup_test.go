package lookup

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/database/databasetest"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/vault"
	"github.com/stanchion/stanchion/internal/testenv"
)

func TestLookUps(t *testing.T) {
	const li, namesake = 5_000_417, 6_000_417 // Two accounts with one gene.
	ctx, db := t.Context(), databasetest.Open(t, database.Config{Postgres: testenv.StartPostgres(t).NewDatabase(t)})
	finder := Finder{db, vault.New(vault.Keys{Current: "key"}), func(_ context.Context, login string) (int64, error) {
		return map[string]int64{"li": li}[login], nil
	}}
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var seq uint64
	write := func(o order.Order, documents ...string) order.Order {
		seq++
		for _, number := range documents {
			o.Personal = &order.Personal{
				Row: seq, Sealed: []byte("sealed"), Documents: []order.Hash{order.Hash(finder.Vault.Document(number))},
			}
		}
		row := ledger.Encode(seq, ledger.Entry{Order: &o})
		must(db.ExecContext(ctx, `INSERT INTO ledger VALUES ($1, $2, $3, $4)`, seq,
			row.Body, row.Documents, row.Personal))
		return o
	}
	ask := func(question, want string) {
		t.Helper()
		must(nil, catchUp(ctx, db))
		response := httptest.NewRecorder()
		finder.Route().Handler.ServeHTTP(response,
			httptest.NewRequest(http.MethodPost, "/", strings.NewReader(question)))
		if !strings.Contains(response.Body.String(), want) {
			t.Errorf("%s: got %swant %s", question, response.Body, want)
		}
	}

	own := write(order.Order{Number: order.Number{ID: 1, Gene: 417}, Account: li, State: order.Held}, "E12345678")
	write(order.Order{Number: order.Number{ID: 2, Gene: 417}, Account: namesake, State: order.Held}, "G7654321")
	write(order.Order{Number: order.Number{ID: 3, Gene: 417}, Account: li, State: order.Rejected})
	ask(`{"order": "1000417"}`, `[{"order":"1000417","state":"held"}]`)

	var filler [][]byte
	for range batchRows {
		seq++
		filler = append(filler, ledger.Encode(seq, ledger.Entry{Notified: 1}).Body)
	}
	const fill = `INSERT INTO ledger (seq, body)
		SELECT $1 + n, body FROM unnest($2::bytea[]) WITH ORDINALITY AS f (body, n)`
	must(db.ExecContext(ctx, fill, seq-batchRows, filler))
	own.State = order.Paid
	write(own)
	write(order.Order{Number: order.Number{ID: 4, Gene: 9}, State: order.Held}, "E12345678")
	ask(`{"login": "li"}`, `[{"order":"1000417","state":"paid"}]`)
	ask(`{"document": "e1234 5678"}`, `[{"order":"4000009","state":"held"},{"order":"1000417","state":"paid"}]`)
	ask(`{"login": "nobody"}`, `[]`)
	ask(`{"login": "li", "order": "1000417"}`, "invalid_query")
	ask(`{"order": "x"}`, "invalid_query")

	own.Account, own.Personal = 0, nil
	write(own)
	for range 2 { // The second time, from tables that were built again.
		ask(`{"login": "li"}`, `[]`)
		ask(`{"document": "E12345678"}`, `[{"order":"4000009","state":"held"}]`)
		must(db.ExecContext(ctx, `TRUNCATE order_lookup, passenger_orders; UPDATE lookup_position SET seq = 0`))
	}

	for query, args := range map[string][]any{byNumber: {417, 1}, byAccount: {417, li}, byPassenger: {[]byte("hash")}} {
		if touched := databasetest.Touches(t, db, query, args...); touched != 1 {
			t.Errorf("%s touches %d partitions", query, touched)
		}
	}
	if touched := databasetest.Touches(t, db, `SELECT id FROM order_lookup WHERE account = $1`, li); touched != 8 {
		t.Errorf("a look-up without the gene touches %d partitions", touched)
	}
}
