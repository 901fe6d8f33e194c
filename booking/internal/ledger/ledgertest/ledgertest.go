// Package ledgertest is the contract that every ledger keeps, as a suite of tests.
package ledgertest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"testing"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/ledger"
)

// Run checks a kind of ledger. create makes an empty one, and returns a function that opens it anew at each call.
func Run(t *testing.T, create func(*testing.T) (open func() engine.Ledger)) {
	for name, check := range map[string]func(*testing.T, func() engine.Ledger){
		"KeepsRowsInOrder":        keepsRowsInOrder,
		"StoresAllOrNone":         storesAllOrNone,
		"ErasesInTheSameCommit":   erasesInTheSameCommit,
		"AdmitsOneOfRivalWriters": admitsOneOfRivalWriters,
		"StopsWhenTheReaderFails": stopsWhenTheReaderFails,
	} {
		t.Run(name, func(t *testing.T) { check(t, create(t)) })
	}
}

// rows makes rows first to last, of which every other one has personal data.
func rows(first, last uint64, writer string) []ledger.Row {
	var made []ledger.Row
	for seq := first; seq <= last; seq++ {
		row := ledger.Row{Seq: seq, Body: fmt.Appendf(nil, "%s\x00\xff%d", writer, seq)}
		if seq%2 == 1 {
			row.Documents, row.Personal = []byte{0, byte(seq)}, []byte{0xff, byte(seq)}
		}
		made = append(made, row)
	}
	return made
}

func store(t *testing.T, l engine.Ledger, rows []ledger.Row) {
	t.Helper()
	if err := l.Append(t.Context(), rows); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, l engine.Ledger, after uint64, want []ledger.Row) {
	t.Helper()
	var got []ledger.Row
	err := l.Read(t.Context(), after, func(row ledger.Row) error {
		got = append(got, ledger.Row{
			Seq: row.Seq, Body: bytes.Clone(row.Body), Documents: bytes.Clone(row.Documents),
			Personal: bytes.Clone(row.Personal),
		})
		return nil
	})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("after row %d: got %d rows and error %v, want %d:\n%.300s\n%.300s",
			after, len(got), err, len(want), fmt.Sprint(got), fmt.Sprint(want))
	}
}

func keepsRowsInOrder(t *testing.T, open func() engine.Ledger) {
	l := open()
	expect(t, l, 0, nil)
	store(t, l, rows(1, 1, "a"))
	store(t, l, rows(2, 300, "a"))
	other := open()
	expect(t, other, 0, rows(1, 300, "a"))
	expect(t, other, 297, rows(298, 300, "a"))
	expect(t, other, 300, nil)
}

func storesAllOrNone(t *testing.T, open func() engine.Ledger) {
	l := open()
	store(t, l, rows(1, 2, "a"))
	batch := append(rows(3, 4, "b"), rows(2, 2, "b")...)
	batch[0].Erases = 1
	if l.Append(t.Context(), batch) == nil {
		t.Fatal("a batch with a sequence number that is taken was accepted")
	}
	expect(t, l, 0, rows(1, 2, "a"))
	store(t, l, rows(3, 4, "a"))
	expect(t, l, 0, rows(1, 4, "a"))
}

func erasesInTheSameCommit(t *testing.T, open func() engine.Ledger) {
	l := open()
	store(t, l, rows(1, 3, "a"))
	batch := rows(4, 6, "a")
	batch[0].Erases, batch[2].Erases = 1, 5 // One row of an earlier batch, and one of the same.
	store(t, l, batch)
	want := rows(1, 6, "a")
	want[0].Documents, want[0].Personal, want[4].Documents, want[4].Personal = nil, nil, nil, nil
	expect(t, open(), 0, want)
}

func admitsOneOfRivalWriters(t *testing.T, open func() engine.Ledger) {
	rivals := []engine.Ledger{open(), open(), open()}
	faults := make([]error, len(rivals))
	var writers sync.WaitGroup
	for i, rival := range rivals {
		writers.Go(func() { faults[i] = rival.Append(context.Background(), rows(1, uint64(2+i), fmt.Sprint(i))) })
	}
	writers.Wait()
	var winners []int
	for i, err := range faults {
		if err == nil {
			winners = append(winners, i)
		}
	}
	if len(winners) != 1 {
		t.Fatalf("want one writer to succeed: %v", faults)
	}
	expect(t, rivals[0], 0, rows(1, uint64(2+winners[0]), fmt.Sprint(winners[0])))
}

func stopsWhenTheReaderFails(t *testing.T, open func() engine.Ledger) {
	l := open()
	store(t, l, rows(1, 5, "a"))
	stop, visits := errors.New("stop"), 0
	err := l.Read(t.Context(), 0, func(ledger.Row) error { visits++; return stop })
	if !errors.Is(err, stop) || visits != 1 {
		t.Fatalf("got %v after %d rows, want the reader's error after one", err, visits)
	}
}
