package state

import (
	"maps"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/session"
)

func init() {
	register(120, &LinkAdded{})
	register(121, &LinkRevoked{})
	register(122, &LinkBound{})
}

// StaffLink opens sessions in any mode, which hold no window.
type StaffLink struct {
	ID         uuid.UUID `json:"id"`
	Label      string    `json:"label"`
	ExpiresAt  time.Time `json:"expires_at"`
	LandsOn    string    `json:"lands_on,omitempty"`
	OneBrowser bool      `json:"one_browser,omitempty"`
	Browser    string    `json:"browser,omitempty"` // The hash of the one browser's name, once it has come.
}

// LinkAdded stores a staff link, and forgets those that have expired.
type LinkAdded struct{ StaffLink }

func (r *LinkAdded) apply(s *Room) Result {
	maps.DeleteFunc(s.StaffLinks, func(_ uuid.UUID, link StaffLink) bool { return link.ExpiresAt.UnixMilli() <= s.Now })
	s.StaffLinks[r.ID], s.Changed = r.StaffLink, true
	return Result{}
}

// LinkBound gives a link to a browser, unless another has it.
type LinkBound struct {
	ID      uuid.UUID `json:"id"`
	Browser string    `json:"browser"`
}

func (r *LinkBound) apply(s *Room) Result {
	link, has := s.StaffLinks[r.ID]
	if !has || link.Browser != "" && link.Browser != r.Browser {
		return Result{Err: ErrConflict}
	}
	link.Browser = r.Browser
	s.StaffLinks[r.ID], s.Changed = link, true
	return Result{}
}

// LinkRevoked removes a staff link, and ends its sessions.
type LinkRevoked struct {
	ID uuid.UUID `json:"id"`
}

func (r *LinkRevoked) apply(s *Room) Result {
	if _, has := s.StaffLinks[r.ID]; !has {
		return Result{Err: ErrNotFound}
	}
	delete(s.StaffLinks, r.ID)
	s.Changed = true
	id := r.ID.String()
	s.endEach(ReasonEnded, func(live *session.Session) bool { return live.Staff == id })
	return Result{}
}
