package edge

import (
	"cmp"
	"time"

	"github.com/valyala/fasthttp"

	adapter "github.com/stanchion/stanchion/booking-adapter"
	"github.com/stanchion/stanchion/gateway/internal/admit"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/gateway/internal/rooms"
)

// serveSite answers a request that is meant for the origin.
func (e *Edge) serveSite(r *request) {
	switch d := admit.Decide(&r.Request); d.Verdict {
	case admit.Pass:
		e.forward(r, &d)
	case admit.Preflight:
		preflight(r, d.Room)
	case admit.Wait, admit.Refuse:
		turnAway(r, &d)
	}
}

// serveAuth answers forward-auth. The request that the proxy describes is judged, and 200 lets it through.
func serveAuth(r *request) {
	via := admit.ForwardAuth
	step, _ := r.Query("step")
	if step == "check" {
		via = admit.AuthCheck
	}
	if !r.BecomeDescribed(via) {
		badAuth.send(r)
		return
	}
	switch d := admit.Decide(&r.Request); {
	case d.Verdict == admit.Preflight: // A proxy takes any 2xx for consent, so the site answers it.
	case d.Verdict == admit.Pass:
		allow(r, &d, step)
	case via == admit.AuthCheck: // nginx turns any refusal but 401 and 403 into 500.
		r.ctx.SetStatusCode(fasthttp.StatusUnauthorized)
	default:
		turnAway(r, &d)
	}
	noStore(r)
}

func allow(r *request, d *admit.Decision, step string) {
	if d.State == room.Admitted && !d.HoldsToken {
		grant(r, &d.Visitor)
	}
	if step == "page" {
		redirect(r, fasthttp.StatusTemporaryRedirect, r.Base()+string(r.Target))
	} else if d.State == room.Admitted {
		r.ctx.Response.Header.Set(adapter.PassHeader, d.Room.Sessions.Pass(d.Session))
	}
}

var siteRefusals = map[admit.Why]refusal{
	admit.UnknownHost: unknownHost, admit.TwoRooms: twoRooms, admit.NoOrigin: noOrigin, admit.BypassBusy: bypassBusy,
}

func turnAway(r *request, d *admit.Decision) {
	if d.Room != nil {
		share(r, d.Room)
	}
	switch d.Why {
	case admit.HasPlace, admit.NoPlace:
		showLine(r, &d.Visitor, d.Err, string(r.Target), true)
		tooManyRequests(r)
	case admit.LateForm:
		showLateForm(r, d.Room)
		tooManyRequests(r)
	case admit.NoSession:
		sendWaitingRoom(r, d.Room, d.Reason)
	case admit.Failed:
		fail(r, d.Err)
	default:
		siteRefusals[d.Why].send(r)
	}
}

func (e *Edge) forward(r *request, d *admit.Decision) {
	in, visit := d.Room, adapter.Visit{TrustedPeer: r.Trusted}
	hasOwnSession := d.State == room.Admitted && !d.Session.Shared
	if d.State == room.Admitted {
		visit.Pass = in.Sessions.Pass(d.Session)
	}
	// A WebSocket or an event stream stays open for as long as its session lives.
	if id := d.Session.ID; hasOwnSession {
		visit.Alive = func(used bool) bool {
			latest := cmp.Or(e.Rooms.Current().ByName[in.Name()], in) // The room may have gone and come back.
			_, why := latest.Sessions.Find(id, used)
			return why == ""
		}
	}
	if d.Counted {
		visit.Done = func() { in.Bypassed.Add(-1) }
	}
	outcome := in.Forwarder.Forward(r.ctx, visit)
	if outcome.Latency > 0 {
		in.Origin.Observe(outcome.Latency, outcome.Failed)
	}
	if outcome.Err != nil {
		share(r, in)
		noteFailure(in, outcome)
	}
	switch {
	case !hasOwnSession:
	case outcome.Finish:
		err := in.Sessions.End("backend", d.Session.ID, state.ReasonFinished)
		if state.Ignore(err, state.ErrNotFound) != nil {
			in.Log.Warn("cannot finish a session, which will idle out", "error", err)
		}
	case !d.HoldsToken:
		grant(r, &d.Visitor)
		keepPrivate(&r.ctx.Response.Header)
		if r.FromPartner(in) {
			r.ctx.Response.Header.Add(fasthttp.HeaderAccessControlExposeHeaders, sessionHeader)
		}
	}
}

// noteFailure logs at most once a second, because a dead origin fails every request.
func noteFailure(in *rooms.Room, outcome adapter.Outcome) {
	if now := time.Now().Unix(); outcome.Failed && in.WarnedAt.Swap(now) != now {
		in.Log.Warn("the origin did not answer", "error", outcome.Err)
	}
}
