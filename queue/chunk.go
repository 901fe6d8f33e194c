package queue

import (
	"math/bits"
	"sync"
)

const (
	chunkPlaces = 2048
	groupPlaces = 256
)

// The sets of places that a line counts.
const (
	live     = iota
	present  // Will poll within the next interval.
	expected // Has been in touch lately, so is likely to come when called: the present, and hidden tabs.
	sets
)

type counts [sets]int32

// chunk is a run of places, at 10.6 bytes each. It holds no pointer, so the collector never scans it.
// A poll in a long line is paid for in cache misses, so it reads little: the first 64 bytes, one group's members and
// one cell.
type chunk struct {
	lock    sync.Mutex // Guards the soft state: everything but places and the live set.
	hasNews bool
	groups  [chunkPlaces / groupPlaces][sets]int16 // The sets' sizes in each group.
	members [chunkPlaces / 64][sets]uint64
	news    [chunkPlaces / 64]uint64 // Places heard from since the last call of News.
	cells   [chunkPlaces]cell
}

// cell has its 32-bit values in halves, which keeps it to 10 bytes.
type cell struct {
	place    halves // A tag, then a State.
	contact  halves // With deadline, a packed contact.
	deadline uint16
}

type halves [2]uint16

func (h *halves) get() uint32  { return uint32(h[0]) | uint32(h[1])<<16 }
func (h *halves) set(n uint32) { h[0], h[1] = uint16(n), uint16(n>>16) }

func (c *chunk) state(i int) State { return State(c.cells[i].place.get() & (1<<stateBits - 1)) }

func (c *chunk) tag(i int) uint32 { return c.cells[i].place.get() >> stateBits }

func (c *chunk) has(set, i int) bool { return c.members[i/64][set]>>(i%64)&1 == 1 }

// put makes place i a member of a set or not, and returns the change in the set's size.
func (c *chunk) put(set, i int, member bool) int32 {
	if c.has(set, i) == member {
		return 0
	}
	c.members[i/64][set] ^= 1 << (i % 64)
	var change int16 = -1
	if member {
		change = 1
	}
	c.groups[i/groupPlaces][set] += change
	return int32(change)
}

// before counts the members of each set among the first n places.
func (c *chunk) before(n int) counts {
	var a, b, e int
	for g := range n / groupPlaces {
		group := &c.groups[g]
		a, b, e = a+int(group[live]), b+int(group[present]), e+int(group[expected])
	}
	for w := n / groupPlaces * (groupPlaces / 64); w < n/64; w++ {
		word := &c.members[w]
		a, b, e = a+bits.OnesCount64(word[live]), b+bits.OnesCount64(word[present]), e+bits.OnesCount64(word[expected])
	}
	if n%64 != 0 {
		word, shift := &c.members[n/64], 64-n%64
		a += bits.OnesCount64(word[live] << shift)
		b += bits.OnesCount64(word[present] << shift)
		e += bits.OnesCount64(word[expected] << shift)
	}
	return counts{int32(a), int32(b), int32(e)}
}

// grow adds a chunk at the tail. When the index is full it first drops the freed chunks at the head, as a ring would
// wrap.
func (l *Line) grow() {
	if len(l.chunks) == len(l.index) {
		for len(l.chunks) > 0 && l.chunks[0] == nil {
			l.chunks, l.first = l.chunks[1:], l.first+1
		}
		l.reindex()
	}
	l.chunks = append(l.chunks, new(chunk))
	l.inUse++
}

func (l *Line) reindex() {
	l.index = make(index, 2*len(l.chunks)+8)
	for slot, c := range l.chunks {
		if c != nil {
			l.index.add(slot, c.before(chunkPlaces))
		}
	}
}

// retireIfDead notes that a chunk will never hold a live place again, and frees the one that has been dead longest.
func (l *Line) retireIfDead(slot int) {
	number := l.first + uint64(slot)
	if (number+1)*chunkPlaces > l.tail || l.chunks[slot].before(chunkPlaces)[live] > 0 {
		return
	}
	l.inUse--
	if l.dead = append(l.dead, number); len(l.dead) > keptDeadChunks {
		if !l.keepsAll {
			l.chunks[l.dead[0]-l.first] = nil
		}
		l.dead = l.dead[1:]
	}
}
