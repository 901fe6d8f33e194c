// Package problem writes errors as RFC 9457 documents, each with a stable code.
package problem

import (
	"encoding/json"
	"maps"
	"net/http"
)

// ContentType is the media type of an encoded Problem.
const ContentType = "application/problem+json"

// Problem is an error that a client is meant to read. Programs match on Code; Detail is for people.
type Problem struct {
	Status int
	Code   string
	Detail string
	extra  map[string]any
}

// New returns a problem with no further members.
func New(status int, code, detail string) *Problem {
	return &Problem{Status: status, Code: code, Detail: detail}
}

// With returns a copy of p that has one more member, such as the "field" at fault.
func (p *Problem) With(name string, value any) *Problem {
	q := *p
	q.extra = map[string]any{}
	maps.Copy(q.extra, p.extra)
	q.extra[name] = value
	return &q
}

func (p *Problem) Error() string { return p.Code + ": " + p.Detail }

// MarshalJSON leaves out "type", so the title is the status phrase, as the RFC asks for about:blank.
func (p *Problem) MarshalJSON() ([]byte, error) {
	members := map[string]any{
		"title": http.StatusText(p.Status), "status": p.Status, "code": p.Code, "detail": p.Detail,
	}
	maps.Copy(members, p.extra)
	return json.Marshal(members)
}

// Write sends p as the whole response.
func (p *Problem) Write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", ContentType)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(p.Status)
	body, _ := p.MarshalJSON()         // Its members are ours, and always encode.
	_, _ = w.Write(append(body, '\n')) // It fails only when the client has gone.
}
