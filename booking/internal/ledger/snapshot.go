package ledger

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// Snapshot is the rows up to Seq that still count. Applying them gives what applying every row would.
type Snapshot struct {
	Totals
	// Facts has the last row about each Subject, in the ledger's order.
	Facts []Fact
	// Orders has the last row of each order, in the order in which they were placed.
	Orders []OrderRow
}

// Totals is what depends on rows that no longer count.
type Totals struct {
	Seq, LastID uint64
	Day         timetable.Date
	// States counts every order that was ever stored.
	States map[order.State]int
}

// Fact is an entry, and the row that has it.
type Fact struct {
	Seq uint64
	Entry
}

// OrderRow is an order with its personal data, and the row that has it as it stands.
type OrderRow struct {
	Seq   uint64
	Order *order.Order
}

// Horizon says what is in the archive: each settled order and each fact that is for service dates before Before, and
// that has not changed since row Through.
type Horizon struct {
	Before  timetable.Date
	Through uint64
}

// Split parts what stays in memory from what lies behind a horizon.
func (s Snapshot) Split(h Horizon) (live, over Snapshot) {
	live.Totals = s.Totals
	before := h.Before.String()
	for _, fact := range s.Facts {
		if day := fact.Subject().Day; day != "" && day < before && fact.Seq <= h.Through {
			over.Facts = append(over.Facts, fact)
		} else {
			live.Facts = append(live.Facts, fact)
		}
	}
	for _, row := range s.Orders {
		if row.Order.LastDay() < before && row.Seq <= h.Through && row.Order.Settled() {
			over.Orders = append(over.Orders, row)
		} else {
			live.Orders = append(live.Orders, row)
		}
	}
	return live, over
}

// Empty reports whether the snapshot has no rows.
func (s Snapshot) Empty() bool { return len(s.Facts)+len(s.Orders) == 0 }

// Checkpoint is a snapshot as it is stored. It has only the numbers of the rows, so erasing personal data and changing
// its key need not know of it.
type Checkpoint struct {
	Totals
	// Rows lists the facts, and then the orders.
	Rows []uint64
}

// Checkpoint lists the snapshot's rows.
func (s Snapshot) Checkpoint() Checkpoint {
	rows := make([]uint64, 0, len(s.Facts)+len(s.Orders))
	for _, fact := range s.Facts {
		rows = append(rows, fact.Seq)
	}
	for _, row := range s.Orders {
		rows = append(rows, row.Seq)
	}
	return Checkpoint{s.Totals, rows}
}

// Encode ties the checkpoint to one ledger by last, which is the body of row Seq.
func (c Checkpoint) Encode(last []byte) []byte {
	w := make(writer, 0, 2*len(c.Rows)+256)
	w.uint(formatVersion)
	w.bytes(checksumOf(last))
	w.uint(c.LastID)
	w.int(int64(c.Day))
	w.count(len(c.States))
	for _, state := range slices.Sorted(maps.Keys(c.States)) {
		w.text(string(state))
		w.count(c.States[state])
	}
	w.count(len(c.Rows))
	previous := uint64(0)
	for _, seq := range c.Rows {
		w.int(int64(seq - previous))
		previous = seq
	}
	return w.finish(c.Seq)
}

// DecodeCheckpoint undoes Encode, for the checkpoint at row seq.
func DecodeCheckpoint(seq uint64, encoded, last []byte) (Checkpoint, error) {
	r := open(seq, encoded)
	version, checksum := r.uint(), r.bytes()
	c := Checkpoint{Totals: Totals{seq, r.uint(), timetable.Date(r.int()), map[order.State]int{}}}
	for range r.count() {
		state := order.State(r.text())
		c.States[state] = int(r.uint())
	}
	previous := uint64(0)
	c.Rows = list(&r, nil, func(row *uint64) {
		previous += uint64(r.int())
		*row = previous
	})
	switch {
	case r.done() != nil || version != formatVersion:
		return Checkpoint{}, fmt.Errorf("the checkpoint at row %d is damaged, or from another release", seq)
	case !slices.Equal(checksum, checksumOf(last)):
		return Checkpoint{}, fmt.Errorf("the checkpoint at row %d is of another ledger", seq)
	}
	return c, nil
}

func checksumOf(body []byte) []byte { return body[max(len(body)-crc32.Size, 0):] }
