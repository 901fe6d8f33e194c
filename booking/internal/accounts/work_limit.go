package accounts

import (
	"net/http"
	"runtime"

	"github.com/stanchion/stanchion/internal/problem"
)

const waitersPerTurn = 64

var errBusy = problem.New(http.StatusServiceUnavailable, "busy",
	"Many people are logging in. Try again in a moment, or buy as a guest.")

// workLimit keeps password work to a quarter of the cores, or one, so that a flood of logins cannot stall orders.
type workLimit struct {
	inside  chan struct{} // Running or waiting.
	running chan struct{}
}

func newWorkLimit() *workLimit {
	turns := max(1, runtime.GOMAXPROCS(0)/4)
	return &workLimit{make(chan struct{}, turns*(1+waitersPerTurn)), make(chan struct{}, turns)}
}

func (l *workLimit) limit(next handler) handler {
	return func(c *call) (any, error) {
		select {
		case l.inside <- struct{}{}:
			defer func() { <-l.inside }()
		default:
			c.response.Header().Set("Retry-After", "2")
			return nil, errBusy
		}
		select {
		case l.running <- struct{}{}:
			defer func() { <-l.running }()
			return next(c)
		case <-c.Context().Done():
			return nil, c.Context().Err()
		}
	}
}
