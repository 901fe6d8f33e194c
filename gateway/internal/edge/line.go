package edge

import (
	"time"

	"github.com/valyala/fasthttp"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/queue"
)

// touch is how a visitor gets in touch with their place.
type touch int

const (
	peeking touch = iota
	polling
	visiting
)

// standing is where a visitor stands, by their session if it is live and otherwise by their ticket.
type standing struct {
	room.Status
	hasToken bool // The visitor already holds the token of Status.Session.
}

// forged reports whether an app sent a token that is not this room's. A browser is forgiven one, since it cannot drop a bad cookie.
func (s *standing) forged(t *tokens) bool {
	return !t.fromCookies && s.State == room.Gone && s.Reason == room.ReasonInvalid
}

// locate gives Gone, as ReasonInvalid, for a visitor with no token of this room.
func (d *door) locate(s *standing, t *tokens, how touch) error {
	s.State, s.Reason = room.Gone, room.ReasonInvalid
	if len(t.session) > 0 {
		if err := d.locateSession(s, t.session, how); err != nil || s.hasToken {
			return err
		}
	}
	if ticket, ok := d.Room.ReadTicket(t.ticket); ok {
		contact := (*room.Room).Poll
		switch how {
		case peeking:
			contact = (*room.Room).Peek
		case visiting:
			contact = (*room.Room).Visit
		case polling:
		}
		s.Status = contact(d.Room, ticket)
	}
	return nil
}

func (d *door) locateSession(s *standing, token []byte, how touch) (err error) {
	if how == peeking {
		s.Session, s.Reason, err = d.Room.Inspect(token)
	} else {
		s.Session, s.Reason, err = d.Room.Use(token)
	}
	if err == nil && s.Reason == "" {
		s.State, s.Mode, s.hasToken = room.Admitted, d.Room.Settings().Mode, true
	}
	return err
}

// report answers a poll or a status call.
func (d *door) report(r *request, poll bool) {
	how := peeking
	if poll {
		how = polling
	}
	var s standing
	t := d.cookies.read(r)
	if err := d.locate(&s, &t, how); err != nil {
		d.fail(r, err)
	} else if s.State == room.Gone {
		ticketGone[s.Reason].send(r)
	} else {
		d.settle(r, &s, &t)
		d.sendStatus(r, &s.Status, nil)
	}
}

// settle brings a browser's cookies up to date with where it stands.
func (d *door) settle(r *request, s *standing, t *tokens) {
	if !t.fromCookies {
		return
	}
	if s.State == room.Admitted && !s.hasToken {
		d.grant(r, &s.Session)
	}
	if t.hasSpares || s.State == room.Admitted {
		d.releaseSpares(r, t.ticket, s.State == room.Admitted)
	}
}

// grant gives the visitor the token of a session.
func (d *door) grant(r *request, s *room.Session) {
	if s.Shared {
		return
	}
	token := d.Room.AppendToken(nil, *s)
	d.cookies.set(r, d.cookies.session, token, cookieSeconds)
	r.ctx.Response.Header.SetBytesV(sessionHeader, token)
}

// releaseSpares gives up the places that the visitor's other tabs took. See cookieNames.
func (d *door) releaseSpares(r *request, kept []byte, admitted bool) {
	for rest, seen := r.cookies, 0; len(rest) > 0 && seen < maxTabCookies; {
		var name, value []byte
		if name, value, rest = nextCookie(rest); !d.cookies.isTab(name) || !admitted && string(value) == string(kept) {
			continue
		}
		seen++
		ticket, ok := d.Room.ReadTicket(value)
		if ok && (d.Room.Peek(ticket).State == room.Admitted || d.Room.Leave(ticket) == nil) {
			d.cookies.set(r, d.cookies.tab(value), nil, 0)
		}
	}
}

func (d *door) join(r *request) {
	if d.isForeign(r) {
		foreignOrigin.send(r)
		return
	}
	var s standing
	t := d.cookies.read(r)
	_, signed := d.Room.ReadTicket(t.ticket)
	if !signed && len(r.ticket) > 0 { // A browser cannot drop a bad cookie, so it gets a new place instead.
		badTicket.send(r)
		return
	} else if !signed {
		t.ticket = nil
	}
	err := d.locate(&s, &t, visiting)
	if err == nil && s.State == room.Gone {
		err = d.takePlace(r, &s, &t, true)
	}
	if err != nil {
		d.fail(r, err)
		return
	}
	d.settle(r, &s, &t)
	d.sendStatus(r, &s.Status, t.ticket)
}

// takePlace joins the line, and updates s and t.
func (d *door) takePlace(r *request, s *standing, t *tokens, admit bool) error {
	invite := r.header("Stanchion-Invite")
	if invite == "" {
		invite, _ = r.query("stanchion_invite")
	}
	who, err := d.Desk.Credentials(invite, r.header("Stanchion-Work"))
	if err != nil {
		return err
	}
	client := r.Client()
	if !d.joins.take(client, time.Now()) {
		return errJoinLimit
	}
	var ticket queue.Ticket
	if ticket, s.Status, err = d.Room.Join(who, admit); err != nil {
		d.joins.refund(client)
		return err
	} else if s.State == room.Gone { // The invite's place, which has been given up or used.
		return errGone.With("reason", s.Reason)
	}
	t.ticket = d.Room.AppendTicket(nil, ticket)
	if t.fromCookies {
		d.cookies.set(r, d.cookies.ticket, t.ticket, cookieSeconds)
		if r.wantsPage() || len(r.fetchMode) > 0 {
			d.cookies.set(r, d.cookies.tab(t.ticket), t.ticket, tabCookieSeconds)
		}
	}
	return nil
}

// passThrough opens a session for a visitor who need not wait.
func (d *door) passThrough(r *request, s *standing) bool {
	if !d.Room.Quiet() {
		return false
	}
	client, limited := r.Client(), d.Room.Settings().Mode != room.ModeBypass
	if limited && !d.joins.take(client, time.Now()) {
		return false
	}
	var opened bool
	if s.Session, opened = d.Room.PassThrough(); opened {
		s.State = room.Admitted
	} else if limited {
		d.joins.refund(client)
	}
	return opened
}

func (d *door) leave(r *request) {
	if d.isForeign(r) {
		foreignOrigin.send(r)
		return
	}
	t := d.cookies.read(r)
	ticket, signed := d.Room.ReadTicket(t.ticket)
	session, why, err := d.Room.Inspect(t.session)
	if !signed && why == room.ReasonInvalid && !r.wantsPage() {
		badTicket.send(r)
		return
	}
	if err == nil && why == "" {
		err = d.end(&session, room.ReasonLeft)
	}
	if err == nil && signed {
		err = d.Room.Leave(ticket)
	}
	switch {
	case err != nil:
		d.fail(r, err)
	case r.wantsPage():
		d.showLeft(r)
	default:
		r.ctx.SetStatusCode(fasthttp.StatusNoContent)
		noStore(r)
	}
}
