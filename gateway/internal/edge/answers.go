package edge

import (
	"encoding/hex"
	"errors"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	sessionHeader = "Stanchion-Session"
	retrySeconds  = "5"
)

var (
	errFull        = problem.New(fasthttp.StatusServiceUnavailable, "queue_full", "The line is full. Try again later.")
	errClosed      = problem.New(fasthttp.StatusServiceUnavailable, "closed", "The line is closed.")
	errUnavailable = problem.New(fasthttp.StatusServiceUnavailable, "unavailable", "The waiting room cannot record anything just now. Places are kept: try again shortly.")
	errJoinLimit   = problem.New(fasthttp.StatusTooManyRequests, "join_limit", "Too many visitors have joined from your address. Try again in a minute.")
	errGone        = problem.New(fasthttp.StatusGone, "ticket_gone", "This ticket no longer holds a place. Join again.")

	badTicket     = refuse(fasthttp.StatusUnauthorized, "bad_ticket", "The request has no ticket of this room. Join first, and send the cookie or Stanchion-Ticket.")
	badReturn     = refuse(fasthttp.StatusBadRequest, "bad_return", "The return URL must be a path, or a URL on one of the room's hosts.")
	badAuth       = refuse(fasthttp.StatusBadRequest, "bad_request", "Forward-auth needs the visitor's path in X-Forwarded-Uri.")
	twoRooms      = refuse(fasthttp.StatusBadRequest, "ambiguous_path", "The path can be read as two different pages. Remove its dot segments.")
	foreignOrigin = refuse(fasthttp.StatusForbidden, "foreign_origin", "This page's origin is not among the room's cors_origins.")
	notFound      = refuse(fasthttp.StatusNotFound, "not_found", "The waiting room has no such route.")
	noRoom        = refuse(fasthttp.StatusNotFound, "no_room", "The gateway has no room of that name.")
	unknownHost   = refuse(fasthttp.StatusNotFound, "no_room", "This host is not among the hosts of any room.")
	noOrigin      = refuse(fasthttp.StatusNotFound, "no_origin", "The gateway was started without --origin, so it only answers forward-auth.")
	wrongMethod   = refuse(fasthttp.StatusMethodNotAllowed, "method_not_allowed", "This route takes another method: see Allow.")
	notReady      = refuse(fasthttp.StatusServiceUnavailable, "unavailable", "The gateway is draining, or has stopped following the line.")
	bypassBusy    = refuse(fasthttp.StatusServiceUnavailable, "busy", "Too many requests are bypassing the line. Try again shortly.")

	// ticketGone is by the room's reason. A session's reasons are folded into those of a place.
	ticketGone = map[room.Reason]refusal{
		room.ReasonVoid: gone(room.ReasonVoid), room.ReasonLeft: gone(room.ReasonLeft), room.ReasonLost: gone(room.ReasonLost),
		room.ReasonExpired: gone(room.ReasonExpired), room.ReasonIdle: gone(room.ReasonExpired), room.ReasonUnused: gone(room.ReasonExpired),
		room.ReasonFinished: gone(room.ReasonFinished), room.ReasonEnded: gone(room.ReasonFinished), room.ReasonInvalid: badTicket,
	}
)

// refusal is a problem encoded ahead of time, so that a flood of them costs no more than polls.
type refusal struct {
	status int
	body   []byte
}

func encode(p *problem.Problem) refusal {
	body, _ := p.MarshalJSON() // Its members are text and numbers.
	return refusal{p.Status, body}
}

func refuse(status int, code, detail string) refusal {
	return encode(problem.New(status, code, detail))
}

func gone(why room.Reason) refusal { return encode(errGone.With("reason", why)) }

func waitingRoomRefusals(name string) map[room.Reason]refusal {
	p := problem.New(fasthttp.StatusTooManyRequests, "waiting_room", "This site has a waiting room. Join its line, then send the request again.").
		With("room", name).With("join_url", roomsPrefix+name+"/join").With("wait_url", roomsPrefix+name+"/wait")
	refusals := map[room.Reason]refusal{"": encode(p)}
	for why := range ticketGone {
		refusals[why] = encode(p.With("reason", why))
	}
	return refusals
}

