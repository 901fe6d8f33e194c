package draw_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/draw"
	"github.com/stanchion/stanchion/internal/draw/drandtest"
)

// Anyone can sign a receipt with a key of their own, so a good signature says nothing about what a statement holds.
func FuzzSignedStatements(f *testing.F) {
	relay := drandtest.New()
	round := relay.Chain.RoundAfter(closes)
	for _, receipt := range []draw.Receipt{drawn(commit(nil), nil), drawn(commit(&round), relay.Beacon(round.Number))} {
		unnamed := strings.NewReplacer(receipt.Commitment.Hash().String(), "@").Replace
		commitment := receipt.Commitment.Statement
		closing, entry := unnamed(receipt.Closing.Statement), unnamed(receipt.Entry.Statement)
		f.Add(commitment, closing, entry, []byte(receipt.Beacon))
		f.Add(strings.Replace(commitment, `"public_key"`, `"other"`, 1), closing, entry, []byte(receipt.Beacon))
		f.Add(commitment, closing, strings.Replace(entry, `"number":3`, `"number":-3`, 1), []byte(receipt.Beacon))
	}
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	f.Fuzz(func(t *testing.T, commitment, closing, entry string, beacon []byte) {
		sign := func(kind, statement string) *draw.Signed {
			if kind != "commitment" {
				statement = strings.ReplaceAll(statement, "@", draw.Hash(sha256.Sum256([]byte(commitment))).String())
			}
			signature := ed25519.Sign(key, []byte("stanchion draw "+kind+"\n"+statement))
			return &draw.Signed{Statement: statement, Key: draw.Hash(key[ed25519.SeedSize:]), Signature: signature}
		}
		record := draw.Record{
			Version: draw.Version, Commitment: *sign("commitment", commitment),
			Closing: sign("closing", closing), Secret: &secret, Beacon: beacon,
		}
		evidence, err := verify(draw.Receipt{Record: record, Entry: sign("entry", entry), Proof: entries.Proof(3)})
		if err != nil {
			return
		}
		position := evidence.Position()
		if evidence.Entry.Tag != 13 || position < 1 || position > evidence.Closing.Entries {
			t.Fatalf("%s verified: %s", entry, draw.Report([]draw.Evidence{evidence}))
		}
	})
}
