package invite

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/stanchion/stanchion/internal/document"
)

// The kinds of identity.
const (
	Document = "document" // The booking backend requires it among the passengers.
	Email    = "email"
	ID       = "id" // Anything else that a site knows a person by. Case matters.
)

const (
	identityBytes = 16
	maxIDBytes    = 256
)

// Identity returns the keyed hash of a person, which is the same for every spelling.
// It is empty if typed is not of that kind.
func Identity(key, kind, typed string) string {
	identity, _ := Identify(key, kind, typed)
	return identity
}

// Identify is Identity, with the reason for a refusal. The reason never repeats the input.
func Identify(key, kind, typed string) (string, error) {
	value, err := clean(kind, typed)
	if err != nil {
		return "", err
	}
	return encoding.EncodeToString(mac(key, "identity:"+kind+":"+value)[:identityBytes]), nil
}

// CheckIdentity reports whether a text has the form of a keyed hash.
func CheckIdentity(identity string) error {
	raw, err := encoding.DecodeString(identity)
	if err != nil || len(raw) != identityBytes || len(identity) != encoding.EncodedLen(identityBytes) {
		return errors.New("an identity is 16 bytes in base64url")
	}
	return nil
}

func clean(kind, typed string) (string, error) {
	switch kind {
	case Document:
		number, err := document.Number(document.Other, typed)
		if err != nil {
			if resident, residentErr := document.Number(document.ResidentID, typed); residentErr == nil {
				return resident, nil
			}
		}
		return number, err
	case Email:
		return document.Email(typed)
	case ID:
		id := strings.TrimFunc(norm.NFKC.String(typed), func(r rune) bool {
			return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r)
		})
		if id == "" || len(id) > maxIDBytes {
			return "", errors.New("an id has 1 to 256 bytes")
		}
		return id, nil
	}
	return "", errors.New("the kind of identity must be document, email or id")
}

var encoding = base64.RawURLEncoding.Strict()

func mac(key, message string) []byte {
	hash := hmac.New(sha256.New, []byte(key))
	hash.Write([]byte(message))
	return hash.Sum(nil)
}
