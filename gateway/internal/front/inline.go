package front

import (
	"bufio"
	"bytes"
	"iter"
	"runtime"
	"sync"

	"github.com/valyala/fasthttp"
)

// inlineBytes is the largest request that is answered inline.
const inlineBytes = 8 << 10

// responder is what one inline request needs: buffers, and a stack. A connection holds one only while it is being
// answered. The handler runs as a coroutine, because on the connection's own goroutine it would leave a stack of 8 KB
// behind.
type responder struct {
	*scratch
	resume func() (step, bool)
}

// scratch is apart from responder, so that the coroutine does not keep alive the responder whose end stops it.
type scratch struct {
	turn   sync.Mutex // Orders the last request before the stop.
	conn   *conn
	length int
	in     [inlineBytes]byte
	out    []byte
	source bytes.Reader
	reader *bufio.Reader
	ctx    fasthttp.RequestCtx
}

var responders = sync.Pool{New: func() any {
	s := &scratch{reader: bufio.NewReaderSize(nil, inlineBytes)}
	resume, stop := iter.Pull(func(yield func(step) bool) {
		for more := true; more; {
			more = yield(s.answer())
		}
	})
	r := &responder{s, resume}
	runtime.AddCleanup(r, func(s *scratch) {
		s.turn.Lock()
		defer s.turn.Unlock()
		stop()
	}, s)
	return r
}}

// serve puts the answer to the first length bytes of in into out, unless they must be handed over.
// A stream it sends itself.
func (r *responder) serve(c *conn, length int) step {
	r.turn.Lock()
	defer r.turn.Unlock()
	r.conn, r.length = c, length
	next, _ := r.resume()
	return next
}

func (s *scratch) answer() step {
	c, n, ctx := s.conn, s.length, &s.ctx
	s.conn = nil
	if !s.parse(n) {
		c.unread = bytes.Clone(s.in[:n])
		return handOver
	}
	c.used, s.out = true, s.out[:0]
	ctx.Init2(c.forFastHTTP(), nil, false)
	ctx.Response.Reset()
	c.server.handle(ctx, c)
	if ctx.Request.Header.ConnectionClose() {
		ctx.SetConnectionClose()
	}
	ctx.Response.Header.SetNoDefaultContentType(true)
	if ctx.Response.IsBodyStream() {
		to := bufio.NewWriter(c)
		if ctx.Response.Write(to) != nil || to.Flush() != nil {
			return disconnect
		}
	} else {
		s.serialise()
	}
	if ctx.Response.ConnectionClose() {
		return disconnect
	}
	return stay
}

// parse reports whether the bytes are exactly one HTTP/1.1 request with no body and no upgrade.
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
	return (length == 0 || length == noLength) && header.IsHTTP11() && header.RequestURI()[0] == '/' &&
		len(header.PeekAll(fasthttp.HeaderUpgrade)) == 0
}

func (s *scratch) serialise() {
	response := &s.ctx.Response
	if !response.SkipBody {
		response.Header.SetContentLength(len(response.Body()))
	}
	s.out = response.Header.AppendBytes(s.out)
	if !s.ctx.IsHead() {
		s.out = append(s.out, response.Body()...)
	}
}
