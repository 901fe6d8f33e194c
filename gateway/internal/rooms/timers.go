package rooms

import (
	"context"
	"sync"
	"time"
)

// timers repeat tasks, each on a goroutine of its own, so that one which waits holds up no other.
type timers struct {
	tasks   []task
	cancel  context.CancelFunc
	running sync.WaitGroup
}

type task struct {
	every time.Duration
	do    func(context.Context)
}

func (t *timers) add(every time.Duration, do func(context.Context)) {
	t.tasks = append(t.tasks, task{every, do})
}

// start does nothing the second time.
func (t *timers) start() {
	if t.cancel != nil {
		return
	}
	var ctx context.Context
	ctx, t.cancel = context.WithCancel(context.Background())
	for _, each := range t.tasks {
		t.running.Go(func() {
			for ticks := time.Tick(each.every); ; {
				select {
				case <-ctx.Done():
					return
				case <-ticks:
					each.do(ctx)
				}
			}
		})
	}
}

func (t *timers) once(ctx context.Context) {
	for _, each := range t.tasks {
		each.do(ctx)
	}
}

func (t *timers) stop() {
	if t.cancel != nil {
		t.cancel()
	}
	t.running.Wait()
}
