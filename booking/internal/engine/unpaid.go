package engine

import "github.com/stanchion/stanchion/booking/internal/order"

// holder is whom unpaid orders count against: a buyer, or a waiting-room session, however many accounts it uses.
type holder struct {
	buyer   uint64
	session string
}

func holdersOf(o *order.Order) []holder {
	if o.Session == "" {
		return []holder{{buyer: o.Buyer}}
	}
	return []holder{{buyer: o.Buyer}, {session: o.Session}}
}

func sameHolder(a, b *order.Order) bool {
	return a.Buyer == b.Buyer || a.Session != "" && a.Session == b.Session
}

// unpaidCounts counts holds and waitlisted orders.
type unpaidCounts map[holder]int

// follow counts a change to an order. Before is nil for a new one.
func (counts unpaidCounts) follow(before, after *order.Order) {
	if was := before != nil && before.Unpaid(); was == after.Unpaid() {
		return
	}
	change := -1
	if after.Unpaid() {
		change = 1
	}
	for _, h := range holdersOf(after) {
		if counts[h] += change; counts[h] == 0 {
			delete(counts, h)
		}
	}
}

func (d *draft) tooManyUnpaid(o *order.Order) bool {
	for _, h := range holdersOf(o) {
		if d.state.unpaid[h]+d.unpaid[h] >= d.terms.MaxUnpaid {
			return true
		}
	}
	return false
}
