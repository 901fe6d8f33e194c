// Package seal makes the opaque tokens that visitors hold: a fixed payload under HMAC-SHA256.
//
// A token is base64url of: format version (1 byte), key hint (1), payload (22), MAC (15). Opening one never allocates,
// and the hint means that a forgery costs one MAC however many keys are accepted.
package seal

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"encoding/binary"

	"github.com/stanchion/stanchion/internal/secret"
)

const (
	version     = 1
	signedBytes = 2 + len(Payload{})
	macBytes    = 15
	tokenBytes  = signedBytes + macBytes // A multiple of three, so a token has one spelling.
	tokenLength = tokenBytes / 3 * 4
)

// Payload is what a token carries. It is authentic, not secret.
type Payload [22]byte

// Put48 writes the low 48 bits of value at offset.
func (p *Payload) Put48(offset int, value uint64) {
	binary.BigEndian.PutUint16(p[offset:], uint16(value>>32))
	binary.BigEndian.PutUint32(p[offset+2:], uint32(value))
}

// Get48 reads what Put48 wrote.
func (p *Payload) Get48(offset int) uint64 {
	return uint64(binary.BigEndian.Uint16(p[offset:]))<<32 | uint64(binary.BigEndian.Uint32(p[offset+2:]))
}

// Keys seal with the first key and open with any.
type Keys []key

type key struct {
	hint         byte
	inner, outer [sha256.BlockSize]byte
}

// New derives one key from each secret. Tokens made for one purpose do not open for another.
func New(purpose string, secrets []string) Keys {
	keys := make(Keys, len(secrets))
	for i, text := range secrets {
		k := &keys[i]
		k.hint = secret.Derive(text, "key hint")[0]
		copy(k.inner[:], secret.Derive(text, purpose))
		for j, b := range k.inner {
			k.inner[j], k.outer[j] = b^0x36, b^0x5c
		}
	}
	return keys
}

// Append adds the token for payload to dst.
func (keys Keys) Append(dst []byte, payload Payload) []byte {
	token := [tokenBytes]byte{version, keys[0].hint}
	copy(token[2:], payload[:])
	mac := keys[0].sum(token[:signedBytes])
	copy(token[signedBytes:], mac[:])
	return base64.RawURLEncoding.AppendEncode(dst, token[:])
}

// Open returns the payload of a token that one of the keys sealed.
func (keys Keys) Open(text []byte) (Payload, bool) {
	var token [tokenBytes]byte
	if len(text) != tokenLength {
		return Payload{}, false
	}
	if n, err := base64.RawURLEncoding.Decode(token[:], text); err != nil || n != tokenBytes || token[0] != version {
		return Payload{}, false
	}
	for i := range keys {
		if keys[i].hint != token[1] {
			continue
		}
		mac := keys[i].sum(token[:signedBytes])
		if subtle.ConstantTimeCompare(mac[:macBytes], token[signedBytes:]) == 1 {
			return Payload(token[2:signedBytes]), true
		}
	}
	return Payload{}, false
}

// sum is RFC 2104 on the stack: crypto/hmac would allocate on every poll.
func (k *key) sum(message []byte) [sha256.Size]byte {
	var buffer [sha256.BlockSize + sha256.Size]byte
	inner := sha256.Sum256(append(append(buffer[:0], k.inner[:]...), message...))
	return sha256.Sum256(append(append(buffer[:0], k.outer[:]...), inner[:]...))
}
