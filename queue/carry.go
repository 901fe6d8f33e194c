package queue

import "math"

// CarryInto gives each live place a waiting place at the back of another line, with its tag and its presence.
// It returns their ranks in this line, ascending. It needs both lines to itself.
func (l *Line) CarryInto(to *Line, now int64) (ranks []uint64) {
	for slot, c := range l.chunks {
		for i := 0; c != nil && i < chunkPlaces; i++ {
			if !c.has(live, i) {
				continue
			}
			ticket, _ := to.Join(c.tag(i), math.MaxInt32) // It has room for as many as this line.
			ranks = append(ranks, l.rankAt(slot, i))
			if c.has(present, i) || c.has(expected, i) {
				to.Touch(ticket.Number, now, c.relay(i, now))
			}
		}
	}
	return ranks
}
