package api

import (
	"encoding/json"
	"testing"
)

func FuzzAppendText(f *testing.F) {
	for _, text := range []string{"", "Li Wei", "李伟", `"\`, "<b>&", "a\n\x00\x7f", "\xff\ufffd", "\u2028\u2029"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if want, _ := json.Marshal(text); string(appendText(nil, ":", text)) != ":"+string(want) {
			t.Fatalf("got %s, want %s", appendText(nil, "", text), want)
		}
	})
}
