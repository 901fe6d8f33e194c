// Package staff makes and honours a room's staff links, which open sessions in any mode that hold no window.
//
// The room stores a link without its token, which only the gateways' secret can make.
package staff

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/seal"
	"github.com/stanchion/stanchion/internal/setting"
)

const (
	defaultLife, maxLife = 8 * time.Hour, 30 * 24 * time.Hour
	maxLandingBytes      = 1000
)

// ErrNoBrowser means that a link for one browser was opened without the browser's name.
var ErrNoBrowser = problem.New(http.StatusForbidden, "bad_staff_link",
	"This staff link is for one browser, which must keep cookies.")

var (
	errNoLink  = problem.New(http.StatusNotFound, "no_link", "The room has no such staff link.")
	errBadLink = problem.New(http.StatusForbidden, "bad_staff_link",
		"This staff link is incomplete, expired or revoked.")
	errOtherBrowser = problem.New(http.StatusForbidden, "bad_staff_link",
		"This staff link is for one browser, and another has opened it.")
)

// Plan is an operator's request for a link.
type Plan struct {
	Label      string    `json:"label"`
	ExpiresAt  time.Time `json:"expires_at"` // Zero is the default.
	LandsOn    string    `json:"lands_on"`
	OneBrowser bool      `json:"one_browser"`
}

// Link is a staff link with the path that holds its token.
type Link struct {
	ID uuid.UUID `json:"id"`
	Plan
	Used bool   `json:"used"` // Its one browser has opened it.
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

// Add makes a link.
func (l *Links) Add(by string, p Plan) (Link, error) {
	now := l.room.Now()
	link := state.StaffLink{
		ID: uuid.New(), Label: p.Label, LandsOn: strings.TrimSpace(p.LandsOn), OneBrowser: p.OneBrowser,
		ExpiresAt: cmp.Or(p.ExpiresAt, now.Add(defaultLife)).UTC().Truncate(time.Second),
	}
	if err := setting.CheckLabel("label", link.Label); err != nil {
		return Link{}, err
	}
	if !link.ExpiresAt.After(now) || link.ExpiresAt.Sub(now) > maxLife {
		return Link{}, setting.Errorf("expires_at", "must be in the next 30 days")
	}
	if link.LandsOn != "" && !isPath(link.LandsOn) {
		const rule = "must be a path on the site of up to %d bytes, such as /box-office"
		return Link{}, setting.Errorf("lands_on", rule, maxLandingBytes)
	}
	return l.withPath(link), l.room.Propose(by, &state.LinkAdded{StaffLink: link})
}

// isPath refuses what a browser could read as another site.
func isPath(text string) bool {
	return strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//") && len(text) <= maxLandingBytes &&
		!strings.Contains(text, `\`) && !strings.ContainsFunc(text, unicode.IsControl)
}

func (l *Links) withPath(link state.StaffLink) Link {
	var payload seal.Payload
	copy(payload[:], link.ID[:])
	path := string(l.keys.Append([]byte("/_stanchion/rooms/"+l.room.Name()+"/staff?token="), payload))
	if link.LandsOn != "" {
		path += "&return=" + url.QueryEscape(link.LandsOn)
	}
	plan := Plan{link.Label, link.ExpiresAt, cmp.Or(link.LandsOn, "/"), link.OneBrowser}
	return Link{ID: link.ID, Plan: plan, Used: link.Browser != "", Path: path}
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

// Open opens a session for the token of a link. browser is a name that only the visitor's browser knows, or empty.
// Its errors are a problem, or those of Sessions.OpenStaff.
func (l *Links) Open(token, browser string) (room.Session, error) {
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
	if err := l.bind(id, browser); err != nil {
		return room.Session{}, err
	}
	session, err := l.room.Sessions.OpenStaff(id)
	if err == nil {
		l.log.Info("a staff link was used", "link", id, "session", session.ID)
	}
	return session, err
}

// bind gives a link for one browser to the first that comes, and refuses every other.
func (l *Links) bind(id uuid.UUID, browser string) error {
	link := room.Read(l.room, func(s *state.Room) state.StaffLink { return s.StaffLinks[id] })
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(browser)))
	switch {
	case !link.OneBrowser || link.Browser == hash:
		return nil
	case link.Browser != "":
		return errOtherBrowser
	case browser == "":
		return ErrNoBrowser
	}
	if err := l.room.Propose("", &state.LinkBound{ID: id, Browser: hash}); !errors.Is(err, state.ErrConflict) {
		return err
	}
	return errOtherBrowser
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
