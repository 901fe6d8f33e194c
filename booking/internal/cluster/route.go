package cluster

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	// maxLag is how far behind the ledger a search may be.
	maxLag = time.Second
	// ledgerPatience is how long a request waits for this node to catch up before it goes to the writer.
	ledgerPatience = 500 * time.Millisecond
	// writerPatience is how long a request waits for there to be a writer. It outlasts a takeover.
	writerPatience = 5 * time.Second
	forwardTimeout = 30 * time.Second
)

var errUnavailable = problem.New(http.StatusServiceUnavailable, "unavailable",
	"No booking node can do this just now. Send the same request again shortly.")

// Serve returns a handler that has the route answered by this node or by the writer, as it needs.
func (n *Node) Serve(r route.Route) http.Handler {
	switch r.Needs {
	case route.ThisNode:
		return r.Handler
	case route.Recent:
		return n.recent(r.Handler)
	case route.Current:
		return n.current(r.Handler)
	}
	return n.unlessWriter(r.Handler, func(w http.ResponseWriter, c *call) {
		n.deliver(w, c, r.Handler, r.Needs == route.WriterRepeatable)
	})
}

// recent serves reads that may lag by a second. A node that has fallen further behind asks the writer, and if there is
// none, as when PostgreSQL is down, it answers with an Age. No answer is older than one that it has given before.
func (n *Node) recent(local http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		recent := n.catchUp(r.Context(), time.Now().Add(-maxLag))
		recent = recent && (!n.behindShown() || n.catchUp(r.Context(), time.Now()))
		if n.foreign() {
			n.deliver(w, &call{Request: r}, local, true)
			return
		} else if recent {
			local.ServeHTTP(w, r)
			return
		}
		s := n.state.Load()
		ctx, cancel := context.WithTimeout(r.Context(), maxLag)
		defer cancel()
		if a, err := n.forward(ctx, &call{Request: r}, s.term); err == nil {
			for shown := n.shown.Load(); shown < a.row && !n.shown.CompareAndSwap(shown, a.row); {
				shown = n.shown.Load()
			}
			a.send(w)
		} else if n.behindShown() {
			refuse(w)
		} else {
			w.Header().Set("Age", strconv.Itoa(int(max(time.Since(s.current), maxLag)/time.Second)))
			local.ServeHTTP(w, r)
		}
	})
}

// current has a follower catch up and answer what it can, such as an order that it knows or a train that is sold out.
func (n *Node) current(local http.Handler) http.Handler {
	return n.unlessWriter(local, func(w http.ResponseWriter, c *call) {
		if n.catchUp(c.Context(), time.Now()) && !n.foreign() {
			if a := c.run(local); !a.needsWriter {
				a.send(w)
				return
			}
			c.tried = true
		}
		n.deliver(w, c, local, true)
	})
}

func (n *Node) unlessWriter(local http.Handler, asFollower func(http.ResponseWriter, *call)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n.state.Load().leads() {
			local.ServeHTTP(w, r)
		} else if c := read(w, r); c != nil {
			asFollower(w, c)
		}
	})
}

// deliver takes a request to the writer, waiting through a takeover, which may make this node the writer.
func (n *Node) deliver(w http.ResponseWriter, c *call, local http.Handler, repeatable bool) {
	ctx, cancel := context.WithTimeout(c.Context(), forwardTimeout)
	defer cancel()
	for deadline := time.Now().Add(writerPatience); ctx.Err() == nil; {
		s := n.state.Load()
		if s.leads() {
			c.run(local).send(w)
			return
		}
		a, err := n.forward(ctx, c, s.term)
		if err == nil {
			a.send(w)
			return
		} else if !repeatable && !errors.Is(err, errUndelivered) {
			break
		} else if time.Now().After(deadline) {
			s.term.warned.Do(func() {
				n.config.Log.Error("the writer cannot be reached: check PostgreSQL, and each node's --advertise",
					"writer", s.term.writer, "error", err)
			})
			break
		}
		select {
		case <-s.term.over.Done():
		case <-ctx.Done():
		case <-time.After(beat):
		}
	}
	refuse(w)
}

// catchUp reports whether memory has every commit up to a time. Requests that wait together share one read.
func (n *Node) catchUp(ctx context.Context, until time.Time) bool {
	s := n.state.Load()
	if !s.current.Before(until) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, ledgerPatience)
	defer cancel()
	for ; s.current.Before(until); s = n.state.Load() {
		if s.cutOff {
			return false
		}
		select {
		case n.wake <- struct{}{}:
		default:
		}
		select {
		case <-s.replaced:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// foreign reports whether this node's timetable or fleet is not the cluster's, so that only the writer may answer.
func (n *Node) foreign() bool { return n.config.Engine.Position().Foreign }

func (n *Node) behindShown() bool { return n.config.Engine.Position().Seq < n.shown.Load() }

func refuse(w http.ResponseWriter) {
	w.Header().Set("Retry-After", "1")
	errUnavailable.Write(w)
}
