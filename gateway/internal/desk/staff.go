package desk

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/seal"
)

const (
	staffPrefix      = "staff/"
	defaultStaffTime = 8 * time.Hour
	maxStaffTime     = 30 * 24 * time.Hour
)

var (
	errNoLink  = problem.New(http.StatusNotFound, "no_link", "The room has no such staff link.")
	errBadLink = problem.New(http.StatusForbidden, "bad_staff_link", "This staff link is incomplete, expired or revoked.")
)

// StaffLink opens sessions in any mode, which hold no window.
type StaffLink struct {
	ID        uuid.UUID `json:"id"`
	Label     string    `json:"label"`
	ExpiresAt time.Time `json:"expires_at"`
	Path      string    `json:"path,omitempty"` // It holds the token, so it is not stored.
}

// AddStaffLink makes a link. A zero time is the default. Links that have expired are forgotten.
func (d *Desk) AddStaffLink(label string, expires time.Time) (StaffLink, error) {
	now := d.room.Now()
	link := StaffLink{ID: uuid.New(), Label: label, ExpiresAt: cmp.Or(expires, now.Add(defaultStaffTime)).UTC().Truncate(time.Second)}
	if err := checkLabel("label", label); err != nil {
		return StaffLink{}, err
	}
	if !link.ExpiresAt.After(now) || link.ExpiresAt.Sub(now) > maxStaffTime {
		return StaffLink{}, invalid("expires_at", "must be in the next 30 days")
	}
	for _, stored := range d.room.Notes(staffPrefix) {
		if d.liveLink(strings.TrimPrefix(stored.Key, staffPrefix)) == nil {
			d.report(ignore(d.room.Delete(stored.Key), room.ErrNotFound))
		}
	}
	return d.withPath(link), d.room.Put(staffPrefix+link.ID.String(), encode(link))
}

func (d *Desk) withPath(link StaffLink) StaffLink {
	var payload seal.Payload
	copy(payload[:], link.ID[:])
	link.Path = string(d.staffKeys.Append([]byte("/_stanchion/rooms/"+d.room.Name()+"/staff?token="), payload))
	return link
}

func (d *Desk) liveLink(id string) *StaffLink {
	if link := note[StaffLink](d, staffPrefix+id); link != nil && link.ExpiresAt.After(d.room.Now()) {
		return link
	}
	return nil
}

// StaffLinks returns the links that work, the first to expire first.
func (d *Desk) StaffLinks() []StaffLink {
	links := []StaffLink{}
	for _, stored := range d.room.Notes(staffPrefix) {
		if link := d.liveLink(strings.TrimPrefix(stored.Key, staffPrefix)); link != nil {
			links = append(links, d.withPath(*link))
		}
	}
	slices.SortStableFunc(links, func(a, b StaffLink) int { return a.ExpiresAt.Compare(b.ExpiresAt) })
	return links
}

// RevokeStaffLink removes a link and ends its sessions.
func (d *Desk) RevokeStaffLink(id string) error {
	if err := d.room.Delete(staffPrefix + id); errors.Is(err, room.ErrNotFound) {
		return errNoLink
	} else if err != nil {
		return err
	}
	return d.endStaleStaff()
}

// Staff opens a session for the token of a staff link. Its errors are a problem, or those of Room.OpenStaff.
func (d *Desk) Staff(token string) (room.Session, error) {
	payload, ok := d.staffKeys.Open([]byte(token))
	id := uuid.UUID(payload[:len(uuid.Nil)]).String()
	if ok && d.liveLink(id) == nil { // Another gateway may just have made it.
		if err := d.room.Sync(); err != nil {
			return room.Session{}, err
		}
	}
	if !ok || d.liveLink(id) == nil {
		return room.Session{}, errBadLink
	}
	session, err := d.room.OpenStaff(id)
	if err == nil {
		d.log.Info("a staff link was used", "link", id, "session", session.ID)
	}
	return session, err
}

// endStaleStaff ends the sessions of links that no longer work.
func (d *Desk) endStaleStaff() (err error) {
	if d.room.Counts().Staff == 0 {
		return nil
	}
	for _, session := range d.room.Sessions() {
		if session.Staff != "" && d.liveLink(session.Staff) == nil {
			err = cmp.Or(err, ignore(d.room.End(session.ID, room.ReasonEnded), room.ErrNotFound))
		}
	}
	return err
}
