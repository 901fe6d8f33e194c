package adapter

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/stanchion/stanchion/internal/socket"
)

const (
	// maxIdleTime is below the keep-alive time of common servers (2 s is the shortest), so that we close first.
	// A request that meets the origin's close cannot be sent again, for the origin may have acted on it.
	maxIdleTime         = time.Second
	maxInterimResponses = 16
)

// pool holds the connections to one origin.
type pool struct {
	address  string
	tls      *tls.Config // Nil for http.
	timeout  time.Duration
	limit    int
	idleTime time.Duration

	mu       sync.Mutex
	open     map[*originConn]struct{}
	dialling int
	idle     []*originConn // Oldest first.
	reaping  bool
	closed   bool
}

type originConn struct {
	net.Conn
	pool      *pool
	socket    *net.TCPConn
	raw       syscall.RawConn
	reader    *bufio.Reader
	head      fasthttp.ResponseHeader
	idleSince time.Time

	// For ask, which would otherwise allocate.
	sendOnce func(fd uintptr) bool
	unsent   []byte
	sendErr  error
}

func newPool(origin *url.URL, config ForwarderConfig) *pool {
	p := &pool{
		timeout: config.dialTimeout, idleTime: maxIdleTime, limit: config.MaxConnections,
		open: map[*originConn]struct{}{},
	}
	port := "80"
	if origin.Scheme == "https" {
		port = "443"
		p.tls = cmp.Or(config.TLS, &tls.Config{MinVersion: tls.VersionTLS12}).Clone()
		p.tls.ServerName = cmp.Or(p.tls.ServerName, origin.Hostname())
		p.tls.NextProtos = []string{"http/1.1"}
		p.tls.ClientSessionCache = tls.NewLRUClientSessionCache(0)
	}
	p.address = net.JoinHostPort(origin.Hostname(), cmp.Or(origin.Port(), port))
	return p
}

// take returns the most recently used connection that is still sound, or a new one.
func (p *pool) take(now time.Time) (*originConn, error) {
	for {
		p.mu.Lock()
		if len(p.idle) == 0 {
			if p.closed || len(p.open)+p.dialling >= p.limit {
				p.mu.Unlock()
				return nil, errOriginBusy
			}
			p.dialling++
			p.mu.Unlock()
			return p.add(p.dial(context.Background()))
		}
		conn := p.idle[len(p.idle)-1]
		p.idle = slices.Delete(p.idle, len(p.idle)-1, len(p.idle))
		p.mu.Unlock()
		if now.Sub(conn.idleSince) < p.idleTime && silent(conn.socket) {
			return conn, nil
		}
		conn.release(false)
	}
}

func (p *pool) dial(ctx context.Context) (*originConn, error) {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	plain, err := new(net.Dialer).DialContext(ctx, "tcp", p.address)
	if err != nil {
		return nil, err
	}
	conn := &originConn{Conn: plain, pool: p, socket: plain.(*net.TCPConn)}
	conn.raw, _ = conn.socket.SyscallConn() // It fails only for a nil socket.
	conn.sendOnce = conn.sendThenWait
	if p.tls != nil {
		secured := tls.Client(plain, p.tls)
		if err := secured.HandshakeContext(ctx); err != nil {
			conn.cut()
			return nil, fmt.Errorf("TLS with %s: %w", p.address, err)
		}
		conn.Conn = secured
	}
	conn.reader = bufio.NewReaderSize(conn.Conn, headBufferBytes)
	conn.head.SetNoDefaultContentType(true)
	return conn, nil
}

func (p *pool) add(conn *originConn, err error) (*originConn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dialling--
	switch {
	case err != nil:
		return nil, err
	case p.closed:
		conn.cut()
		return nil, errOriginBusy
	}
	p.open[conn] = struct{}{}
	return conn, nil
}

// closeIdle closes what has been idle too long, and runs again while anything is idle.
func (p *pool) closeIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = slices.DeleteFunc(p.idle, func(conn *originConn) bool {
		if time.Since(conn.idleSince) < p.idleTime {
			return false
		}
		conn.cut()
		delete(p.open, conn)
		return true
	})
	if p.reaping = len(p.idle) > 0; p.reaping {
		time.AfterFunc(p.idleTime, p.closeIdle)
	}
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed, p.idle = true, nil
	for conn := range p.open {
		conn.cut()
	}
}

// release gives the connection back, or closes it.
// Bytes beyond the response would be taken for the next visitor's answer.
func (c *originConn) release(reusable bool) {
	p := c.pool
	if reusable = reusable && c.reader.Buffered() == 0; reusable {
		c.idleSince = time.Now()
	} else {
		c.cut()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !reusable || p.closed {
		delete(p.open, c)
		return
	}
	p.idle = append(p.idle, c)
	if !p.reaping {
		p.reaping = true
		time.AfterFunc(p.idleTime, p.closeIdle)
	}
}

// cut closes the socket under any TLS, so it never blocks. Any goroutine may call it.
func (c *originConn) cut() { _ = c.socket.Close() }

// silent reports whether the other end has neither closed a connection nor sent anything on it.
func silent(conn syscall.Conn) (is bool) {
	raw, err := conn.SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) { is = socket.Silent(fd) }) == nil && is
}

// ask sends a request and waits until the answer begins. That saves the read that would find nothing yet.
func (c *originConn) ask(request []byte) error {
	c.unsent, c.sendErr = request, nil
	err := c.raw.Read(c.sendOnce)
	return cmp.Or(c.sendErr, err)
}

func (c *originConn) sendThenWait(fd uintptr) (done bool) {
	request := c.unsent
	if c.unsent = nil; request == nil {
		return true
	}
	if c.pool.tls == nil {
		request = request[socket.Send(fd, request):]
	}
	if len(request) > 0 {
		_, c.sendErr = c.Write(request)
	}
	// A new connection may hold an early answer, of which no wait would hear.
	return c.sendErr != nil || c.idleSince.IsZero()
}

// readHead reads up to the final response's headers, skipping 100 Continue and 103 Early Hints.
func (c *originConn) readHead() error {
	for range maxInterimResponses {
		if err := c.head.Read(c.reader); err != nil {
			return fmt.Errorf("reading the response from %s: %w", c.pool.address, err)
		}
		if status := c.head.StatusCode(); status >= http.StatusOK || status == http.StatusSwitchingProtocols {
			return nil
		}
	}
	return errors.New("the origin sent nothing but interim responses")
}
