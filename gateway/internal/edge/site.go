package edge

import (
	"bytes"
	"errors"
	"time"

	"github.com/valyala/fasthttp"

	adapter "github.com/stanchion/stanchion/booking-adapter"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/route"
)

// serveSite answers a request that is meant for the origin.
func (e *Edge) serveSite(r *request) {
	d, exempt := e.doorFor(r)
	if d == nil {
		return
	} else if d.Forwarder == nil {
		noOrigin.send(r)
		return
	}
	var s standing
	t := d.cookies.read(r)
	err := d.recognise(r, &s, &t, exempt)
	if !exempt && err == nil {
		d.admitNewcomer(r, &s, &t)
	}
	if s.State == room.Admitted || exempt {
		d.forward(r, &s)
	} else {
		d.turnAway(r, &s, &t, err)
	}
}

// doorFor finds the request's room. Without one, it has answered.
func (e *Edge) doorFor(r *request) (d *door, exempt bool) {
	// The origin is told both hosts. A trusted proxy may pass on an X-Forwarded-Host that the visitor wrote,
	// so that one decides only where Host names no room.
	index, verdict := e.table.Match(&r.Request)
	if verdict == route.UnknownHost {
		r.Host = r.publicHost()
		index, verdict = e.table.Match(&r.Request)
	}
	switch verdict {
	case route.UnknownHost:
		unknownHost.send(r)
		return nil, false
	case route.TwoRooms:
		twoRooms.send(r)
		return nil, false
	case route.Exempt, route.Guarded:
	}
	d = e.doors[index]
	if r.isPreflight() && verdict == route.Guarded && d.allowsOrigin(r.origin) {
		d.preflight(r)
		return nil, false
	}
	// Any other preflight is the origin's to answer. Many origins run a page whatever the method, so it must be a real one.
	return d, verdict == route.Exempt || r.isPreflight() && r.isBare()
}

// recognise looks for the visitor's session. Only a navigation to a guarded page also looks at their place.
func (d *door) recognise(r *request, s *standing, t *tokens, exempt bool) error {
	if !exempt && r.navigates() {
		return d.locate(s, t, visiting)
	}
	s.State = room.Gone
	if len(t.session) == 0 {
		return nil
	}
	return d.locateSession(s, t.session, visiting)
}

// admitNewcomer admits a visitor with no live session or place, if the room is quiet or their form is only just late.
func (d *door) admitNewcomer(r *request, s *standing, t *tokens) {
	if s.State != room.Gone || d.passThrough(r, s) || !r.sendsForm() {
		return
	}
	if s.Session, s.hasToken = d.Room.Grace(t.session); s.hasToken {
		s.State = room.Admitted
	}
}

// turnAway answers 429. A navigation joins the line.
func (d *door) turnAway(r *request, s *standing, t *tokens, err error) {
	d.share(r)
	switch {
	case err == nil && s.forged(t):
		d.waitingFor[s.Reason].send(r)
		return
	case r.navigates():
		d.showLine(r, s, t, err, string(r.target), true)
	case err != nil:
		d.fail(r, err)
		return
	case r.wantsPage() && !r.is(fasthttp.MethodHead):
		d.showLateForm(r)
	default:
		d.waitingFor[s.Reason].send(r)
		return
	}
	r.ctx.SetStatusCode(fasthttp.StatusTooManyRequests)
	r.ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, retrySeconds)
}

func (d *door) forward(r *request, s *standing) {
	visit := adapter.Visit{TrustedPeer: r.trusted}
	admitted := s.State == room.Admitted
	if admitted {
		visit.Pass, visit.Alive = d.Room.Pass(s.Session), d.watch(&s.Session)
	} else if d.Room.Settings().Mode != room.ModeBypass {
		if d.bypassed.Add(1) > int64(d.MaxBypassed) {
			d.bypassed.Add(-1)
			d.share(r)
			bypassBusy.send(r)
			return
		}
		visit.Done = func() { d.bypassed.Add(-1) }
	}
	outcome := d.Forwarder.Forward(r.ctx, visit)
	if outcome.Latency > 0 {
		d.Desk.ObserveOrigin(outcome.Latency, outcome.Failed)
	}
	if outcome.Err != nil {
		d.share(r)
		d.noteFailure(outcome)
	}
	switch {
	case !admitted || s.Session.Shared:
	case outcome.Finish:
		if err := d.end(&s.Session, room.ReasonFinished); err != nil {
			d.log.Warn("cannot finish a session, which will idle out", "error", err)
		}
	case !s.hasToken:
		d.grant(r, &s.Session)
		keepPrivate(&r.ctx.Response.Header)
		if d.allowsOrigin(r.origin) {
			r.ctx.Response.Header.Add(fasthttp.HeaderAccessControlExposeHeaders, sessionHeader)
		}
	}
}

// watch returns what keeps a WebSocket or an event stream open for as long as its session lives.
func (d *door) watch(s *room.Session) func(used bool) bool {
	if s.Shared {
		return nil
	}
	id := s.ID
	return func(used bool) bool {
		live, why := d.Room.Session(id)
		if why == "" && used {
			_, why, _ = d.Room.Use(d.Room.AppendToken(nil, live))
		}
		return why == ""
	}
}

func (d *door) end(s *room.Session, why room.Reason) error {
	if err := d.Room.End(s.ID, why); !errors.Is(err, room.ErrNotFound) {
		return err
	}
	return nil
}

// noteFailure logs at most once a second, because a dead origin fails every request.
func (d *door) noteFailure(outcome adapter.Outcome) {
	if now := time.Now().Unix(); outcome.Failed && d.loggedAt.Swap(now) != now {
		d.log.Warn("the origin did not answer", "error", outcome.Err)
	}
}

func (r *request) navigates() bool { return r.is(fasthttp.MethodGet) && r.wantsPage() }

func (r *request) sendsForm() bool {
	kind := r.ctx.Request.Header.ContentType()
	return r.is(fasthttp.MethodPost) &&
		(r.wantsPage() || bytes.HasPrefix(kind, []byte("application/x-www-form-urlencoded")) || bytes.HasPrefix(kind, []byte("multipart/form-data")))
}
