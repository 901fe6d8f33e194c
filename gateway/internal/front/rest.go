package front

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"
)

// inlineBytes is the largest request that is answered inline.
const inlineBytes = 8 << 10

// step is what a resting connection does next.
type step int

const (
	stay step = iota
	lend
	hangUp
)

// scratch is what one inline request needs. A connection holds it only while it is being answered.
type scratch struct {
	in     [inlineBytes]byte
	out    []byte
	source bytes.Reader
	reader *bufio.Reader
	ctx    fasthttp.RequestCtx
}

var scratches = sync.Pool{New: func() any {
	s := &scratch{reader: bufio.NewReaderSize(nil, inlineBytes)}
	s.ctx.Init2(nil, nil, false)
	return s
}}

// rest serves the connection until it closes or has been lent once. The timeout is for its next request.
func (c *conn) rest(timeout time.Duration) {
	for {
		c.used = false
		_ = c.SetReadDeadline(time.Now().Add(timeout))
		var next step
		var err error
		if c.peer.TLS {
			next, err = c.serveEncrypted()
		} else {
			next, err = c.servePlain()
		}
		timeout = c.server.config.IdleTimeout
		switch {
		case next == lend:
			if c.lend() {
				go c.rest(timeout) // On a new stack, because the loan has grown this one.
			}
			return
		case errors.Is(err, os.ErrDeadlineExceeded) && c.used && !c.server.draining.Load():
		default:
			_ = c.Close()
			return
		}
	}
}

// servePlain costs two system calls a request. It stays inside one RawConn.Read, so no readiness is lost between requests,
// and a short read proves the socket empty without the third call that net.Conn would make.
func (c *conn) servePlain() (next step, err error) {
	raw, err := c.socket.SyscallConn()
	if err != nil {
		return hangUp, err
	}
	err = raw.Read(func(fd uintptr) (done bool) {
		next = c.serveReady(int(fd))
		return next != stay
	})
	return next, err
}

func (c *conn) serveReady(fd int) step {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	n, err := syscall.Read(fd, s.in[:])
	if n <= 0 {
		return afterEmptyRead(err)
	}
	next := c.answer(s, n)
	if next == lend {
		return lend
	}
	if sent, _ := syscall.Write(fd, s.out); sent < len(s.out) {
		if _, err := c.Write(s.out[max(sent, 0):]); err != nil {
			return hangUp
		}
	}
	return next
}

func afterEmptyRead(err error) step {
	if errors.Is(err, syscall.EAGAIN) {
		return stay
	}
	return hangUp
}

func (c *conn) serveEncrypted() (next step, err error) {
	var first [1]byte
	for next == stay && err == nil {
		if _, err = c.Conn.Read(first[:]); err != nil {
			break
		}
		s := scratches.Get().(*scratch)
		s.in[0] = first[0]
		n, _ := c.readBy(s.in[1:], time.Now()) // Only what has arrived already.
		_ = c.SetReadDeadline(time.Now().Add(c.server.config.IdleTimeout))
		if next = c.answer(s, 1+n); next != lend {
			_, err = c.Write(s.out)
		}
		c.used = false // The deadline is fresh.
		scratches.Put(s)
	}
	return next, err
}

// answer puts the answer to the n bytes in s.in into s.out, unless they need a loan.
func (c *conn) answer(s *scratch, n int) step {
	ctx := &s.ctx
	ctx.Response.Reset()
	if !s.parse(n) || !c.server.handle(ctx, c, true) {
		c.unread = bytes.Clone(s.in[:n])
		return lend
	}
	c.used = true
	return s.serialise()
}

// parse reports whether the bytes are exactly one HTTP/1.1 request with no body.
func (s *scratch) parse(n int) bool {
	if n == len(s.in) || !bytes.HasSuffix(s.in[:n], []byte("\r\n\r\n")) {
		return false
	}
	s.source.Reset(s.in[:n])
	s.reader.Reset(&s.source)
	header := &s.ctx.Request.Header
	if header.Read(s.reader) != nil || s.reader.Buffered() > 0 {
		return false
	}
	length := header.ContentLength()
	return (length == 0 || length == noLength) && header.IsHTTP11() && header.RequestURI()[0] == '/'
}

func (s *scratch) serialise() step {
	request, response := &s.ctx.Request.Header, &s.ctx.Response
	if request.ConnectionClose() {
		response.SetConnectionClose()
	}
	response.Header.SetNoDefaultContentType(true)
	response.Header.SetContentLength(len(response.Body()))
	s.out = response.Header.AppendBytes(s.out[:0])
	if !request.IsHead() {
		s.out = append(s.out, response.Body()...)
	}
	if response.ConnectionClose() {
		return hangUp
	}
	return stay
}
