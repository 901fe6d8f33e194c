package accounts

import (
	"net/http"
	"runtime"

	"github.com/stanchion/stanchion/internal/problem"
)

const waitersPerTurn = 64

// gate keeps password work to a quarter of the cores, or one, so that a flood of logins cannot stall orders.
type gate struct {
	inside  chan struct{} // Running or waiting.
	running chan struct{}
}

func newGate() *gate {
	turns := max(1, runtime.GOMAXPROCS(0)/4)
	return &gate{make(chan struct{}, turns*(1+waitersPerTurn)), make(chan struct{}, turns)}
}

func (g *gate) guard(next route) route {
	return func(c *call) (any, error) {
		select {
		case g.inside <- struct{}{}:
			defer func() { <-g.inside }()
		default:
			c.response.Header().Set("Retry-After", "2")
			return nil, problem.New(http.StatusServiceUnavailable, "busy", "Many people are logging in. Try again in a moment, or buy as a guest.")
		}
		select {
		case g.running <- struct{}{}:
			defer func() { <-g.running }()
			return next(c)
		case <-c.Context().Done():
			return nil, c.Context().Err()
		}
	}
}
