package accounts

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/stanchion/stanchion/internal/document"
)

// grant is what an account keeps of a login or a reset link: enough to recognise its token, not to make it.
// A token is USERNAME~RANDOM, so it leads straight to the account's row.
type grant struct {
	Digest  string    `json:"digest"`
	Expires time.Time `json:"expires"`
}

// issue adds a grant, dropping the oldest beyond limit, and returns its token.
func issue(grants *[]grant, username string, expires time.Time, limit int) string {
	token := username + "~" + rand.Text()
	*grants = append(*grants, grant{digest(token), expires})
	*grants = (*grants)[max(0, len(*grants)-limit):]
	return token
}

func granted(grants []grant, token string, now time.Time) bool {
	wanted := digest(token)
	return slices.ContainsFunc(grants, func(g grant) bool { return g.Digest == wanted && now.Before(g.Expires) })
}

// tokenOwner returns the username in a token, or one that no account has.
func tokenOwner(token string) string {
	typed, _, _ := strings.Cut(token, "~")
	username, _ := document.Username(typed)
	return username
}

func digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:16])
}
