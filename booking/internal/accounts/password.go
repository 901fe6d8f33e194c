package accounts

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

const (
	minPasswordLength = 8
	maxPasswordLength = 256
	hashPrefix        = "$argon2id$v=19$m=%d,t=%d,p=1$"
)

// cost is stored with each hash, so a later release can raise it and still check old passwords.
type cost struct{ memoryKiB, passes uint32 }

var passwordCost = cost{memoryKiB: 19 << 10, passes: 2}

// hashNew checks a password that someone has chosen, and returns its hash.
func (c cost) hashNew(password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < minPasswordLength || n > maxPasswordLength {
		return "", invalid("invalid_account", "password", errors.New("a password has 8 to 256 characters"))
	}
	salt := make([]byte, 16)
	rand.Read(salt)
	return c.encode(salt, c.derive(password, salt)), nil
}

func (c cost) derive(password string, salt []byte) []byte {
	// Keyboards differ in how they encode an accent or a wide digit.
	return argon2.IDKey([]byte(norm.NFKC.String(password)), salt, c.passes, c.memoryKiB, 1, 32)
}

func (c cost) encode(salt, key []byte) string {
	text := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(hashPrefix, c.memoryKiB, c.passes) + text(salt) + "$" + text(key)
}

// passwordMatches trusts hash to be one that encode wrote, since it comes out of a sealed row.
func passwordMatches(hash, password string) bool {
	var c cost
	if _, err := fmt.Sscanf(hash, hashPrefix, &c.memoryKiB, &c.passes); err != nil {
		return false
	}
	salt, err := base64.RawStdEncoding.DecodeString(strings.Split(hash, "$")[4])
	again := c.encode(salt, c.derive(password, salt))
	return err == nil && subtle.ConstantTimeCompare([]byte(hash), []byte(again)) == 1
}
