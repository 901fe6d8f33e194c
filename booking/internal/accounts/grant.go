package accounts

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/stanchion/stanchion/internal/document"
)

// grant is what an account keeps of a login or a link: enough to recognise its token, not to make it.
// A token is USERNAME~RANDOM, so it leads straight to the account's row.
type grant struct {
	Digest  string    `json:"digest"`
	Expires time.Time `json:"expires"`
	To      string    `json:"to,omitempty"` // The contact that the link confirms.
}

// issue adds a grant, dropping the oldest beyond limit, and returns its token.
func issue(grants *[]grant, username string, fresh grant, limit int) string {
	token := username + "~" + rand.Text()
	fresh.Digest = digest(token)
	*grants = append(*grants, fresh)
	*grants = (*grants)[max(0, len(*grants)-limit):]
	return token
}

// granted finds the grant of a token that has not expired.
func granted(grants []grant, token string, now time.Time) (grant, bool) {
	wanted := digest(token)
	for _, g := range grants {
		if g.Digest == wanted && now.Before(g.Expires) {
			return g, true
		}
	}
	return grant{}, false
}

func isGranted(grants []grant, token string, now time.Time) bool {
	_, ok := granted(grants, token, now)
	return ok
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
