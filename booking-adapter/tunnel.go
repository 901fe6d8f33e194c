package adapter

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	sessionCheckInterval = time.Second
	tunnelBufferBytes    = 4 << 10
)

// tunnel joins the visitor's connection to the origin's once the handler has returned.
// It sends the 101 itself: the server skips a hijack when its own write fails or it is draining, and the exchange would never end.
func (x *exchange) tunnel() {
	x.ctx.Response.Header.Set(fasthttp.HeaderConnection, "Upgrade")
	x.ctx.Response.Header.Set(fasthttp.HeaderUpgrade, "websocket")
	x.ctx.HijackSetNoResponse(true)
	owned := *x
	x.ctx.Hijack(owned.splice)
}

func (x *exchange) splice(visitor net.Conn) {
	defer x.end(false)
	var used atomic.Bool
	defer watchSession(x.visit.Alive, func() bool { return used.Swap(false) }, x.origin)()

	if _, err := visitor.Write(x.ctx.Response.Header.Header()); err != nil {
		return
	}
	// The origin's read deadline measures silence in both directions, so the visitor's side needs none.
	postpone := func() { _ = x.origin.SetReadDeadline(time.Now().Add(x.config.QuietTimeout)) }
	postpone()
	var inbound sync.WaitGroup
	inbound.Go(func() {
		x.pump(x.origin, visitor, func() { used.Store(true); postpone() })
		x.origin.cut()
	})
	x.pump(visitor, x.origin.reader, postpone)
	x.origin.cut()
	_ = visitor.SetReadDeadline(time.Now())
	inbound.Wait()
}

func (x *exchange) pump(to net.Conn, from io.Reader, moved func()) {
	buffer := make([]byte, tunnelBufferBytes)
	for {
		n, err := from.Read(buffer)
		if n > 0 {
			moved()
			_ = to.SetWriteDeadline(time.Now().Add(x.config.StallTimeout))
			if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// watchSession cuts origin when the session ends. Once stop has returned it no longer will, so origin may be reused.
func watchSession(alive func(used bool) bool, used func() bool, origin *originConn) (stop func()) {
	if alive == nil {
		return func() {}
	}
	stopped := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		ticker := time.NewTicker(sessionCheckInterval)
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				if !alive(used()) {
					origin.cut()
					return
				}
			}
		}
	})
	return func() {
		close(stopped)
		watcher.Wait()
	}
}
