// Package staff makes and honours a room's staff links, which open sessions in any mode that hold no window.
//
// The room stores a link without its token, which only the gateways' secret can make.
package staff

import (
	"cmp"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/seal"
	"github.com/stanchion/stanchion/internal/setting"
)

const defaultLife, maxLife = 8 * time.Hour, 30 * 24 * time.Hour

var (
	errNoLink  = problem.New(http.StatusNotFound, "no_link", "The room has no such staff link.")
	errBadLink = problem.New(http.StatusForbidden, "bad_staff_link",
		"This staff link is incomplete, expired or revoked.")
)

// Link is a staff link with the path that holds its token.
type Link struct {
	state.StaffLink
	Path string `json:"path"`
}

// Links are those of one room.
type Links struct {
	room *room.Room
	keys seal.Keys
	log  *slog.Logger
}

// New signs with the first secret, and accepts all of them.
func New(r *room.Room, secrets []string, log *slog.Logger) *Links {
	return &Links{r, seal.New("staff link of room "+r.Name(), secrets), log}
}

// Add makes a link. A zero time is the default.
func (l *Links) Add(by, label string, expires time.Time) (Link, error) {
	now := l.room.Now()
	expires = cmp.Or(expires, now.Add(defaultLife)).UTC().Truncate(time.Second)
	if err := setting.CheckLabel("label", label); err != nil {
		return Link{}, err
	}
	if !expires.After(now) || expires.Sub(now) > maxLife {
		return Link{}, setting.Errorf("expires_at", "must be in the next 30 days")
	}
	link := state.StaffLink{ID: uuid.New(), Label: label, ExpiresAt: expires}
	return l.withPath(link), l.room.Propose(by, &state.LinkAdded{StaffLink: link})
}

func (l *Links) withPath(link state.StaffLink) Link {
	var payload seal.Payload
	copy(payload[:], link.ID[:])
	return Link{link, string(l.keys.Append([]byte("/_stanchion/rooms/"+l.room.Name()+"/staff?token="), payload))}
}

func (l *Links) works(id uuid.UUID) bool {
	now := l.room.Now()
	return room.Read(l.room, func(s *state.Room) bool { return s.StaffLinks[id].ExpiresAt.After(now) })
}

// List returns the links that work, the first to expire first.
func (l *Links) List() []Link {
	links := []Link{}
	for id, link := range room.Read(l.room, func(s *state.Room) map[uuid.UUID]state.StaffLink {
		return maps.Clone(s.StaffLinks)
	}) {
		if l.works(id) {
			links = append(links, l.withPath(link))
		}
	}
	slices.SortFunc(links, func(a, b Link) int {
		return cmp.Or(a.ExpiresAt.Compare(b.ExpiresAt), slices.Compare(a.ID[:], b.ID[:]))
	})
	return links
}

// Revoke removes a link and ends its sessions.
func (l *Links) Revoke(by, link string) error {
	id, _ := uuid.Parse(link) // No link has the id that a failure gives.
	if err := l.room.Propose(by, &state.LinkRevoked{ID: id}); !errors.Is(err, state.ErrNotFound) {
		return err
	}
	return errNoLink
}

// Open opens a session for the token of a link. Its errors are a problem, or those of Sessions.OpenStaff.
func (l *Links) Open(token string) (room.Session, error) {
	payload, ok := l.keys.Open([]byte(token))
	id := uuid.UUID(payload[:len(uuid.Nil)])
	if ok && !l.works(id) { // Another gateway may just have made it.
		if err := l.room.Sync(); err != nil {
			return room.Session{}, err
		}
	}
	if !ok || !l.works(id) {
		return room.Session{}, errBadLink
	}
	session, err := l.room.Sessions.OpenStaff(id)
	if err == nil {
		l.log.Info("a staff link was used", "link", id, "session", session.ID)
	}
	return session, err
}

// EndStale ends the sessions of links that no longer work.
func (l *Links) EndStale() (err error) {
	if l.room.Counts().Staff == 0 {
		return nil
	}
	for _, session := range l.room.Sessions.All() {
		if link, notStaff := uuid.Parse(session.Staff); notStaff == nil && !l.works(link) {
			err = cmp.Or(err, state.Ignore(l.room.Sessions.End("", session.ID, state.ReasonEnded), state.ErrNotFound))
		}
	}
	return err
}
