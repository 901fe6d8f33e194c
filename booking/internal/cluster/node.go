// Package cluster makes one booking node of several. Each follows the PostgreSQL ledger in memory; the one that holds
// the lease writes it, and the others forward to that one.
//
// The lease only decides who tries. What keeps two writers apart is that a takeover is a ledger row.
package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/ledger"
)

const (
	// beat is how often an idle follower reads the ledger, and how often any node claims the lease.
	beat = 200 * time.Millisecond
	// shortestRound bounds the queries of a follower whose requests all wait for the ledger.
	shortestRound = 2 * time.Millisecond
)

// Config is what a Node needs.
type Config struct {
	DB     *database.DB
	Engine *engine.Engine
	// Write runs the engine, which has taken over, and all else that only the writer does, until ctx ends or the engine
	// stops.
	Write func(ctx context.Context) error
	// Key signs forwarded requests. It is the same on every node.
	Key []byte
	Log *slog.Logger
}

// Node is safe for concurrent use.
type Node struct {
	config Config
	// id names this process in the lease and in its forwarded requests, which sent counts.
	id        string
	sent      atomic.Uint64
	lease     lease
	transport *http.Transport
	// wake asks a follower to read the ledger now.
	wake  chan struct{}
	state atomic.Pointer[state]
	// shown is the furthest ledger row that a search fetched from the writer has reflected.
	shown atomic.Uint64
}

// state is never changed, only replaced, and only by Run.
type state struct {
	// current is a time up to which every commit is in memory. For the writer, that is the end of its lease.
	current time.Time
	writing bool
	// cutOff is whether the last attempt to read the ledger failed.
	cutOff bool
	// term is the newest writer that this node knows of.
	term *term
	// replaced is closed when there is a newer state.
	replaced chan struct{}
}

// term is one writer's time at the ledger.
type term struct {
	epoch  uint64
	writer string
	// over is done once a later writer is known.
	over context.Context
	end  context.CancelFunc
	// warned keeps a writer that cannot be reached to one line in the log.
	warned   sync.Once
	received received
}

func newTerm(position engine.Position) *term {
	over, end := context.WithCancel(context.Background())
	return &term{epoch: position.Epoch, writer: position.Writer, over: over, end: end}
}

// New returns a node that does nothing until Run.
func New(config Config) *Node {
	n := &Node{config: config, id: rand.Text(), transport: newTransport(), wake: make(chan struct{}, 1)}
	n.lease = lease{config.DB.Reserved, n.id}
	latest := newTerm(config.Engine.Position())
	n.state.Store(&state{current: time.Now().Add(-maxLag), term: latest, replaced: make(chan struct{})})
	return n
}

// Run follows and writes by turns until ctx ends, or until a fault that no waiting can mend.
func (n *Node) Run(ctx context.Context) error {
	defer n.transport.CloseIdleConnections()
	defer n.lease.release(ctx)
	for {
		leaseEnds, err := n.follow(ctx)
		if err == nil {
			err = n.write(ctx, leaseEnds)
		}
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// follow keeps the engine current until it has taken over, and returns when its lease ends.
func (n *Node) follow(ctx context.Context) (leaseEnds time.Time, err error) {
	var claimed time.Time
	for ctx.Err() == nil {
		started, before := time.Now(), n.state.Load()
		switch err := n.config.Engine.CatchUp(ctx); {
		case err == nil:
			if n.publish(state{current: started}); before.cutOff {
				n.config.Log.Info("this node follows the ledger again")
			}
		case !errors.Is(err, ledger.ErrPostgres):
			return time.Time{}, err
		case !before.cutOff && ctx.Err() == nil:
			n.config.Log.Error("this node cannot follow the ledger", "error", err)
			fallthrough
		default:
			n.publish(state{current: before.current, cutOff: true})
		}
		if !n.state.Load().cutOff && time.Since(claimed) >= beat && !n.config.Engine.Position().Outdated {
			claimed = time.Now()
			if leaseEnds, ok := n.takeOver(ctx); ok {
				return leaseEnds, nil
			}
		}
		time.Sleep(shortestRound - time.Since(started))
		select {
		case <-ctx.Done():
		case <-n.wake:
		case <-time.After(beat):
		}
	}
	return time.Time{}, ctx.Err()
}

func (n *Node) takeOver(ctx context.Context) (leaseEnds time.Time, ok bool) {
	leaseEnds, _ = n.lease.claim(ctx, time.Now().Add(leaseTime)) // Reading the ledger reports an outage.
	if leaseEnds.IsZero() {
		return leaseEnds, false
	}
	err := n.config.Engine.TakeOver(ctx)
	if err != nil && ctx.Err() == nil {
		n.config.Log.Warn("this node has the lease, but has not yet taken over the ledger", "error", err)
	}
	return leaseEnds, err == nil
}

// write returns once this node is no longer the writer.
func (n *Node) write(ctx context.Context, leaseEnds time.Time) (err error) {
	n.config.Log.Info("this node is the writer", "epoch", n.config.Engine.Position().Epoch)
	writing, stop := context.WithCancel(ctx)
	var writer sync.WaitGroup
	writer.Go(func() {
		defer stop()
		err = n.config.Write(writing)
	})
	for writing.Err() == nil && time.Now().Before(leaseEnds) {
		n.publish(state{current: leaseEnds, writing: true})
		select {
		case <-writing.Done():
		case <-time.After(beat):
			if ends, err := n.lease.claim(writing, leaseEnds); err == nil {
				leaseEnds = ends
			}
		}
	}
	n.publish(state{current: time.Now().Add(-leaseTime)})
	stop()
	writer.Wait()
	if ctx.Err() == nil {
		n.config.Log.Warn("this node is no longer the writer")
	}
	if errors.Is(err, engine.ErrDeposed) || errors.Is(err, engine.ErrUncertain) {
		return nil
	}
	return err
}

func (n *Node) publish(next state) {
	before, position := n.state.Load(), n.config.Engine.Position()
	next.term, next.replaced = before.term, make(chan struct{})
	if position.Epoch != before.term.epoch {
		next.term = newTerm(position)
		defer before.term.end()
	}
	n.state.Store(&next)
	close(before.replaced)
}

// leads reports whether no other node can be writing.
func (s *state) leads() bool { return s.writing && time.Now().Before(s.current) }
