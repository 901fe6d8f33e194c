package sale

import (
	"fmt"
	"maps"
	"strings"

	"github.com/stanchion/stanchion/gateway/internal/room"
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
// The person need not have entered yet.
func (ss *Sales) Void(by, id string, who Invitee) (identity string, err error) {
	if identity, err = ss.identify(id, who); err != nil {
		return "", err
	}
	return identity, ss.room.Propose(by, &state.Voided{Sale: id, Identity: identity})
}

// PreviewVoid checks a void, and says whom it would find. A gateway has no list of those who were invited,
// so it cannot tell a mistyped person from one who has yet to enter.
func (ss *Sales) PreviewVoid(id string, who Invitee) (Preview, error) {
	identity, err := ss.identify(id, who)
	if err != nil {
		return Preview{}, err
	}
	switch found := findEntrant(ss.room, identity); {
	case found.sale == "" && who.Invite != "":
		return Preview{Warning: "This invite is not in use, so no place or session would end."}, nil
	case found.sale == "":
		return Preview{Warning: "Nobody in this sale matches, so no place or session would end. " +
			"Check the spelling, and that the invites were made from this kind of value."}, nil
	case found.sale != id:
		const warning = "They have entered the sale %q, not this one, and would keep what they have there."
		return Preview{Warning: fmt.Sprintf(warning, found.sale)}, nil
	case found.inside:
		return Preview{Warning: "They are on the site now, and their session would end.", Sessions: 1}, nil
	case found.waiting:
		return Preview{Warning: "They are in line now, and their place would end.", Places: 1}, nil
	}
	return Preview{Warning: "They have entered this sale, but no longer have a place or a session."}, nil
}

// entrant is what the sale in progress knows of a person. If it knows nothing, sale is empty.
type entrant struct {
	sale            string
	waiting, inside bool
}

func findEntrant(r *room.Room, identity string) entrant {
	return room.Read(r, func(s *state.Room) (found entrant) {
		for live := range s.Sessions.All() {
			found.inside = found.inside || live.Identity == identity
		}
		_, found.waiting = s.HeldBy(identity)
		if s.Sale != nil && (found.inside || s.Holders[identity] != nil || s.Served[identity]) {
			found.sale = s.Sale.ID
		}
		return found
	})
}

// identify returns the keyed hash of a person who could be voided in a sale.
func (ss *Sales) identify(id string, who Invitee) (identity string, err error) {
	sale, err := ss.findUnfinished(id)
	if err != nil {
		return "", err
	}
	if !sale.NeedsIdentity {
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
		if identity, err = ss.Entry.identify(id, way, strings.TrimSpace(value)); err != nil {
			return "", setting.Errorf(way, "is not valid: %w", err)
		}
	}
	return identity, nil
}

func (e *Entry) identify(sale, way, value string) (string, error) {
	switch way {
	case "identity":
		return value, invite.CheckIdentity(value)
	case "invite":
		read, err := invite.Read(e.inviteKey, value)
		if err == nil && read.Sale != sale {
			err = fmt.Errorf("it is for the sale %q, not %q", read.Sale, sale)
		}
		return read.Identity, err
	}
	return invite.Identify(e.inviteKey, way, value)
}
