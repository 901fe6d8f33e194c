package desk

import (
	"strings"

	"github.com/stanchion/stanchion/internal/invite"
)

// Invitee names the holder of an invite, in exactly one way.
type Invitee struct {
	Invite   string `json:"invite"` // The token, or a link that holds it.
	Identity string `json:"identity"`
	Document string `json:"document"`
	Email    string `json:"email"`
	ID       string `json:"id"`
}

// Void refuses a person in one sale, ends their place and session there, and returns their keyed hash.
func (d *Desk) Void(sale string, who Invitee) (string, error) {
	stored, err := d.findSale(sale)
	if err != nil {
		return "", err
	}
	if !stored.NeedsIdentity {
		return "", invalid("sale", "takes no invites")
	}
	ways := map[string]string{"invite": who.Invite, "identity": who.Identity, invite.Document: who.Document, invite.Email: who.Email, invite.ID: who.ID}
	var given []string
	for way, value := range ways {
		if value != "" {
			given = append(given, way)
		}
	}
	if len(given) != 1 {
		return "", invalid("invite", "or else one of identity, document, email and id must be given")
	}
	identity, err := d.identify(given[0], strings.TrimSpace(ways[given[0]]))
	if err != nil {
		return "", invalid(given[0], "is not valid: "+err.Error())
	}
	return identity, d.room.Void(sale, identity)
}

func (d *Desk) identify(way, value string) (string, error) {
	switch way {
	case "identity":
		return value, invite.CheckIdentity(value)
	case "invite":
		read, err := invite.Read(d.config.InviteKey, value)
		return read.Identity, err
	}
	return invite.Identify(d.config.InviteKey, way, value)
}
