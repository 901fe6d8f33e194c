package seal

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"testing"

	"github.com/stanchion/stanchion/internal/secret"
)

var (
	keys    = New("purpose", []string{"current", "previous"})
	payload = Payload([]byte("twenty-two bytes of it"))
)

func TestMACIsTheStandardLibrarysHMAC(t *testing.T) {
	token, _ := base64.RawURLEncoding.DecodeString(string(keys.Append(nil, payload)))
	mac := hmac.New(sha256.New, secret.Derive("current", "purpose"))
	mac.Write(token[:signedBytes])
	if want := mac.Sum(nil)[:macBytes]; !bytes.Equal(token[signedBytes:], want) {
		t.Fatalf("the MAC is %x, want %x", token[signedBytes:], want)
	}
}

func TestOnlyOurKeysAndPurposeOpen(t *testing.T) {
	for _, c := range []struct {
		purpose, secret string
		opens           bool
	}{
		{"purpose", "current", true},
		{"purpose", "previous", true},
		{"purpose", "other", false},
		{"another", "current", false},
	} {
		got, ok := keys.Open(New(c.purpose, []string{c.secret}).Append(nil, payload))
		if ok != c.opens || ok && got != payload {
			t.Errorf("%+v gave %q, %v", c, got, ok)
		}
	}
}

func TestEveryChangeAndTruncationIsRefused(t *testing.T) {
	token := keys.Append(nil, payload)
	for at := range token {
		if _, ok := keys.Open(token[:at]); ok {
			t.Errorf("the first %d characters opened", at)
		}
		for b := range 256 {
			changed := slices.Clone(token)
			changed[at] = byte(b)
			if _, ok := keys.Open(changed); ok != (changed[at] == token[at]) {
				t.Errorf("%q opens: %v", changed, ok)
			}
		}
	}
}

func TestAGenuineTokenOfANewerVersionIsRefused(t *testing.T) {
	token, _ := base64.RawURLEncoding.DecodeString(string(keys.Append(nil, payload)))
	for v, opens := range map[byte]bool{version: true, version + 1: false} {
		token[0] = v
		mac := keys[0].sum(token[:signedBytes])
		copy(token[signedBytes:], mac[:])
		if _, ok := keys.Open(base64.RawURLEncoding.AppendEncode(nil, token)); ok != opens {
			t.Errorf("version %d opens: %v", v, ok)
		}
	}
}

func FuzzOpen(f *testing.F) {
	token := keys.Append(nil, payload)
	f.Add(token)
	f.Add(append(token[:tokenLength-4:tokenLength-4], "\r\n\r\n"...))
	f.Fuzz(func(t *testing.T, text []byte) {
		if got, ok := keys.Open(text); ok && !bytes.Equal(keys.Append(nil, got), text) {
			t.Fatalf("%q opened, and is not what we would write", text)
		}
	})
}
