package adapter

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

// MaxBufferedBodyBytes is the largest request body that a Server reads before its handler runs. A handler may call
// ctx.PostBody only after checking that Content-Length is at most this and not -1 (chunked), for it reads a stream without limit.
const MaxBufferedBodyBytes = 16 << 10

// movedMarker is a header name that cannot arrive from outside, since a name ends at its first colon.
const movedMarker = ":moved"

// Server runs a fasthttp server with the options that a Forwarder relies on.
//
// fasthttp can stream request bodies or free an idle connection's buffers, but not both, and a waiting room is mostly idle
// connections. So every connection starts on a lean server, and moves to a streaming twin when it brings a large or chunked body.
type Server struct {
	lean, streaming *fasthttp.Server
	handler         fasthttp.RequestHandler
	moved           *movedListener
}

// NewServer takes over server, in which the caller has set the handler, timeouts, Concurrency, ErrorHandler and Logger.
// It sets the buffer, body and default-header options itself, and HeaderReceived.
func NewServer(server *fasthttp.Server) *Server {
	// Streams leave deadlines behind on a connection, which the server replaces only if it has timeouts of its own.
	server.ReadTimeout, server.WriteTimeout = cmp.Or(server.ReadTimeout, time.Minute), cmp.Or(server.WriteTimeout, time.Minute)
	s := &Server{
		lean: server, handler: server.Handler,
		moved: &movedListener{conns: make(chan net.Conn), closed: make(chan struct{})},
		streaming: &fasthttp.Server{
			Handler: server.Handler, ErrorHandler: server.ErrorHandler, Logger: server.Logger, Concurrency: server.Concurrency,
			ReadTimeout: server.ReadTimeout, WriteTimeout: server.WriteTimeout, IdleTimeout: server.IdleTimeout,
			SecureErrorLogMessage: server.SecureErrorLogMessage, StreamRequestBody: true,
		},
	}
	for _, each := range []*fasthttp.Server{s.lean, s.streaming} {
		each.ReadBufferSize = headBufferBytes
		each.MaxRequestBodySize = MaxBufferedBodyBytes
		each.DisablePreParseMultipartForm = true
		each.NoDefaultContentType, each.NoDefaultServerHeader = true, true
		each.CloseOnShutdown, each.KeepHijackedConns = true, true
	}
	server.StreamRequestBody, server.ReduceMemoryUsage = false, true
	server.HeaderReceived, server.Handler = holdBackBody, s.handle
	return s
}

// Serve accepts connections until Shutdown begins. For HTTPS, pass a listener from tls.NewListener.
func (s *Server) Serve(listener net.Listener) error {
	s.moved.address = listener.Addr()
	go func() { _ = s.streaming.Serve(s.moved) }() // It ends when its listener is closed, and cannot fail otherwise.
	return s.lean.Serve(listener)
}

// Shutdown stops accepting and waits for the requests under way, until ctx ends. Forwarder.Close cuts what remains.
func (s *Server) Shutdown(ctx context.Context) error {
	return errors.Join(s.lean.ShutdownWithContext(ctx), s.streaming.ShutdownWithContext(ctx), s.moved.Close())
}

// holdBackBody keeps the lean server from reading a body that should stream. The raw headers still tell the truth.
func holdBackBody(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	if length := header.ContentLength(); length > MaxBufferedBodyBytes || length == chunkedLength {
		header.SetContentLength(0)
		header.Del(fasthttp.HeaderExpect)
		header.Set(movedMarker, "1")
		header.SetConnectionClose()
	}
	return fasthttp.RequestConfig{}
}

func (s *Server) handle(ctx *fasthttp.RequestCtx) {
	header := &ctx.Request.Header
	if !header.ConnectionClose() || len(header.Peek(movedMarker)) == 0 {
		s.handler(ctx)
		return
	}
	space := []byte(" ")
	head := slices.Concat(header.Method(), space, header.RequestURI(), space, header.Protocol(), []byte("\r\n"), header.RawHeaders())
	state := ctx.TLSConnectionState()
	ctx.HijackSetNoResponse(true)
	ctx.Hijack(func(hijacked net.Conn) {
		var conn net.Conn = movedConn{hijacked, io.MultiReader(bytes.NewReader(head), hijacked)}
		if state != nil {
			conn = movedTLSConn{conn, state}
		}
		select {
		case s.moved.conns <- conn:
		case <-s.moved.closed:
			_ = conn.Close()
		}
	})
}

// movedConn gives the streaming server the request's head again, and then the rest.
type movedConn struct {
	net.Conn
	reader io.Reader
}

func (c movedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// movedTLSConn has the two methods by which fasthttp knows TLS.
type movedTLSConn struct {
	net.Conn
	state *tls.ConnectionState
}

func (movedTLSConn) Handshake() error                       { return nil }
func (c movedTLSConn) ConnectionState() tls.ConnectionState { return *c.state }

// movedListener feeds the streaming server, which can drain only what it has accepted.
type movedListener struct {
	address net.Addr
	conns   chan net.Conn
	closed  chan struct{}
	once    sync.Once
}

func (l *movedListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, io.EOF
	}
}

func (l *movedListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *movedListener) Addr() net.Addr { return l.address }

// ConfigureServer sets the options that a Forwarder relies on in the server whose handler calls it.
func ConfigureServer(server *fasthttp.Server) {
	server.ReadBufferSize = headBufferBytes
	server.StreamRequestBody, server.MaxRequestBodySize = true, MaxBufferedBodyBytes
	server.DisablePreParseMultipartForm = true
	server.NoDefaultContentType, server.NoDefaultServerHeader = true, true
}
