package queue

import (
	"math/bits"
	"sync/atomic"
)

// index is a Fenwick tree over the chunks' counts.
// It makes "how many are ahead of me" a dozen loads in a line of any length.
type index [][sets]atomic.Int32

func (x index) add(slot int, change counts) {
	for set, by := range change {
		if by == 0 {
			continue
		}
		for i := slot; i < len(x); i |= i + 1 {
			x[i][set].Add(by)
		}
	}
}

// before sums the chunks below slot.
func (x index) before(slot int) counts {
	var a, b, e int32
	for i := slot; i > 0; i &= i - 1 {
		node := &x[i-1]
		a, b, e = a+node[live].Load(), b+node[present].Load(), e+node[expected].Load()
	}
	return counts{a, b, e}
}

// find returns the slot of the chunk that has a set's member number n, counted from 0, or len(x) if there are too few.
func (x index) find(set, n int) int {
	slot := 0
	for step := 1 << bits.Len(uint(len(x))); step > 0; step >>= 1 {
		if slot+step > len(x) {
			continue
		}
		if size := int(x[slot+step-1][set].Load()); size <= n {
			slot, n = slot+step, n-size
		}
	}
	return slot
}
