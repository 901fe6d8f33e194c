package front

import (
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/stanchion/stanchion/internal/socket"
)

// step is what a connection does after an inline read.
type step int

const (
	stay step = iota
	handOver
	disconnect
)

// loop serves the connection until it closes or has been handed over once. The timeout is for its next request.
func (c *conn) loop(timeout time.Duration) {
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
		case next == handOver:
			if c.handOver() {
				go c.loop(timeout) // On a new stack, because the handover has grown this one.
			}
			return
		case errors.Is(err, os.ErrDeadlineExceeded) && c.used && !c.server.draining.Load():
		default:
			_ = c.Close()
			return
		}
	}
}

// servePlain costs two system calls a request. It stays inside one RawConn.Read, so no readiness is lost between
// requests, and a short read proves the socket empty without the third call that net.Conn would make.
func (c *conn) servePlain() (next step, err error) {
	raw, err := c.socket.SyscallConn()
	if err != nil {
		return disconnect, err
	}
	err = raw.Read(func(fd uintptr) (done bool) {
		next = c.serveReady(fd)
		return next != stay
	})
	return next, err
}

func (c *conn) serveReady(fd uintptr) step {
	s := responders.Get().(*responder)
	defer responders.Put(s)
	n, err := socket.Receive(fd, s.in[:])
	if n == 0 {
		return afterEmptyRead(err)
	}
	next := s.serve(c, n)
	if next == handOver {
		return handOver
	}
	if sent := socket.Send(fd, s.out); sent < len(s.out) {
		if _, err := c.Write(s.out[sent:]); err != nil {
			return disconnect
		}
	}
	return next
}

func afterEmptyRead(err error) step {
	if errors.Is(err, syscall.EAGAIN) {
		return stay
	}
	return disconnect
}

func (c *conn) serveEncrypted() (next step, err error) {
	var first [1]byte
	for next == stay && err == nil {
		if _, err = c.Conn.Read(first[:]); err != nil {
			break
		}
		s := responders.Get().(*responder)
		s.in[0] = first[0]
		n, _ := c.readBy(s.in[1:], time.Now()) // Only what has arrived already.
		if next = s.serve(c, 1+n); next != handOver {
			_, err = c.Write(s.out)
		}
		_ = c.SetReadDeadline(time.Now().Add(c.server.config.IdleTimeout))
		c.used = false // The deadline is fresh.
		responders.Put(s)
	}
	return next, err
}
