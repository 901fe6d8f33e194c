package main

import (
	"crypto/ed25519"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/stanchion/stanchion/internal/barcode"
)

func TestInspectKnowsATicketAgainAfterARestart(t *testing.T) {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	key, now := barcode.Key(private.Public().(ed25519.PublicKey)), time.Date(2026, 3, 3, 9, 0, 0, 0, time.UTC)
	place := barcode.Place{Departs: now, Arrives: now}
	unsigned := barcode.Ticket{ID: "7-1", Run: "2026-03-03_G1", Place: place}.Unsigned(key)
	scan := unsigned + barcode.Sign(private, unsigned) + "\r\n\r\n"
	list, _ := json.Marshal(barcode.List{
		Format: barcode.ListFormat, Date: "2026-03-03", MadeAt: now, Keys: []barcode.Key{key},
		Trains: []barcode.Train{{Number: "G1", Runs: []string{"2026-03-03_G1"}}}, Void: map[string]string{},
	})
	fromPowerShell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(list)
	folder := t.TempDir()
	c := inspectCommand{List: filepath.Join(folder, "list"), Seen: filepath.Join(folder, "seen"), At: now}
	if err := os.WriteFile(c.List, fromPowerShell, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, verdict := range []string{"VALID", "CHECK"} {
		var out strings.Builder
		err := c.inspect(strings.NewReader(scan), &out)
		if !strings.HasPrefix(out.String(), verdict+"   7-1  (no name)\n") || (err == nil) != (verdict == "VALID") {
			t.Errorf("want %s, got %v:\n%s", verdict, err, &out)
		}
	}
}
