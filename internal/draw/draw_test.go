package draw_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/internal/draw"
	"github.com/stanchion/stanchion/internal/draw/drandtest"
	"github.com/stanchion/stanchion/queue"
)

var (
	signer  = draw.NewSigner("main", []string{"one"})
	secret  = draw.Hash{7}
	entries = draw.NewTree([]uint32{10, 11, 12, 13, 14})
	closes  = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
)

func commit(round *draw.Round) draw.Record {
	return signer.Commit(draw.Commitment{Room: "main", Sale: "friday", EntriesCloseAt: closes, Drand: round}, secret)
}

func drawn(record draw.Record, beacon draw.Bytes) draw.Receipt {
	record = signer.Close(record, entries, closes)
	record.Secret, record.Beacon = &secret, beacon
	return signer.Receipt(record, entries, 3, 13)
}

func verify(receipt draw.Receipt) (draw.Evidence, error) {
	text, _ := json.MarshalIndent(receipt, "", "  ")
	return draw.Verify(bytes.NewReader(append([]byte("\ufeff"), text...)))
}

func TestReceiptGivesThePositionOffline(t *testing.T) {
	early, err := verify(signer.Receipt(commit(nil), nil, 3, 13))
	if report := draw.Report([]draw.Evidence{early}); err != nil || !strings.Contains(report, "not drawn yet") {
		t.Fatalf("%s%v", report, err)
	}
	receipt := drawn(commit(nil), nil)
	late, err := verify(receipt)
	if err != nil || late.Agrees(early) != nil {
		t.Fatal(err, late.Agrees(early))
	}
	want := fmt.Sprintf("position %d of 5", queue.Shuffle(receipt.Seed(entries.Root()), 5)[3]+1)
	report := draw.Report([]draw.Evidence{late, early})
	if !strings.Contains(report, want) || !strings.Contains(report, "could know the order") {
		t.Errorf("want %s in\n%s", want, report)
	}
}

