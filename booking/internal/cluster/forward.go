package cluster

import (
	"bytes"
	"context"
	"crypto/hmac"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	// nodeHeader is on a forwarded request: the protocol's version, the claims, and a signature.
	nodeHeader = "Stanchion-Node"
	version    = "2"
	// rowHeader is on the writer's answer: the ledger row that it has reached.
	rowHeader = "Stanchion-Row"
	// maxBodyBytes is more than any route takes, so that the route itself refuses what is too long.
	maxBodyBytes = 256<<10 + 1
	dialTimeout  = time.Second
)

var (
	errSignature = problem.New(http.StatusUnauthorized, "unauthorized",
		"Only another node of this cluster, of the same release, may send "+nodeHeader+".")
	errReplayed  = problem.New(http.StatusConflict, "replayed", "This forwarded request has been here before.")
	errNotWriter = problem.New(http.StatusMisdirectedRequest, "not_writer", "This node is not the writer.")
	errCutShort  = problem.New(http.StatusRequestEntityTooLarge, "too_large", "The body is cut short.")

	// errUndelivered marks a request that no writer has begun on.
	errUndelivered = errors.New("it was not delivered")
)

// call is a request with its body read, so that it can be tried more than once.
type call struct {
	*http.Request
	body []byte
	// tried is whether a follower's handler has had it, and so has taken any seat tokens.
	tried bool
}

// read returns nil if it has had to refuse the request.
func read(w http.ResponseWriter, r *http.Request) *call {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes))
	if err != nil {
		errCutShort.Write(w)
		return nil
	}
	return &call{Request: r, body: body}
}

func (c *call) run(handler http.Handler) *answer {
	r := c.Request
	if c.tried {
		r = r.WithContext(engine.WithTokensTaken(r.Context()))
	}
	return record(handler, r, c.body)
}

func newTransport() *http.Transport {
	return &http.Transport{
		DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext, TLSHandshakeTimeout: dialTimeout,
		MaxIdleConnsPerHost: 1024, IdleConnTimeout: time.Minute, DisableCompression: true,
	}
}

// forward asks the writer of a term, and gives up when that term is over.
func (n *Node) forward(ctx context.Context, c *call, to *term) (*answer, error) {
	if to.writer == "" {
		return nil, errUndelivered
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(to.over, cancel)()
	request, err := http.NewRequestWithContext(ctx, c.Method, to.writer+c.URL.RequestURI(), bytes.NewReader(c.body))
	if err != nil {
		return nil, err
	}
	request.Host, request.Header = c.Host, c.Header.Clone()
	request.GetBody = nil // So that no body is sent twice.
	for _, name := range []string{"Connection", "Expect", "Upgrade"} {
		request.Header.Del(name)
	}
	request.Header.Set(nodeHeader, n.sign(c, claims{to.epoch, n.id, n.sent.Add(1)}))
	response, err := n.transport.RoundTrip(request)
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return nil, fmt.Errorf("%w: %w", errUndelivered, err)
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	row, err := strconv.ParseUint(response.Header.Get(rowHeader), 10, 64)
	if err != nil && response.StatusCode == errReplayed.Status { // A copy got there first, and was carried out.
		return nil, errReplayed
	} else if err != nil {
		return nil, fmt.Errorf("%w: %s answers %s", errUndelivered, to.writer, response.Status)
	}
	a := &answer{status: response.StatusCode, header: response.Header, row: row}
	a.header.Del(rowHeader)
	_, err = a.body.ReadFrom(response.Body)
	return a, err
}

// Accept gives forwarded what other nodes have signed, and next all that does not claim to be from one.
// The sender has checked whatever credentials its listener asks for.
func (n *Node) Accept(forwarded, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signed := r.Header.Get(nodeHeader)
		if signed == "" {
			next.ServeHTTP(w, r)
			return
		}
		c := read(w, r)
		if c == nil {
			return
		}
		var claimed claims
		// What is misread fails the signature.
		_, _ = fmt.Sscanf(signed, claimsFormat, &claimed.epoch, &claimed.sender, &claimed.count, &c.tried)
		switch s := n.state.Load(); {
		case !hmac.Equal([]byte(signed), []byte(n.sign(c, claimed))):
			errSignature.Write(w)
		case !s.leads() || s.term.epoch != claimed.epoch:
			errNotWriter.Write(w)
		case !s.term.received.first(claimed.sender, claimed.count):
			errReplayed.Write(w)
		default:
			a := c.run(forwarded)
			a.header.Set(rowHeader, strconv.FormatUint(n.config.Engine.Position().Seq, 10))
			a.send(w)
		}
	})
}
