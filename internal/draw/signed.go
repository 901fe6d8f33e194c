package draw

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/cloudflare/circl/sign/ed25519"

	"github.com/stanchion/stanchion/internal/secret"
)

// Hash is 32 bytes, written in hexadecimal.
type Hash [sha256.Size]byte

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText writes 64 hexadecimal digits.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads 64 hexadecimal digits.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != 2*len(h) {
		return fmt.Errorf("expected %d hexadecimal digits, found %d characters", 2*len(h), len(text))
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// Bytes are written in hexadecimal.
type Bytes []byte

// MarshalText writes two hexadecimal digits a byte.
func (b Bytes) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, b), nil }

// UnmarshalText reads what MarshalText wrote.
func (b *Bytes) UnmarshalText(text []byte) (err error) {
	*b, err = hex.AppendDecode(nil, text)
	return err
}

// Signed is a statement by a room.
// The statement is JSON held in a string, so that its bytes survive any reformatting of the file.
type Signed struct {
	Statement string `json:"statement"`
	Key       Hash   `json:"key"`
	Signature Bytes  `json:"signature"`
}

// Hash names the statement.
func (s Signed) Hash() Hash { return sha256.Sum256([]byte(s.Statement)) }

// open checks the signature and decodes the statement.
func (s Signed) open(kind string, statement any) error {
	if !ed25519.Verify(s.Key[:], signedText(kind, s.Statement), s.Signature) {
		return errors.New("the signature on the " + kind + " is wrong: the file has been altered")
	}
	if err := json.Unmarshal([]byte(s.Statement), statement); err != nil {
		return fmt.Errorf("cannot read the %s: %w", kind, err)
	}
	return nil
}

func signedText(kind, statement string) []byte {
	return []byte("stanchion draw " + kind + "\n" + statement)
}

// Signer makes a room's statements.
type Signer struct{ keys []ed25519.PrivateKey }

// NewSigner commits with the first secret.
// A draw committed under an earlier one keeps that key for as long as the secret is listed.
func NewSigner(room string, secrets []string) Signer {
	var s Signer
	for _, text := range secrets {
		s.keys = append(s.keys, ed25519.NewKeyFromSeed(secret.Derive(text, "draws of room "+room)))
	}
	return s
}

func (s Signer) sign(preferred Hash, kind string, statement any) Signed {
	key := s.keys[0]
	for _, candidate := range s.keys {
		if publicKey(candidate) == preferred {
			key = candidate
		}
	}
	text, _ := json.Marshal(statement) // Statements hold only types that always encode.
	signature := ed25519.Sign(key, signedText(kind, string(text)))
	return Signed{Statement: string(text), Key: publicKey(key), Signature: signature}
}

func publicKey(key ed25519.PrivateKey) Hash { return Hash(key[ed25519.SeedSize:]) }
