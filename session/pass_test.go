package session

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"
)

var (
	passTime   = time.Unix(1_900_000_000, 0)
	samplePass = Pass{
		Room: "main", SessionID: "s1", Identity: "hash", IdentityKind: "document",
		ExpiresAt: passTime.Add(PassLifetime),
	}
)

func TestAPassIsAStandardJWTThatLivesOneMinute(t *testing.T) {
	signer := NewPassSigner([]string{"secret"})
	token := signer.Sign(samplePass, passTime)
	parts := strings.Split(token, ".")
	claims, _ := passEncoding.DecodeString(parts[1])
	const want = `{"iss":"stanchion","aud":"main","sid":"s1","iat":1900000000,"exp":1900000060,` +
		`"identity":"hash","identity_kind":"document"}`
	if string(claims) != want {
		t.Errorf("the claims are %s", claims)
	}
	signature, _ := passEncoding.DecodeString(parts[2])
	if !ed25519.Verify([]byte(signer.private[ed25519.SeedSize:]), []byte(parts[0]+"."+parts[1]), signature) {
		t.Error("the standard library refuses the signature")
	}
	pass, err := signer.Keys().Verify(token, "main", passTime.Add(PassLifetime-1))
	if err != nil || pass != samplePass {
		t.Errorf("in its last instant: %+v, %v", pass, err)
	}
	if _, err := signer.Keys().Verify(token, "main", passTime.Add(PassLifetime)); !errors.Is(err, ErrPassExpired) {
		t.Errorf("after a minute: %v", err)
	}
}

func TestAnAlteredTruncatedOrForeignPassIsRefused(t *testing.T) {
	signer := NewPassSigner([]string{"secret"})
	token := signer.Sign(samplePass, passTime)
	parts := strings.Split(token, ".")
	forgeries := []string{
		token + ".", token + "=", token + "\n", signer.Sign(Pass{Room: "other"}, passTime),
		encodePassPart(passHeader{Algorithm: "none"}) + "." + parts[1] + ".",
		NewPassSigner([]string{"stranger"}).Sign(samplePass, passTime),
	}
	for i := range token {
		forgeries = append(forgeries, token[:i], token[:i]+string(token[i]^1)+token[i+1:])
	}
	for _, forgery := range forgeries {
		if _, err := signer.Keys().Verify(forgery, "main", passTime); err == nil {
			t.Errorf("accepted %q", forgery)
		}
	}
}

func TestAfterRotationTheNewKeySignsAndBothArePublished(t *testing.T) {
	before, after := NewPassSigner([]string{"old"}), NewPassSigner([]string{"new", "old"})
	published, err := json.Marshal(after.Keys())
	var keys PassKeys
	if err := errors.Join(err, json.Unmarshal(published, &keys)); err != nil {
		t.Fatal(err)
	}
	for _, signer := range []*PassSigner{before, after} {
		if _, err := keys.Verify(signer.Sign(samplePass, passTime), "main", passTime); err != nil {
			t.Error(err)
		}
	}
	newPass := after.Sign(samplePass, passTime)
	if _, err := before.Keys().Verify(newPass, "main", passTime); !errors.Is(err, ErrPassUnknownKey) {
		t.Errorf("the old keys say %v of a new pass", err)
	}
}

func FuzzPass(f *testing.F) {
	signer := NewPassSigner([]string{"secret"})
	genuine := signer.Sign(samplePass, passTime)
	f.Add(genuine)
	f.Add("e30.e30.")
	f.Fuzz(func(t *testing.T, token string) {
		if _, err := signer.Keys().Verify(token, "main", passTime); (err == nil) != (token == genuine) {
			t.Errorf("%q: %v", token, err)
		}
	})
}

func FuzzPassKeys(f *testing.F) {
	published, _ := json.Marshal(NewPassSigner([]string{"secret"}).Keys())
	f.Add(published)
	f.Add([]byte(`{"keys": [{"kty": "RSA"}]}`))
	f.Add([]byte(`{"keys": [{"kty": "OKP", "crv": "Ed25519", "x": "AAAA"}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var keys PassKeys
		if json.Unmarshal(text, &keys) != nil {
			return
		}
		if len(keys) == 0 {
			t.Error("accepted a set without keys")
		}
		for _, key := range keys {
			if len(key) != ed25519.PublicKeySize {
				t.Errorf("accepted a key of %d bytes", len(key))
			}
		}
	})
}
