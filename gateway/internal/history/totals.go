package history

import (
	"maps"
	"time"
)

// Flow counts joins and admissions.
type Flow struct {
	Joined   uint64 `json:"joined"`
	Admitted uint64 `json:"admitted"`
}

func (f Flow) plus(other Flow) Flow {
	return Flow{f.Joined + other.Joined, f.Admitted + other.Admitted}
}

// since is zero for totals that have fallen, because the room's journal is new or has lost its end.
func (f Flow) since(earlier Flow) Flow {
	return Flow{f.Joined - min(earlier.Joined, f.Joined), f.Admitted - min(earlier.Admitted, f.Admitted)}
}

// Totals are the counts of a room, and of some of its sales, since each began.
//
// A gateway reports only these. The log takes the differences as it applies a row, so rows add up to the totals
// whichever gateways wrote them, and whatever minutes went unwritten.
type Totals struct {
	AsOf  time.Time       `json:"as_of"` // The time of the room's journal.
	Room  Flow            `json:"room"`
	Sales map[string]Flow `json:"sales,omitempty"`
}

// with returns the totals after later ones. Those of a gateway that lags change nothing. They have an earlier time and
// nothing new, whereas a room whose time was set back goes on counting.
func (t Totals) with(later Totals) Totals {
	if later.AsOf.Before(t.AsOf) && later.Room.since(t.Room) == (Flow{}) {
		return t
	}
	sales := map[string]Flow{}
	maps.Copy(sales, t.Sales)
	maps.Copy(sales, later.Sales)
	return Totals{later.AsOf, later.Room, sales}
}

// count gives a minute what its totals have gained over t, and returns the totals that are then accounted for.
func (t Totals) count(m *Minute) Totals {
	if m.Totals == nil {
		return t.countFormat1(m)
	}
	after := t.with(*m.Totals)
	m.Flow, m.Shares = after.Room.since(t.Room), map[string]Flow{}
	for sale := range m.Totals.Sales {
		m.Shares[sale] = after.Sales[sale].since(t.Sales[sale])
	}
	m.Totals = nil
	return after
}

// countFormat1 takes a row of release 0.1.0, which has its own differences and counts wholly for one sale.
func (t Totals) countFormat1(m *Minute) Totals {
	totals := Totals{AsOf: m.At, Room: Flow{m.JoinedTotal, m.AdmittedTotal}}
	if m.Sale != "" {
		m.Shares = map[string]Flow{m.Sale: m.Flow}
		totals.Sales = map[string]Flow{m.Sale: t.Sales[m.Sale].plus(m.Flow)}
	}
	m.JoinedTotal, m.AdmittedTotal = 0, 0
	return t.with(totals)
}
