// Package edge is the visitor API: it answers /_stanchion/ itself, and forwards any other request once its room admits it.
//
// A poll, and the refusal of a forged token, allocate nothing and do no I/O. No answer of ours may be stored by a cache,
// except the pages' files, and no redirect leaves a room's hosts.
package edge

import (
	"bytes"
	"log/slog"
	"sync/atomic"

	"github.com/valyala/fasthttp"

	adapter "github.com/stanchion/stanchion/booking-adapter"
	"github.com/stanchion/stanchion/gateway/internal/desk"
	"github.com/stanchion/stanchion/gateway/internal/front"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/route"
	"github.com/stanchion/stanchion/web"
)

const (
	ownPrefix   = "/_stanchion/"
	roomsPrefix = ownPrefix + "rooms/"
)

// Config needs at least one room.
type Config struct {
	Rooms          []RoomConfig
	TrustedProxies route.Ranges
	Keys           []byte // The JWKS.
	Log            *slog.Logger
}

// RoomConfig is a room with all that the edge needs to serve it.
type RoomConfig struct {
	Room         *room.Room
	Desk         *desk.Desk
	Route        route.Room
	Pages        *web.Pages
	Forwarder    *adapter.Forwarder // Nil if the room serves only forward-auth.
	CookieDomain string
	CORSOrigins  []string
	JoinLimit    int // New places a minute for each address. Zero is no limit.
	MaxBypassed  int // Requests without a session that may be at the origin at once.
}

// Edge answers visitors.
type Edge struct {
	doors    []*door
	table    route.Table
	proxies  route.Ranges
	keys     []byte
	draining atomic.Bool
}

// door is the way into one room.
type door struct {
	RoomConfig
	name       string
	log        *slog.Logger
	cookies    cookieNames
	joins      joinLimit
	waitingFor map[room.Reason]refusal // The problem waiting_room, by why the last session ended.
	bypassed   atomic.Int64
	loggedAt   atomic.Int64
}

// New returns the edge for config's rooms.
func New(config Config) *Edge {
	e := &Edge{proxies: config.TrustedProxies, keys: config.Keys}
	for _, each := range config.Rooms {
		name := each.Room.Name()
		e.table = append(e.table, each.Route)
		e.doors = append(e.doors, &door{
			RoomConfig: each, name: name, log: config.Log.With("room", name),
			cookies: newCookieNames(name, each.CookieDomain), joins: joinLimit{perMinute: each.JoinLimit}, waitingFor: waitingRoomRefusals(name),
		})
	}
	return e
}

// Drain turns readiness off. Requests are still answered.
func (e *Edge) Drain() { e.draining.Store(true) }

// Serve is a front.Handler.
func (e *Edge) Serve(ctx *fasthttp.RequestCtx, peer front.Peer) {
	var r request
	r.read(ctx, peer, e.proxies)
	if rest, ours := bytes.CutPrefix(r.Path, []byte(roomsPrefix)); ours {
		e.serveRoom(&r, rest)
	} else if bytes.HasPrefix(r.Path, []byte(ownPrefix)) {
		e.serveGateway(&r)
	} else {
		e.serveSite(&r)
	}
}

func (e *Edge) serveGateway(r *request) {
	name := r.Path[len(ownPrefix):]
	if string(name) == "auth" {
		e.auth(r)
		return
	}
	switch {
	case string(name) != "keys" && string(name) != "live" && string(name) != "ready":
		notFound.send(r)
	case !r.needs(fasthttp.MethodGet):
	case string(name) == "keys":
		sendJSON(r, e.keys)
	case string(name) == "ready" && !e.ready():
		notReady.send(r)
	default:
		sendJSON(r, []byte(`{"ok":true}`))
	}
}

// ready stays on while a journal is down, because polls and sessions go on.
func (e *Edge) ready() bool {
	ready := !e.draining.Load()
	for _, d := range e.doors {
		ready = ready && d.Room.Serving()
	}
	return ready
}

func (e *Edge) serveRoom(r *request, path []byte) {
	name, action, _ := bytes.Cut(path, []byte("/"))
	for _, d := range e.doors {
		if d.name == string(name) {
			d.serve(r, action)
			return
		}
	}
	noRoom.send(r)
}

func (d *door) serve(r *request, action []byte) {
	const get, post = fasthttp.MethodGet, fasthttp.MethodPost
	d.share(r)
	is := func(name string) bool { return string(action) == name }
	under := func(folder string) bool { return bytes.HasPrefix(action, []byte(folder)) }
	method := get
	if is("poll") || is("join") || is("leave") {
		method = post
	}
	switch {
	case r.isPreflight():
		d.preflight(r)
	case !r.needs(method):
	case is("poll"):
		d.report(r, true)
	case is("status"):
		d.report(r, false)
	case is("join"):
		d.join(r)
	case is("leave"):
		d.leave(r)
	case is("wait"):
		d.wait(r)
	case is("notice"):
		sendJSON(r, d.Desk.Notice())
	case is("receipt"):
		d.receipt(r)
	case is("staff"):
		d.staff(r)
	case under("draws/"):
		d.draw(r, string(action[len("draws/"):]))
	case under("assets/"):
		d.asset(r, string(action[len("assets/"):]))
	default:
		notFound.send(r)
	}
}

// needs answers 405 unless the request has the given method.
func (r *request) needs(method string) bool {
	if r.is(method) || method == fasthttp.MethodGet && r.is(fasthttp.MethodHead) {
		return true
	}
	wrongMethod.send(r)
	r.ctx.Response.Header.Set(fasthttp.HeaderAllow, method)
	return false
}
