package edge

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/stanchion/stanchion/gateway/internal/route"
)

// ParseOrigin returns a web origin as a browser sends it.
func ParseOrigin(text string) (string, error) {
	u, err := url.Parse(strings.ToLower(strings.TrimSpace(text)))
	if err != nil || u.Scheme == "" || u.Hostname() == "" || strings.Contains(u.Host, "*") || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.User != nil {
		return "", fmt.Errorf("%q is not a web origin: write a scheme and a host, such as https://app.example.com, with no path or wildcard", text)
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(u.Host, defaultPort), nil
}

func (d *door) allowsOrigin(origin []byte) bool {
	return len(origin) > 0 && slices.ContainsFunc(d.CORSOrigins, func(allowed string) bool { return allowed == string(origin) })
}

// share lets a page on one of the room's cors_origins read an answer of ours.
func (d *door) share(r *request) {
	if !d.allowsOrigin(r.origin) {
		return
	}
	header := &r.ctx.Response.Header
	header.SetBytesV(fasthttp.HeaderAccessControlAllowOrigin, r.origin)
	header.Set(fasthttp.HeaderAccessControlAllowCredentials, "true")
	header.Set(fasthttp.HeaderAccessControlExposeHeaders, "Retry-After, Date, Stanchion-Session")
	header.Set(fasthttp.HeaderVary, fasthttp.HeaderOrigin)
}

// preflight lets the request that follows be sent, so that the page can read its 429. The origin's own CORS headers still
// decide whether the page may read what the origin answers.
func (d *door) preflight(r *request) {
	r.ctx.SetStatusCode(fasthttp.StatusNoContent)
	if !d.allowsOrigin(r.origin) {
		return
	}
	d.share(r)
	header := &r.ctx.Response.Header
	header.Set(fasthttp.HeaderAccessControlAllowMethods, r.header(fasthttp.HeaderAccessControlRequestMethod))
	header.Set(fasthttp.HeaderAccessControlAllowHeaders, r.header(fasthttp.HeaderAccessControlRequestHeaders))
	header.Set(fasthttp.HeaderAccessControlMaxAge, "7200")
	header.Set(fasthttp.HeaderVary, "Origin, Access-Control-Request-Method, Access-Control-Request-Headers")
}

// isForeign reports whether another site's page made a browser send this request. Such a request comes without our cookies,
// so a join would replace the visitor's ticket with one from the back of the line.
func (d *door) isForeign(r *request) bool {
	return len(r.origin) > 0 && !d.allowsOrigin(r.origin) && r.header("Sec-Fetch-Site") == "cross-site"
}

// returnURL reports whether a visitor may be sent to text: a path, or an http URL on one of the room's hosts.
// A room that names none has the request's host and its cors_origins.
// It refuses whatever a browser could read differently than net/url does.
func (d *door) returnURL(r *request, text string) bool {
	beforeQuery, _, _ := strings.Cut(text, "?")
	if strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c == 0x7f }) || strings.Contains(beforeQuery, `\`) {
		return false
	}
	if strings.HasPrefix(text, "/") {
		return !strings.HasPrefix(text, "//")
	}
	u, err := url.Parse(beforeQuery)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.Hostname() == "" {
		return false
	}
	if _, err := route.ParseHost(u.Host); err != nil {
		return false
	}
	if len(d.Route.Hosts) > 0 {
		return d.Route.Hosts.Contains([]byte(u.Host))
	}
	return bytes.EqualFold(route.Hostname([]byte(u.Host)), route.Hostname(r.publicHost())) || d.allowsOrigin([]byte(u.Scheme+"://"+u.Host))
}
