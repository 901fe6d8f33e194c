package operator

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/internal/problem"
)

const defaultPage, maxPage = 100, 10_000

var errNoSession = problem.New(http.StatusNotFound, "no_session", "No live session has this id.")

type sessionAnswer struct {
	ID            uuid.UUID `json:"session_id"`
	Room          string    `json:"room"`
	StartedAt     time.Time `json:"started_at"`
	ExpiresAt     time.Time `json:"expires_at"`
	IdleExpiresAt time.Time `json:"idle_expires_at"`
	Staff         bool      `json:"staff"`
	Identity      string    `json:"identity,omitempty"`
	IdentityKind  string    `json:"identity_kind,omitempty"`
}

func (c *call) describeSession(s room.Session) sessionAnswer {
	return sessionAnswer{s.ID, c.desk.Room().Name(), s.Opened, s.Expires, s.IdleExpires, s.Staff != "", s.Identity, s.IdentityKind}
}

// findSession also sets the call's desk. Before it gives up it catches up, since another gateway may just have opened the session.
func (o *Operator) findSession(c *call) (room.Session, error) {
	id, err := uuid.Parse(c.PathValue("id"))
	if err != nil {
		return room.Session{}, errNoSession
	}
	for _, catchUp := range []bool{false, true} {
		for _, d := range o.config.Desks {
			if catchUp {
				err = cmp.Or(err, d.Room().Sync())
			}
			if session, why := d.Room().Session(id); why == "" {
				c.desk = d
				return session, nil
			} else if why != room.ReasonLost {
				return room.Session{}, errNoSession.With("reason", why)
			}
		}
	}
	return room.Session{}, cmp.Or[error](err, errNoSession)
}

// sessionError is for a session that ended between being found and being changed.
func sessionError(err error) error {
	if errors.Is(err, room.ErrNotFound) {
		return errNoSession
	}
	return err
}

func (o *Operator) getSession(c *call) (any, error) {
	session, err := o.findSession(c)
	if err != nil {
		return nil, err
	}
	return c.describeSession(session), nil
}

func (o *Operator) finishSession(c *call) (any, error) {
	session, err := o.findSession(c)
	if err != nil {
		return nil, err
	}
	if err := c.desk.Room().End(session.ID, room.ReasonFinished); err != nil {
		return nil, sessionError(err)
	}
	c.record("end_session", session.ID.String())
	return nil, nil
}

func (o *Operator) extendSession(c *call) (any, error) {
	var body struct {
		Until time.Time `json:"until"`
	}
	if err := c.read(&body); err != nil {
		return nil, err
	}
	if body.Until.IsZero() {
		return nil, invalid("until", timeRule)
	}
	session, err := o.findSession(c)
	if err != nil {
		return nil, err
	}
	if session, err = c.desk.Room().Extend(session.ID, body.Until); err != nil {
		return nil, sessionError(err)
	}
	c.record("extend_session", session.ID.String())
	return c.describeSession(session), nil
}

func listSessions(c *call) (any, error) {
	limit, limitErr := c.number("limit", defaultPage, 1, maxPage)
	offset, offsetErr := c.number("offset", 0, 0, math.MaxInt32)
	if err := cmp.Or(limitErr, offsetErr); err != nil {
		return nil, err
	}
	all, page := c.desk.Room().Sessions(), []sessionAnswer{}
	for _, session := range all[min(offset, len(all)):min(offset+limit, len(all))] {
		page = append(page, c.describeSession(session))
	}
	return map[string]any{"sessions": page, "total": len(all)}, nil
}

func endSessions(c *call) (any, error) {
	counts := c.desk.Room().Counts()
	if err := c.desk.Room().EndAll(); err != nil {
		return nil, err
	}
	c.record("end_all_sessions", fmt.Sprintf("%d ended", counts.Active+counts.Staff))
	return nil, nil
}

func listStaffLinks(c *call) (any, error) { return map[string]any{"links": c.desk.StaffLinks()}, nil }

func addStaffLink(c *call) (any, error) {
	var body struct {
		Label     string    `json:"label"`
		ExpiresAt time.Time `json:"expires_at"`
	}
	if err := c.read(&body); err != nil {
		return nil, err
	}
	link, err := c.desk.AddStaffLink(body.Label, body.ExpiresAt)
	if err != nil {
		return nil, err
	}
	c.record("add_staff_link", fmt.Sprintf("%s for %s, until %s", link.ID, link.Label, link.ExpiresAt.Format(time.RFC3339)))
	return created{link}, nil
}

func revokeStaffLink(c *call) (any, error) {
	if err := c.desk.RevokeStaffLink(c.PathValue("link")); err != nil {
		return nil, err
	}
	c.record("revoke_staff_link", c.PathValue("link"))
	return nil, nil
}
