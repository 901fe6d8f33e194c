// Package work sets and checks proofs of work. It keeps no state: a proof yields a key, which the room lets join once.
//
// A proof is "challenge:nonce", whose SHA-256 starts with a given number of zero bits.
package work

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"strings"
	"time"

	"github.com/stanchion/stanchion/internal/seal"
)

const (
	// MaxBits asks for 67 million hashes on average, which is minutes on a phone.
	MaxBits = 26

	lifetime      = 10 * time.Minute
	maxProofBytes = 96
)

// Key is the same for every solution of one challenge.
type Key [16]byte

// Challenges are those of one sale.
type Challenges struct {
	keys seal.Keys
	bits int
}

// New makes challenges that need zeroBits, and that are worthless in any other room or sale.
func New(room, sale string, zeroBits int, secrets []string) Challenges {
	return Challenges{seal.New("work for sale "+sale+" of room "+room, secrets), zeroBits}
}

// Issue returns a fresh challenge.
func (c Challenges) Issue(now time.Time) string {
	var payload seal.Payload
	_, _ = rand.Read(payload[:len(Key{})]) // It never fails.
	payload.Put48(len(Key{}), uint64(now.Add(lifetime).UnixMilli()))
	return string(c.keys.Append(nil, payload))
}

// Check accepts a solved challenge until it expires. The caller must refuse its key a second time until then.
func (c Challenges) Check(proof string, now time.Time) (key Key, expires time.Time, ok bool) {
	if len(proof) > maxProofBytes {
		return Key{}, time.Time{}, false
	}
	challenge, _, _ := strings.Cut(proof, ":")
	payload, ok := c.keys.Open([]byte(challenge))
	expires = time.UnixMilli(int64(payload.Get48(len(key))))
	hash := sha256.Sum256([]byte(proof))
	solved := bits.LeadingZeros64(binary.BigEndian.Uint64(hash[:])) >= c.bits
	return Key(payload[:len(key)]), expires, ok && solved && now.Before(expires)
}