func TestEveryAlterationIsCaught(t *testing.T) {
	relay := drandtest.New()
	relay.Chain.GenesisTime = closes.Unix() - 100
	round := relay.Chain.RoundAfter(closes)
	record, beacon := commit(&round), relay.Beacon(round.Number)
	good, err := verify(drawn(record, beacon))
	if err != nil || !strings.Contains(draw.Report([]draw.Evidence{good}), "NOT drand quicknet") {
		t.Fatalf("%+v, %v", good, err)
	}
	other, past := drawn(commit(nil), nil), draw.Round{Chain: relay.Chain, Number: round.Number - 1}
	for want, alter := range map[string]func(*draw.Receipt){
		"signature on the commitment": func(r *draw.Receipt) { r.Commitment.Statement += " " },
		"signature on the closing":    func(r *draw.Receipt) { r.Closing = r.Entry },
		"signature on the entry": func(r *draw.Receipt) {
			r.Entry.Statement = strings.Replace(r.Entry.Statement, `:3,`, `:2,`, 1)
		},
		"closing belongs to another": func(r *draw.Receipt) { r.Closing = other.Closing },
		"entry belongs to another":   func(r *draw.Receipt) { r.Entry = other.Entry },
		"not among those":            func(r *draw.Receipt) { r.Entry = signer.Receipt(record, nil, 3, 99).Entry },
		"not the one":                func(r *draw.Receipt) { r.Secret = &draw.Hash{8} },
		"closing is missing":         func(r *draw.Receipt) { r.Closing = nil },
		"not drand's signature":      func(r *draw.Receipt) { r.Beacon = relay.Beacon(round.Number + 1) },
		"signature for round":        func(r *draw.Receipt) { r.Beacon = append(beacon[:48:48], 0) },
		"names no drand round":       func(r *draw.Receipt) { *r = drawn(commit(nil), beacon) },
		"public before entries":      func(r *draw.Receipt) { r.Commitment = commit(&past).Commitment },
		"use a newer stanchion":      func(r *draw.Receipt) { r.Version++ },
	} {
		receipt := drawn(record, beacon)
		alter(&receipt)
		if _, err := verify(receipt); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestARoomThatRollsAgainContradictsItself(t *testing.T) {
	first, _ := verify(drawn(commit(nil), nil))
	stuffed := draw.NewTree([]uint32{10, 11, 12, 13, 14, 15})
	for want, receipt := range map[string]draw.Receipt{
		"different sets":     signer.Receipt(signer.Close(commit(nil), stuffed, closes), stuffed, 3, 13),
		"commitments differ": {Record: signer.Commit(first.Commitment, draw.Hash{8})},
	} {
		second, err := verify(receipt)
		if err != nil {
			t.Fatal(err)
		}
		if err := second.Agrees(first); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestADrawKeepsItsKeyAcrossARotation(t *testing.T) {
	record := commit(nil)
	receipt := draw.NewSigner("main", []string{"two", "one"}).Receipt(record, nil, 0, 10)
	if receipt.Entry.Key != record.Commitment.Key {
		t.Error("the entry was signed with the new key")
	}
}

func TestAPublishedQuicknetBeaconVerifies(t *testing.T) {
	var beacon draw.Bytes
	_ = beacon.UnmarshalText([]byte("b44679b9a59af2ec876b1a6b1ad52ea9b1615fc" +
		"3982b19576350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39"))
	before := time.Unix(1692803367+998*3, 0)
	round := draw.Quicknet().RoundAfter(before)
	committed := signer.Commit(draw.Commitment{EntriesCloseAt: before, Drand: &round}, secret)
	evidence, err := verify(drawn(committed, beacon))
	if err != nil {
		t.Fatal(err)
	}
	report := draw.Report([]draw.Evidence{evidence})
	if !strings.Contains(report, "quicknet round 1000") || !strings.Contains(report, "only after the beacon") {
		t.Error(report)
	}
}

func TestOnlyTheNamedBeaconIsTakenFromARelay(t *testing.T) {
	relay := drandtest.New()
	server := httptest.NewServer(relay)
	defer server.Close()
	round := draw.Round{Chain: relay.Chain, Number: 5}
	beacon, err := round.Fetch(t.Context(), server.Client(), server.URL+"/")
	if err != nil || !bytes.Equal(beacon, relay.Beacon(5)) {
		t.Errorf("got %x, %v", beacon, err)
	}
	future := relay.Chain.RoundAfter(time.Now().Add(time.Hour))
	if _, err := future.Fetch(t.Context(), server.Client(), server.URL); err == nil {
		t.Error("got a beacon from the future")
	}
	relay.Lying.Store(true)
	if _, err := round.Fetch(t.Context(), server.Client(), server.URL); err == nil {
		t.Error("took the beacon of another round")
	}
}

func FuzzVerify(f *testing.F) {
	receipt := drawn(commit(nil), nil)
	text, _ := json.Marshal(receipt)
	f.Add(text)
	f.Add([]byte(`{"version":1,"commitment":{"statement":"{}"}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		e, err := draw.Verify(bytes.NewReader(text))
		if err == nil && e.Seed != nil && *e.Seed != receipt.Seed(entries.Root()) {
			t.Fatalf("another seed verified: %s", text)
		}
	})
}

func TestAChainIsReadFromARelaysInfo(t *testing.T) {
	want := drandtest.New().Chain
	info := fmt.Sprintf(`{"public_key":"%x","period":3,"genesis_time":%d,"schemeID":"bls-unchained-g1-rfc9380"}`,
		[]byte(want.PublicKey), want.GenesisTime)
	for text, cause := range map[string]string{
		"\ufeff" + info + "\r\n": "",
		"<html>":                 "not the JSON",
		`{"public_key":"abcd"}`:  "signed on G1",
		strings.Replace(info, `"period":3`, `"period":0`, 1):  "period must be",
		strings.Replace(info, `"period":3`, `"period":30`, 1): "period must be",
		strings.Replace(info, `_time":`, `_time":9`, 1):       "in the past",
	} {
		path := filepath.Join(t.TempDir(), "info.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		chain, err := draw.ReadChain(path)
		misread := cause == "" && (err != nil || !reflect.DeepEqual(*chain, want))
		if misread || !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("%s gave %v, %v", text, chain, err)
		}
	}
}
