package edge

import (
	"bytes"
	"strconv"

	"github.com/valyala/fasthttp"
)

const (
	// cookieSeconds outlasts any sale, so that closing the browser loses nothing. The room decides what is still live.
	cookieSeconds = 30 * 24 * 3600
	// tabCookieSeconds covers the time in which tabs opened together finish loading.
	tabCookieSeconds = 60
	// maxTabCookies bounds the work that one request can cause.
	maxTabCookies = 16
)

// cookieNames are one room's cookies.
//
// Tabs that are opened together all arrive without a cookie, so each takes a place, and the last answer's ticket cookie
// wins. Each answer therefore also sets a short-lived tab cookie with a name of its own. The browser's next request
// shows them all, which proves that the other places are the same visitor's, and they are given up.
type cookieNames struct{ ticket, session, tabPrefix, domain string }

func newCookieNames(room, domain string) cookieNames {
	return cookieNames{"stanchion_ticket_" + room, "stanchion_session_" + room, "stanchion_tab_" + room + ".", domain}
}

// tokens are what a visitor presented to one room.
type tokens struct {
	ticket, session []byte
	fromCookies     bool
	hasSpares       bool // A tab cookie holds another ticket.
}

// read takes the last cookie of each name, which is the newest if a change of cookie_domain has left two.
func (n *cookieNames) read(r *request) (t tokens) {
	if len(r.ticket) > 0 || len(r.session) > 0 {
		return tokens{ticket: r.ticket, session: r.session}
	}
	var tab []byte
	for rest := r.cookies; len(rest) > 0; {
		var name, value []byte
		switch name, value, rest = nextCookie(rest); {
		case string(name) == n.ticket:
			t.ticket = value
		case string(name) == n.session:
			t.session = value
		case n.isTab(name):
			t.hasSpares, tab = t.hasSpares || tab != nil, value
		}
	}
	t.hasSpares = t.hasSpares || tab != nil && !bytes.Equal(tab, t.ticket)
	t.fromCookies = true
	return t
}

func (n *cookieNames) isTab(name []byte) bool {
	return len(name) > len(n.tabPrefix) && string(name[:len(n.tabPrefix)]) == n.tabPrefix
}

func (n *cookieNames) tab(ticket []byte) string {
	const distinct = 8 // Characters of the ticket's MAC.
	return n.tabPrefix + string(ticket[len(ticket)-distinct:])
}

func nextCookie(list []byte) (name, value, rest []byte) {
	pair, rest, _ := bytes.Cut(list, []byte(";"))
	name, value, _ = bytes.Cut(bytes.TrimSpace(pair), []byte("="))
	return name, value, rest
}

// set adds a cookie to the answer, or with zero seconds deletes it.
func (n *cookieNames) set(r *request, name string, value []byte, seconds int) {
	line := make([]byte, 0, 256)
	line = append(append(append(line, name...), '='), value...)
	line = strconv.AppendInt(append(line, "; Path=/; HttpOnly; SameSite=Lax; Max-Age="...), int64(seconds), 10)
	if n.domain != "" {
		line = append(append(line, "; Domain="...), n.domain...)
	}
	if r.secure {
		line = append(line, "; Secure"...)
	}
	r.ctx.Response.Header.AddBytesV(fasthttp.HeaderSetCookie, line)
}

// keepPrivate stops every cache from storing an origin's answer to which we have added a visitor's token.
func keepPrivate(header *fasthttp.ResponseHeader) {
	var directives []string
	for name := range header.All() {
		lower := bytes.ToLower(name)
		if bytes.HasSuffix(lower, []byte("cache-control")) || bytes.HasSuffix(lower, []byte("expires")) ||
			string(lower) == "surrogate-control" || string(lower) == "edge-control" {
			directives = append(directives, string(name))
		}
	}
	for _, name := range directives {
		header.Del(name)
	}
	header.Set(fasthttp.HeaderCacheControl, "private, no-store")
}
