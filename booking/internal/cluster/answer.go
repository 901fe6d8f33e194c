package cluster

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"net/http"
)

// answer is a response that is held back until it is known to be the one to send.
type answer struct {
	status int
	header http.Header
	body   bytes.Buffer
	// row is how far the ledger had got, in an answer from the writer.
	row uint64
	// needsWriter is whether the handler has left the request to the writer.
	needsWriter bool
}

// record runs a handler on a request whose body has been read.
func record(handler http.Handler, r *http.Request, body []byte) *answer {
	a, again := &answer{header: http.Header{}}, *r
	again.Body = io.NopCloser(bytes.NewReader(body))
	handler.ServeHTTP(a, &again)
	return a
}

func (a *answer) Header() http.Header         { return a.header }
func (a *answer) WriteHeader(status int)      { a.status = status }
func (a *answer) Write(p []byte) (int, error) { return a.body.Write(p) }

// AskWriter makes an answer a route.Provisional.
func (a *answer) AskWriter() { a.needsWriter = true }

func (a *answer) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), a.header)
	w.WriteHeader(cmp.Or(a.status, http.StatusOK))
	_, _ = a.body.WriteTo(w) // It fails only when the client has gone.
}
