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
	watchInterval     = time.Second
	tunnelBufferBytes = 4 << 10
)

// tunnel joins the visitor's connection to the origin's once the handler has returned.
// It sends the 101 itself: the server skips a hijack when its own write fails or it is draining, and the
// exchange would never end.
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
	defer watch(x.origin, func() bool { return x.sessionLives(used.Swap(false)) })()

	if _, err := visitor.Write(x.ctx.Response.Header.Header()); err != nil {
		return
	}
	// The origin's read deadline measures silence in both directions, so the visitor's side needs none.
	postpone := func() { _ = x.origin.SetReadDeadline(time.Now().Add(x.config.quietTimeout)) }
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

func (x *exchange) sessionLives(used bool) bool { return x.visit.Alive == nil || x.visit.Alive(used) }

// watch cuts origin when it is no longer wanted. Once stop has returned it no longer will, so origin may be reused.
func watch(origin *originConn, wanted func() bool) (stop func()) {
	stopped := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		ticker := time.NewTicker(watchInterval)
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				if !wanted() {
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
