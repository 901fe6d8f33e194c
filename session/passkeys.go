package session

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cloudflare/circl/sign/ed25519"
)

// PassKeys verify passes. They are indexed by key id, and their JSON form is a JWKS (RFC 7517 and 8037).
type PassKeys map[string]ed25519.PublicKey

type webKeySet struct {
	Keys []webKey `json:"keys"`
}

type webKey struct {
	Type      string `json:"kty"`
	Curve     string `json:"crv"`
	Algorithm string `json:"alg"`
	Use       string `json:"use"`
	ID        string `json:"kid"`
	Public    string `json:"x"`
}

// MarshalJSON writes the keys in the order of their ids, so that every gateway publishes the same document.
func (keys PassKeys) MarshalJSON() ([]byte, error) {
	var set webKeySet
	for _, id := range slices.Sorted(maps.Keys(keys)) {
		set.Keys = append(set.Keys, webKey{
			Type: "OKP", Curve: "Ed25519", Algorithm: passAlgorithm, Use: "sig",
			ID: id, Public: passEncoding.EncodeToString(keys[id]),
		})
	}
	return json.Marshal(set)
}

// UnmarshalJSON skips keys of other kinds, and refuses a set that leaves none.
func (keys *PassKeys) UnmarshalJSON(text []byte) error {
	var set webKeySet
	if err := json.Unmarshal(text, &set); err != nil {
		return err
	}
	found := PassKeys{}
	for _, key := range set.Keys {
		if key.Type != "OKP" || key.Curve != "Ed25519" {
			continue
		}
		public, err := passEncoding.DecodeString(key.Public)
		if err != nil || len(public) != ed25519.PublicKeySize {
			return fmt.Errorf("the key %q is not an Ed25519 public key", key.ID)
		}
		found[key.ID] = public
	}
	if len(found) == 0 {
		return errors.New("the key set has no Ed25519 key")
	}
	*keys = found
	return nil
}

// passKeyID is the key's RFC 7638 thumbprint.
func passKeyID(public ed25519.PublicKey) string {
	x := passEncoding.EncodeToString(public)
	sum := sha256.Sum256(fmt.Appendf(nil, `{"crv":"Ed25519","kty":"OKP","x":"%s"}`, x))
	return passEncoding.EncodeToString(sum[:])
}
