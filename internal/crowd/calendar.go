package crowd

const (
	slotMillis = 50
	slots      = 1024
)

// calendar is a timing wheel of visitors. One planned beyond its horizon comes up early, and is added again.
type calendar struct {
	slots [slots][]int32
	next  int64 // The first slot not yet run, counted from the start.
}

func (c *calendar) add(id int32, at int64) {
	slot := &c.slots[min(max((at+slotMillis-1)/slotMillis, c.next), c.next+slots-2)%slots]
	*slot = append(*slot, id)
}

func (c *calendar) advance(now int64, each func(ids []int32)) {
	for c.next*slotMillis <= now {
		slot := &c.slots[c.next%slots]
		c.next++
		each(*slot)
		*slot = (*slot)[:0]
	}
}
