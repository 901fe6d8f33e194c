package edge

import (
	"github.com/valyala/fasthttp"

	adapter "github.com/stanchion/stanchion/booking-adapter"
	"github.com/stanchion/stanchion/gateway/internal/room"
)

// auth answers forward-auth. The request that the proxy describes is judged as if it had come here, and 200 lets it through.
//
// The description is believed from any peer, because it is only a question: whoever lies gets an answer about another URL.
// The visitor's address and scheme still count only from a trusted proxy.
func (e *Edge) auth(r *request) {
	step, _ := r.query("step")
	if len(r.forwardedURI) == 0 {
		badAuth.send(r)
		return
	}
	r.becomeOriginal()
	if !e.judge(r, step) && step == "check" { // nginx turns any refusal but 401 and 403 into 500.
		r.ctx.Response.Reset()
		r.ctx.SetStatusCode(fasthttp.StatusUnauthorized)
	}
	noStore(r)
}

func (e *Edge) judge(r *request, step string) (allowed bool) {
	d, exempt := e.doorFor(r)
	if d == nil {
		if r.ctx.Response.StatusCode() == fasthttp.StatusNoContent { // A preflight: a proxy would take our answer for consent.
			r.ctx.Response.Reset()
			return true
		}
		return false
	}
	var s standing
	t := d.cookies.read(r)
	err := d.recognise(r, &s, &t, exempt)
	if !exempt && err == nil {
		d.admitNewcomer(r, &s, &t)
	}
	if s.State != room.Admitted && !exempt {
		if step != "check" {
			d.turnAway(r, &s, &t, err)
		}
		return false
	}
	if s.State == room.Admitted && !s.hasToken {
		d.grant(r, &s.Session)
	}
	if step == "page" {
		redirect(r, fasthttp.StatusTemporaryRedirect, r.base()+string(r.target))
	} else if s.State == room.Admitted {
		r.ctx.Response.Header.Set(adapter.PassHeader, d.Room.Pass(s.Session))
	}
	return true
}

func (r *request) becomeOriginal() {
	r.setTarget(r.forwardedURI)
	if len(r.forwardedHost) > 0 {
		r.Host = firstItem(r.forwardedHost)
	}
	if len(r.forwardedMethod) > 0 {
		r.Method = r.forwardedMethod
	}
}
