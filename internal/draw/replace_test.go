package draw

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAReplacedCommitmentIsShownAndMustNotHaveBeenUsed(t *testing.T) {
	signer, opens := NewSigner("main", []string{"secret"}), time.Date(2030, 3, 1, 9, 0, 0, 0, time.UTC)
	at := func(days int) Commitment {
		from := opens.AddDate(0, 0, days)
		return Commitment{Room: "main", Sale: "friday", EntriesOpenAt: from, EntriesCloseAt: from.Add(time.Hour)}
	}
	read := func(file any) Evidence {
		text, _ := json.Marshal(file)
		evidence, err := Verify(bytes.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return evidence
	}
	first := signer.Commit(at(0), Hash{1})
	moved := first
	for day := range maxReplacements {
		var err error
		if moved, err = signer.Replace(moved, at(day+1)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := signer.Replace(moved, at(0)); err == nil {
		t.Error("a commitment can grow without bound")
	}
	otherSecret := at(1)
	otherSecret.Replaces = []Hash{first.Commitment.Hash()}
	for want, files := range map[string][2]any{
		"<nil>":                    {first, moved},
		"after entries had opened": {signer.Receipt(first, nil, 0, 7), moved},
		"another secret":           {first, signer.Commit(otherSecret, Hash{2})},
		"the commitments differ":   {first, signer.Commit(at(1), Hash{1})},
	} {
		a, b := read(files[0]), read(files[1])
		if got := fmt.Sprint(a.Agrees(b), b.Agrees(a)); strings.Count(got, want) != 2 {
			t.Errorf("got %s, want %s both ways", got, want)
		}
	}
	report := Report([]Evidence{read(first), read(moved)})
	for _, want := range []string{"100 earlier", "from 2030-03-01T09:00:00Z", "from 2030-06-09T09:00:00Z"} {
		if !strings.Contains(report, want) {
			t.Errorf("%s is missing from\n%s", want, report)
		}
	}
}
