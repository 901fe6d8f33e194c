package desk

import (
	"encoding/base64"
	"errors"
	"net/http"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/internal/invite"
	"github.com/stanchion/stanchion/internal/problem"
)

var refusalCodes = []string{"invite_required", "bad_invite", "invite_void", "invite_used", "work_required"}

// Credentials checks what the sale in progress asks of someone who joins, and returns it for Room.Join.
// What the sale does not ask for is ignored. Its errors are problems, or room.ErrUnavailable.
func (d *Desk) Credentials(token, proof string) (who room.Joiner, err error) {
	v := d.current()
	if next := v.notices.Sale; token != "" && v.sale == nil && next != nil && !d.room.Now().Before(next.EntriesOpenAt) {
		// Entries have opened, but this gateway has yet to apply that. The join would find out, and lack its invite.
		if err := d.room.Sync(); err != nil {
			return who, err
		}
		v = d.current()
	}
	if v.sale == nil || v.bypass {
		return who, nil
	}
	if v.sale.InviteOnly {
		if who, err = d.readInvite(token, v.sale.ID); err != nil {
			return room.Joiner{}, err
		}
	}
	if v.sale.WorkBits > 0 {
		key, expires, ok := v.challenges.Check(proof, d.room.Now())
		if !ok {
			return room.Joiner{}, d.Refusal(room.ErrNeedKey)
		}
		who.Key, who.KeyExpires = base64.RawURLEncoding.EncodeToString(key[:]), expires
	}
	return who, nil
}

func (d *Desk) readInvite(token, sale string) (room.Joiner, error) {
	if token == "" {
		return room.Joiner{}, d.Refusal(room.ErrNeedIdentity)
	}
	read, err := invite.Read(d.config.InviteKey, token)
	switch {
	case err != nil:
		return room.Joiner{}, d.refuse("bad_invite", "Refused: "+err.Error()+".")
	case read.Sale != sale:
		return room.Joiner{}, d.refuse("bad_invite", "This invite is for another sale.")
	case read.Expired(d.room.Now()):
		return room.Joiner{}, d.refuse("bad_invite", "This invite has expired.")
	}
	return room.Joiner{Identity: read.Identity, IdentityKind: read.Kind}, nil
}

// Refusal turns an error of Room.Join that comes from a sale's rules into a problem, and returns any other as it is.
func (d *Desk) Refusal(err error) error {
	switch {
	case errors.Is(err, room.ErrNeedIdentity):
		return d.refuse("invite_required", "This sale is by invitation. Open the link in your invite.")
	case errors.Is(err, room.ErrVoided):
		return d.refuse("invite_void", "This invite has been withdrawn.")
	case errors.Is(err, room.ErrFinished):
		return d.refuse("invite_used", "This invite has had its turn in the sale.")
	case errors.Is(err, room.ErrNeedKey), errors.Is(err, room.ErrKeySpent):
		v := d.current()
		if v.sale == nil { // It has just ended, so the next try will do.
			return room.ErrUnavailable
		}
		return d.refuse("work_required", "Solve this challenge, and join again with the proof in Stanchion-Work.").
			With("challenge", v.challenges.Issue(d.room.Now())).With("bits", v.sale.WorkBits)
	}
	return err
}

func (d *Desk) refuse(code, detail string) *problem.Problem {
	d.refusals[code].Add(1)
	return problem.New(http.StatusForbidden, code, detail)
}

// Refusals yields how many joins this gateway has refused with each code.
func (d *Desk) Refusals(yield func(code string, count uint64) bool) {
	for code, count := range d.refusals {
		if !yield(code, count.Load()) {
			return
		}
	}
}