func (f refusal) send(r *request) {
	r.ctx.SetStatusCode(f.status)
	r.ctx.SetContentType(problem.ContentType)
	r.ctx.SetBody(f.body)
	noStore(r)
	if f.status == fasthttp.StatusTooManyRequests || f.status == fasthttp.StatusServiceUnavailable {
		r.ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, retrySeconds)
	}
}

// problemFor is the one place where errors become statuses.
func (d *door) problemFor(err error) *problem.Problem {
	if p, ok := errors.AsType[*problem.Problem](d.Desk.Refusal(err)); ok {
		return p
	}
	switch {
	case errors.Is(err, room.ErrFull):
		return errFull
	case errors.Is(err, room.ErrClosed):
		return errClosed
	}
	return errUnavailable
}

func (d *door) fail(r *request, err error) {
	p := d.problemFor(err)
	encode(p).send(r)
	if p == errJoinLimit {
		r.ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, "60")
	}
}

var cacheControl, noStoreValue = []byte(fasthttp.HeaderCacheControl), []byte("no-store")

func noStore(r *request) { r.ctx.Response.Header.SetCanonical(cacheControl, noStoreValue) }

func sendJSON(r *request, body []byte) {
	r.ctx.SetContentType("application/json")
	r.ctx.SetBody(body)
	noStore(r)
}

// redirect sets Location as it is. fasthttp's own Redirect would re-encode it.
func redirect(r *request, status int, location string) {
	r.ctx.SetStatusCode(status)
	r.ctx.Response.Header.Set(fasthttp.HeaderLocation, location)
	noStore(r)
}

// sendStatus builds the JSON in the answer's own buffer. No value in it needs escaping.
func (d *door) sendStatus(r *request, status *room.Status, ticket []byte) {
	b := r.ctx.Response.SwapBody(nil)[:0]
	b = append(append(b, `{"state":"`...), status.State...)
	b = append(append(b, `","mode":"`...), status.Mode...)
	if len(ticket) > 0 {
		b = append(append(b, `","ticket":"`...), ticket...)
	}
	if status.State == room.Admitted {
		b = d.appendSession(b, &status.Session)
	} else {
		b = d.appendPlace(b, status)
	}
	r.ctx.Response.SwapBody(append(b, '}'))
	r.ctx.SetContentType("application/json")
	noStore(r)
}

func (d *door) appendPlace(b []byte, status *room.Status) []byte {
	b = strconv.AppendInt(append(b, `","ahead":`...), int64(status.Ahead), 10)
	if status.Wait.Known {
		b = strconv.AppendInt(append(b, `,"wait_seconds":{"low":`...), int64(status.Wait.Low), 10)
		b = append(strconv.AppendInt(append(b, `,"high":`...), int64(status.Wait.High), 10), '}')
	} else {
		b = append(b, `,"wait_seconds":null`...)
	}
	b = strconv.AppendInt(append(b, `,"poll_after_ms":`...), status.PollAfterMillis, 10)
	if version := d.Desk.NoticeVersion(); version != 0 {
		b = strconv.AppendUint(append(b, `,"notice":`...), uint64(version), 10)
	}
	if status.Stalled {
		b = append(b, `,"stalled":true`...)
	}
	if status.Undrawn {
		b = append(b, `,"undrawn":true`...)
	}
	if status.Receipt {
		b = append(b, `,"receipt":true`...)
	}
	if status.State == room.Early {
		b = append(status.OpensAt.AppendFormat(append(b, `,"opens_at":"`...), time.RFC3339Nano), '"')
	}
	return b
}

func (d *door) appendSession(b []byte, s *room.Session) []byte {
	b = d.Room.AppendToken(append(b, `","session":"`...), *s)
	b = append(b, `","session_id":"`...)
	for i := range s.ID {
		if i == 4 || i == 6 || i == 8 || i == 10 {
			b = append(b, '-')
		}
		b = hex.AppendEncode(b, s.ID[i:i+1])
	}
	b = append(append(b, `","pass":"`...), d.Room.Pass(*s)...)
	b = s.Expires.AppendFormat(append(b, `","expires_at":"`...), time.RFC3339Nano)
	return append(s.IdleExpires.AppendFormat(append(b, `","idle_expires_at":"`...), time.RFC3339Nano), '"')
}
