package admit

import (
	"bytes"
	"cmp"
	"net/url"
	"strings"

	"github.com/stanchion/stanchion/internal/invite"
)

// LinkedInvite returns the invite in the request's URL, and whether there is one.
func (r *Request) LinkedInvite() (string, bool) {
	if len(r.Target) == len(r.Path) {
		return "", false
	}
	return r.Query(invite.Parameter)
}

// WithoutInvite returns the request's target with no invite in it, and otherwise as it is.
func (r *Request) WithoutInvite() string {
	if _, linked := r.LinkedInvite(); !linked {
		return string(r.Target)
	}
	var kept []string
	for pair := range bytes.SplitSeq(r.Target[len(r.Path)+1:], []byte("&")) {
		if key, _, _ := bytes.Cut(pair, []byte("=")); string(key) != invite.Parameter {
			kept = append(kept, string(pair))
		}
	}
	if len(kept) == 0 {
		return string(r.Path)
	}
	return string(r.Path) + "?" + strings.Join(kept, "&")
}

// invite returns what the visitor joins with: a header, a link, or else the link that they last followed.
func (v *Visitor) invite(r *Request) string {
	linked, _ := r.LinkedInvite()
	if shown := cmp.Or(string(r.invite), linked); shown != "" || len(v.keptInvite) == 0 {
		return shown
	}
	kept, _ := url.QueryUnescape(string(v.keptInvite)) // A bad cookie is no invite.
	if !v.Room.Sales.Entry.IsForThisSale(kept) {
		return ""
	}
	return kept
}
