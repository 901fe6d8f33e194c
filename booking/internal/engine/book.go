package engine

import (
	"fmt"
	"slices"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/seats"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// book is what the ledger's rows add up to. Its indexes hold order ids, oldest first.
type book struct {
	atlas
	seq    uint64
	epoch  uint64
	writer string
	lastID uint64

	orders     map[uint64]*order.Order
	byKey      map[[16]byte]uint64
	byAccount  map[int64][]uint64
	byDocument map[order.Hash][]uint64
	unpaid     map[uint64]int // By buyer.
	runs       map[timetable.Run]*run
	states     map[order.State]int
	deadlines  deadlines
	owing      map[uint64]struct{}
	notices    []Notice
	displaced  map[uint64][]Displacement
}

// run exists from the first order or decision about it.
type run struct {
	status ledger.RunStatus
	// train is nil if the fleet no longer has one for the run.
	train    *seats.Train
	orders   []uint64
	waitlist []uint64
}

func newBook(t *timetable.Timetable, f *fleet.Fleet) *book {
	return &book{
		atlas:      atlas{timetable: t, fleet: f, known: map[string]location{}},
		orders:     map[uint64]*order.Order{},
		byKey:      map[[16]byte]uint64{},
		byAccount:  map[int64][]uint64{},
		byDocument: map[order.Hash][]uint64{},
		unpaid:     map[uint64]int{},
		runs:       map[timetable.Run]*run{},
		states:     map[order.State]int{},
		owing:      map[uint64]struct{}{},
		displaced:  map[uint64][]Displacement{},
	}
}

// apply adds row seq, and returns the order that it replaces, if any.
func (b *book) apply(seq uint64, entry ledger.Entry) (before *order.Order, err error) {
	if err := checkNext(b.seq, seq); err != nil {
		return nil, err
	}
	b.seq = seq
	switch {
	case entry.Order != nil:
		return b.applyOrder(entry.Order), nil
	case entry.Run != nil:
		if found, ok := b.timetable.Run(entry.Run.Run); ok {
			r := b.run(found)
			keepCars(r.train, r.status.KeptCars, entry.Run.KeptCars)
			r.status = *entry.Run
		}
	case entry.Epoch != 0:
		b.epoch, b.writer = entry.Epoch, entry.Writer
	default:
		b.notices = slices.DeleteFunc(b.notices, func(n Notice) bool { return n.Seq <= entry.Notified })
	}
	return nil, nil
}

func checkNext(last, seq uint64) error {
	if seq != last+1 {
		return fmt.Errorf("row %d is missing: restore the database from a backup", last+1)
	}
	return nil
}

func (b *book) applyOrder(o *order.Order) *order.Order {
	id := o.Number.ID
	before := b.orders[id]
	if o.Personal != nil && o.Personal.Sealed == nil { // It is in an earlier row, or erased.
		o.Personal = nil
		if before != nil {
			o.Personal = before.Personal
		}
	}
	b.orders[id] = o
	b.states[o.State]++
	if before == nil {
		b.byKey[o.Key], b.lastID = id, max(b.lastID, id)
	} else {
		b.states[before.State]--
	}
	if o.State == order.Rejected {
		return nil
	}
	b.indexPeople(before, o)
	b.indexRuns(before, o)
	b.seat(before, o)
	if o.Unpaid() && (before == nil || before.Deadline != o.Deadline) {
		b.deadlines.add(deadline{o.Deadline, id})
	}
	if o.Owes() {
		b.owing[id] = struct{}{}
	} else {
		delete(b.owing, id)
	}
	if kind, ok := order.NoticeOf(before, o); ok {
		b.notices = append(b.notices, Notice{Seq: b.seq, Kind: kind, Order: o})
	}
	return before
}

func (b *book) indexPeople(before, o *order.Order) {
	id := o.Number.ID
	if change := unpaidChange(before, o); change != 0 {
		if b.unpaid[o.Buyer] += change; b.unpaid[o.Buyer] == 0 {
			delete(b.unpaid, o.Buyer)
		}
	}
	switch {
	case before == nil && o.Account != 0:
		b.byAccount[o.Account] = append(b.byAccount[o.Account], id)
	case before != nil && before.Account != o.Account:
		unlist(b.byAccount, before.Account, id)
	}
	switch {
	case before == nil && travels(o):
		for _, document := range o.Personal.Documents {
			b.byDocument[document] = append(b.byDocument[document], id)
		}
	case before != nil && travels(before) && !travels(o):
		for _, document := range before.Personal.Documents {
			unlist(b.byDocument, document, id)
		}
	}
}

func (b *book) indexRuns(before, o *order.Order) {
	if before != nil && (before.State != order.Waitlisted || o.State == order.Waitlisted) {
		return
	}
	for _, ride := range o.Rides {
		at := b.locate(ride.ID)
		if !at.found {
			continue
		}
		r := b.run(at.Run)
		if before != nil {
			r.waitlist = slices.DeleteFunc(r.waitlist, func(id uint64) bool { return id == o.Number.ID })
			continue
		}
		r.orders = append(r.orders, o.Number.ID)
		if o.State == order.Waitlisted {
			r.waitlist = append(r.waitlist, o.Number.ID)
		}
	}
}

func (b *book) run(key timetable.Run) *run {
	r := b.runs[key]
	if r == nil {
		r = &run{train: b.newTrain(key)}
		b.runs[key] = r
	}
	return r
}

// travels reports whether the order's passengers are known, and have or once had a claim to travel on it.
func travels(o *order.Order) bool {
	return o.Personal != nil && o.State != order.Cancelled && o.State != order.Expired
}

func unpaidChange(before, after *order.Order) int {
	switch was := before != nil && before.Unpaid(); {
	case after.Unpaid() && !was:
		return 1
	case was && !after.Unpaid():
		return -1
	}
	return 0
}

func unlist[K comparable](index map[K][]uint64, key K, id uint64) {
	if index[key] = slices.DeleteFunc(index[key], func(listed uint64) bool { return listed == id }); len(index[key]) == 0 {
		delete(index, key)
	}
}
