package tickets

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/stanchion/stanchion/booking/internal/order"
)

// An order's PDF may be asked for printBurst times at once, and then once in each PrintPause.
const (
	printBurst = 10
	PrintPause = 10 * time.Second

	maxPrintCounts = 16384
)

// ErrPrintedTooOften is answered by waiting for PrintPause.
var ErrPrintedTooOften = errors.New("this order's tickets have been printed too often")

// printer makes one PDF at a time, so that they take at most a core, and keeps any one order from filling that time.
type printer struct {
	busy   chan struct{}
	mutex  sync.Mutex
	counts map[order.Number]*rate.Limiter
}

func newPrinter() *printer {
	return &printer{busy: make(chan struct{}, 1), counts: map[order.Number]*rate.Limiter{}}
}

func (p *printer) print(ctx context.Context, number order.Number, render func() ([]byte, error)) ([]byte, error) {
	if !p.allow(number, time.Now()) {
		return nil, ErrPrintedTooOften
	}
	select {
	case p.busy <- struct{}{}:
		defer func() { <-p.busy }()
		return render()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *printer) allow(number order.Number, now time.Time) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.counts[number] == nil {
		if len(p.counts) == maxPrintCounts {
			clear(p.counts)
		}
		p.counts[number] = rate.NewLimiter(rate.Every(PrintPause), printBurst)
	}
	return p.counts[number].AllowN(now, 1)
}
