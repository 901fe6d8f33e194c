package edge

import (
	"bytes"
	"net/url"

	"github.com/valyala/fasthttp"

	"github.com/stanchion/stanchion/gateway/internal/front"
	"github.com/stanchion/stanchion/gateway/internal/route"
)

// request is what the edge reads of one request. Its slices point into fasthttp's buffers.
type request struct {
	route.Request
	ctx     *fasthttp.RequestCtx
	trusted bool // The peer is one of the trusted proxies.
	secure  bool // The visitor used HTTPS.
	target  []byte

	ticket, session, cookies, origin []byte
	fetchMode, accept                []byte
	prefetch, asksToPreflight        bool

	forwardedHost, forwardedProto, forwardedURI, forwardedMethod []byte
}

// read makes one pass over the raw headers, where each call of Header.Peek would make its own.
func (r *request) read(ctx *fasthttp.RequestCtx, peer front.Peer, proxies route.Ranges) {
	header := &ctx.Request.Header
	r.ctx, r.Peer, r.Proxies, r.trusted = ctx, peer.Address, proxies, proxies.Contains(peer.Address)
	r.Method, r.Host = header.Method(), header.Host()
	r.setTarget(header.RequestURI())
	for rest := header.RawHeaders(); len(rest) > 0; {
		var line []byte
		line, rest, _ = bytes.Cut(rest, []byte("\n"))
		if name, value, found := bytes.Cut(line, []byte(":")); found {
			r.note(name, bytes.TrimSpace(value))
		}
	}
	r.secure = peer.TLS
	if r.trusted && len(r.forwardedProto) > 0 {
		r.secure = bytes.EqualFold(firstItem(r.forwardedProto), []byte("https"))
	}
}

func (r *request) note(name, value []byte) {
	var lower [len("access-control-request-method")]byte
	if len(name) > len(lower) {
		return
	}
	for i, c := range name {
		lower[i] = c | 0x20
	}
	switch string(lower[:len(name)]) {
	case "stanchion-ticket":
		r.ticket = value
	case "stanchion-session":
		r.session = value
	case "cookie":
		r.cookies = extend(r.cookies, ';', value)
	case "origin":
		r.origin = value
	case "accept":
		r.accept = value
	case "sec-fetch-mode":
		r.fetchMode = value
	case "sec-purpose", "purpose":
		r.prefetch = true
	case "access-control-request-method":
		r.asksToPreflight = true
	case "x-forwarded-for":
		r.ForwardedFor = extend(r.ForwardedFor, ',', value)
	case "x-forwarded-host":
		r.forwardedHost = value
	case "x-forwarded-proto":
		r.forwardedProto = value
	case "x-forwarded-uri":
		r.forwardedURI = value
	case "x-forwarded-method":
		r.forwardedMethod = value
	default:
		r.noteOverride(lower[:len(name)])
	}
}

// noteOverride reads "_" as "-", as CGI and its heirs do.
func (r *request) noteOverride(lower []byte) {
	for i, c := range lower {
		if c == '_'|0x20 {
			lower[i] = '-'
		}
	}
	switch string(lower) {
	case "x-http-method-override", "x-http-method", "x-method-override":
		r.Overridden = true
	case "x-original-url", "x-rewrite-url":
		r.Rewritten = true
	}
}

// extend joins the values of a repeated header.
func extend(list []byte, separator byte, value []byte) []byte {
	if len(list) == 0 {
		return value[:len(value):len(value)]
	}
	return append(append(list, separator), value...)
}

func firstItem(list []byte) []byte {
	first, _, _ := bytes.Cut(list, []byte(","))
	return bytes.TrimSpace(first)
}

// setTarget takes the scheme and host off an absolute target, as the forwarder does.
func (r *request) setTarget(target []byte) {
	if !bytes.HasPrefix(target, []byte("/")) {
		_, rest, _ := bytes.Cut(target, []byte("://"))
		target = []byte("/")
		if end := bytes.IndexAny(rest, "/?"); end >= 0 {
			target = append(target, bytes.TrimPrefix(rest[end:], target)...)
		}
	}
	r.target = target
	r.Path, _, _ = bytes.Cut(target, []byte("?"))
}

// query returns a parameter of the target. fasthttp's own parser would change the query that is forwarded.
func (r *request) query(name string) (string, bool) {
	_, query, _ := bytes.Cut(r.target, []byte("?"))
	for pair := range bytes.SplitSeq(query, []byte("&")) {
		if key, value, _ := bytes.Cut(pair, []byte("=")); string(key) == name {
			text, err := url.QueryUnescape(string(value))
			return text, err == nil
		}
	}
	return "", false
}

func (r *request) header(name string) string { return string(r.ctx.Request.Header.Peek(name)) }

func (r *request) is(method string) bool { return string(r.Method) == method }

func (r *request) isPreflight() bool {
	return r.asksToPreflight && r.is(fasthttp.MethodOptions) && len(r.origin) > 0
}

// isBare reports whether a request has nothing that an origin could act on, as is true of every preflight from a browser.
func (r *request) isBare() bool {
	length := r.ctx.Request.Header.ContentLength()
	const chunked = -1
	return length <= 0 && length != chunked && len(r.cookies) == 0 && !r.Overridden && !r.Rewritten && r.header(fasthttp.HeaderAuthorization) == ""
}

// wantsPage reports whether a browser is about to show the answer.
func (r *request) wantsPage() bool {
	if len(r.fetchMode) > 0 {
		return string(r.fetchMode) == "navigate" && !r.prefetch
	}
	return bytes.Contains(r.accept, []byte("text/html")) && !r.prefetch
}

// publicHost is the host that the visitor typed, which a proxy may have replaced.
func (r *request) publicHost() []byte {
	if r.trusted && len(r.forwardedHost) > 0 {
		return firstItem(r.forwardedHost)
	}
	return r.Host
}

// base is the scheme and host that the visitor used.
func (r *request) base() string {
	if r.secure {
		return "https://" + string(r.publicHost())
	}
	return "http://" + string(r.publicHost())
}
