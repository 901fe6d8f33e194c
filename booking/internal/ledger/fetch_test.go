package ledger

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/database/databasetest"
	"github.com/stanchion/stanchion/booking/internal/order"
)

func TestFetchKeepsTheOrderAskedForAndFindsEarlierPassengers(t *testing.T) {
	const orders = pageRows + 10
	db := databasetest.Open(t, database.Config{Dir: t.TempDir()})
	var rows []Row
	var seqs []uint64
	for id := uint64(1); id <= orders; id++ {
		personal := &order.Personal{Documents: []order.Hash{{1}}, Sealed: fmt.Append(nil, id), Row: 2*id - 1}
		entry := Entry{Order: &order.Order{Number: order.Number{ID: id}, Personal: personal}}
		rows, seqs = append(rows, Encode(2*id-1, entry), Encode(2*id, entry)), append(seqs, 2*id)
	}
	if err := NewSQLite(db, "booking.db").Append(t.Context(), rows); err != nil {
		t.Fatal(err)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(seqs), func(i, j int) { seqs[i], seqs[j] = seqs[j], seqs[i] })
	found, err := Fetch(t.Context(), db, seqs)
	if err != nil || len(found.Orders) != orders {
		t.Fatalf("%d orders came back: %v", len(found.Orders), err)
	}
	for i, row := range found.Orders {
		if row.Seq != seqs[i] || string(row.Order.Personal.Sealed) != fmt.Sprint(seqs[i]/2) {
			t.Fatalf("for row %d came row %d, with %q", seqs[i], row.Seq, row.Order.Personal.Sealed)
		}
	}
	if _, err := Fetch(t.Context(), db, append(seqs, 2*orders+1)); err == nil {
		t.Error("a missing row went unnoticed")
	}
}
