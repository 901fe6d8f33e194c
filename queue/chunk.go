package queue

import (
	"math/bits"
	"slices"
	"sync"
)

const chunkPlaces = 2048

// The sets of places that a line counts.
const (
	live     = iota
	present  // Will poll within the next interval.
	expected // Has been in touch lately, so is likely to come when called: the present, and hidden tabs.
	sets
)

type counts [sets]int32

// chunk is a run of places, at 10.6 bytes each. It holds no pointer, so the collector never scans it.
type chunk struct {
	lock      sync.Mutex // Guards the soft state: everything but places and the live set.
	hasNews   bool
	members   [chunkPlaces / 64][sets]uint64
	news      [chunkPlaces / 64]uint64 // Places heard from since the last call of News.
	places    [chunkPlaces]uint32      // A tag, then a State.
	deadlines [chunkPlaces]uint16      // With contacts, a packed contact.
	contacts  [chunkPlaces]uint32
}

func (c *chunk) state(i int) State { return State(c.places[i] & (1<<stateBits - 1)) }

func (c *chunk) has(set, i int) bool { return c.members[i/64][set]>>(i%64)&1 == 1 }

// put makes place i a member of a set or not, and returns the change in the set's size.
func (c *chunk) put(set, i int, member bool) int32 {
	if c.has(set, i) == member {
		return 0
	}
	c.members[i/64][set] ^= 1 << (i % 64)
	if member {
		return 1
	}
	return -1
}

// before counts the members of each set among the first n places.
func (c *chunk) before(n int) counts {
	var a, b, e int
	for w := range c.members[:n/64] {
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

// grow adds a chunk at the tail. When the index is full it first drops the freed chunks at the head, as a ring would wrap.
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
	if (number+1)*chunkPlaces > l.tail || slices.ContainsFunc(l.chunks[slot].members[:], func(w [sets]uint64) bool { return w[live] != 0 }) {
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
