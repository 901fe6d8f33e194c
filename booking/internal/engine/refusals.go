package engine

import "github.com/stanchion/stanchion/booking/internal/order"

// maxRefusals is several full queues, so a buyer who was told that their order is queued has time to ask what came of
// it.
const maxRefusals = 8 * maxQueue

// refusals remembers the writer's latest rejected orders. They are not stored, or anyone could fill the disk.
// One that is forgotten never happened: its number is unknown, and its key is decided afresh.
type refusals struct {
	byKey map[[16]byte]*order.Order
	byID  map[uint64]*order.Order
	// oldestFirst has at most maxRefusals.
	oldestFirst []*order.Order
}

func (r *refusals) add(o *order.Order) {
	if r.byKey == nil {
		r.byKey, r.byID = map[[16]byte]*order.Order{}, map[uint64]*order.Order{}
	}
	if len(r.oldestFirst) == maxRefusals {
		delete(r.byKey, r.oldestFirst[0].Key)
		delete(r.byID, r.oldestFirst[0].Number.ID)
		r.oldestFirst = r.oldestFirst[1:]
	}
	r.byKey[o.Key], r.byID[o.Number.ID], r.oldestFirst = o, o, append(r.oldestFirst, o)
}
