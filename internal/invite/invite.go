// Package invite makes and reads invites, which tie a place in a sale to one person.
//
// An invite is an HS256 JWT under STANCHION_INVITE_KEY, so that a site can sign one with a stock library.
// Past this package a person is only ever a keyed hash.
package invite

import (
	"cmp"
	"crypto/hmac"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// Parameter is the query parameter that carries an invite in a link.
const Parameter = "stanchion_invite"

const maxTokenBytes = 2048

// Invite lets one person into one sale.
type Invite struct {
	Sale     string  `json:"sale"`
	Kind     string  `json:"identity_kind"`
	Identity string  `json:"identity"`
	Expires  float64 `json:"exp,omitempty"` // Unix seconds. Zero is never.

	NotBefore float64 `json:"nbf,omitempty"` // Unix seconds.
}

// Sign returns the invite as a token.
func (i Invite) Sign(key string) string {
	claims, _ := json.Marshal(i) // Strings and a finite number always encode.
	signed := encoding.EncodeToString([]byte(`{"alg":"HS256"}`)) + "." + encoding.EncodeToString(claims)
	return signed + "." + encoding.EncodeToString(mac(key, signed))
}

// Expired reports whether the invite's time has passed.
func (i Invite) Expired(now time.Time) bool {
	return i.Expires != 0 && float64(now.Unix()) >= i.Expires
}

// Early reports whether the invite's time has yet to come. It allows for a site whose clock is a little fast, and which
// gives each invite the time at which it was signed.
func (i Invite) Early(now time.Time) bool {
	const leeway = 5 * time.Second
	return float64(now.Add(leeway).Unix()) < i.NotBefore
}

// Read checks a token's signature and returns its invite. The header is not consulted: HS256 is the only algorithm.
// In place of "identity" a token may name the person in the clear, as "sub".
// People paste whole links, so one that holds a token will do.
func Read(key, token string) (Invite, error) {
	if link, err := url.Parse(strings.TrimSpace(token)); err == nil && link.Query().Has(Parameter) {
		token = link.Query().Get(Parameter)
	}
	parts := strings.SplitN(strings.TrimSpace(token), ".", 4)
	if len(token) > maxTokenBytes || len(parts) != 3 {
		return Invite{}, errors.New("the invite is incomplete: copy the whole of it")
	}
	signature, err := encoding.DecodeString(parts[2])
	if err != nil || !hmac.Equal(signature, mac(key, parts[0]+"."+parts[1])) {
		return Invite{}, errors.New("the invite is incomplete, or was not signed by this site")
	}
	var claims struct {
		Invite
		Subject string `json:"sub"`
	}
	text, err := encoding.DecodeString(parts[1])
	if err = cmp.Or(err, json.Unmarshal(text, &claims)); err != nil {
		return Invite{}, fmt.Errorf("the invite's claims cannot be read: %w", err)
	}
	invite := claims.Invite
	invite.Kind = cmp.Or(invite.Kind, ID)
	if invite.Kind != Document && invite.Kind != Email && invite.Kind != ID {
		return Invite{}, errors.New("the invite's identity_kind must be document, email or id")
	}
	if invite.Identity == "" {
		if invite.Identity, err = Identify(key, invite.Kind, claims.Subject); err != nil {
			return Invite{}, fmt.Errorf("the invite's sub names nobody: %w", err)
		}
	}
	if err := CheckIdentity(invite.Identity); err != nil {
		return Invite{}, err
	}
	if invite.Sale == "" {
		return Invite{}, errors.New("the invite names no sale")
	}
	return invite, nil
}

var saleID = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,39}$`)

// CheckSale reports whether id can name a sale.
func CheckSale(id string) error {
	if !saleID.MatchString(id) {
		return errors.New("a sale's id is 1 to 40 lower-case letters, digits and hyphens, such as members-presale")
	}
	return nil
}
