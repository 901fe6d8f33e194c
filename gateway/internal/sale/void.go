package sale

import (
	"maps"
	"strings"

	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/internal/invite"
	"github.com/stanchion/stanchion/internal/setting"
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
func (ss *Sales) Void(by, id string, who Invitee) (identity string, err error) {
	sale, err := ss.Get(id)
	if err != nil {
		return "", err
	}
	if !sale.InviteOnly {
		return "", setting.Errorf("sale", "takes no invites")
	}
	ways := map[string]string{
		"invite": who.Invite, "identity": who.Identity,
		invite.Document: who.Document, invite.Email: who.Email, invite.ID: who.ID,
	}
	maps.DeleteFunc(ways, func(_, value string) bool { return value == "" })
	if len(ways) != 1 {
		return "", setting.Errorf("invite", "or else one of identity, document, email and id must be given")
	}
	for way, value := range ways {
		if identity, err = ss.Entry.identify(way, strings.TrimSpace(value)); err != nil {
			return "", setting.Errorf(way, "is not valid: %w", err)
		}
	}
	return identity, ss.room.Propose(by, &state.Voided{Sale: id, Identity: identity})
}

func (e *Entry) identify(way, value string) (string, error) {
	switch way {
	case "identity":
		return value, invite.CheckIdentity(value)
	case "invite":
		read, err := invite.Read(e.inviteKey, value)
		return read.Identity, err
	}
	return invite.Identify(e.inviteKey, way, value)
}
