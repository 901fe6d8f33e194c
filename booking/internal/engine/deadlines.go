package engine

import (
	"container/heap"
	"slices"
)

// deadline is an order's Deadline, in Unix milliseconds. It stays in the heap if the order ends sooner.
type deadline struct {
	at int64
	id uint64
}

// deadlines is a heap with the earliest first.
type deadlines []deadline

func (h deadlines) Len() int           { return len(h) }
func (h deadlines) Less(i, j int) bool { return h[i].at < h[j].at }
func (h deadlines) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *deadlines) Push(x any)        { *h = append(*h, x.(deadline)) }

func (h *deadlines) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func (h *deadlines) add(d deadline)    { heap.Push(h, d) }
func (h *deadlines) take() deadline    { return heap.Pop(h).(deadline) }
func (h deadlines) due(now int64) bool { return len(h) > 0 && h[0].at <= now }

// keep drops the deadlines of other orders, which a replay would otherwise leave for the writer to take one by one.
func (h *deadlines) keep(order func(id uint64) bool) {
	*h = slices.Clone(slices.DeleteFunc(*h, func(d deadline) bool { return !order(d.id) }))
	heap.Init(h)
}
