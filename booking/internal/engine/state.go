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

// state is what the ledger's rows add up to. Its indexes hold order ids, oldest first.
type state struct {
	locator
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

func newState(t *timetable.Timetable, f *fleet.Fleet) *state {
	return &state{
		locator:    locator{timetable: t, fleet: f, known: map[string]location{}},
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
func (s *state) apply(seq uint64, entry ledger.Entry) (before *order.Order, err error) {
	if err := checkNext(s.seq, seq); err != nil {
		return nil, err
	}
	s.seq = seq
	switch {
	case entry.Order != nil:
		return s.applyOrder(entry.Order), nil
	case entry.Run != nil:
		if found, ok := s.timetable.Run(entry.Run.Run); ok {
			r := s.run(found)
			keepCars(r.train, r.status.KeptCars, entry.Run.KeptCars)
			r.status = *entry.Run
		}
	case entry.Epoch != 0:
		s.epoch, s.writer = entry.Epoch, entry.Writer
	default:
		s.notices = slices.DeleteFunc(s.notices, func(n Notice) bool { return n.Seq <= entry.Notified })
	}
	return nil, nil
}

func checkNext(last, seq uint64) error {
	if seq != last+1 {
		return fmt.Errorf("row %d is missing: restore the database from a backup", last+1)
	}
	return nil
}

func (s *state) applyOrder(o *order.Order) *order.Order {
	id := o.Number.ID
	before := s.orders[id]
	if o.Personal != nil && o.Personal.Sealed == nil { // It is in an earlier row, or erased.
		o.Personal = nil
		if before != nil {
			o.Personal = before.Personal
		}
	}
	s.orders[id] = o
	s.states[o.State]++
	if before == nil {
		s.byKey[o.Key], s.lastID = id, max(s.lastID, id)
	} else {
		s.states[before.State]--
	}
	if o.State == order.Rejected {
		return nil
	}
	s.indexPeople(before, o)
	s.indexRuns(before, o)
	s.seat(before, o)
	if o.Unpaid() && (before == nil || before.Deadline != o.Deadline) {
		s.deadlines.add(deadline{o.Deadline, id})
	}
	if o.Owes() {
		s.owing[id] = struct{}{}
	} else {
		delete(s.owing, id)
	}
	if kind, ok := order.NoticeOf(before, o); ok {
		s.notices = append(s.notices, Notice{Seq: s.seq, Kind: kind, Order: o})
	}
	return before
}

func (s *state) indexPeople(before, o *order.Order) {
	id := o.Number.ID
	if change := unpaidChange(before, o); change != 0 {
		if s.unpaid[o.Buyer] += change; s.unpaid[o.Buyer] == 0 {
			delete(s.unpaid, o.Buyer)
		}
	}
	switch {
	case before == nil && o.Account != 0:
		s.byAccount[o.Account] = append(s.byAccount[o.Account], id)
	case before != nil && before.Account != o.Account:
		unlist(s.byAccount, before.Account, id)
	}
	switch {
	case before == nil && travels(o):
		for _, document := range o.Personal.Documents {
			s.byDocument[document] = append(s.byDocument[document], id)
		}
	case before != nil && travels(before) && !travels(o):
		for _, document := range before.Personal.Documents {
			unlist(s.byDocument, document, id)
		}
	}
}

func (s *state) indexRuns(before, o *order.Order) {
	if before != nil && (before.State != order.Waitlisted || o.State == order.Waitlisted) {
		return
	}
	for _, ride := range o.Rides {
		at := s.locate(ride.ID)
		if !at.found {
			continue
		}
		r := s.run(at.Run)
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

func (s *state) run(key timetable.Run) *run {
	r := s.runs[key]
	if r == nil {
		r = &run{train: s.newTrain(key)}
		s.runs[key] = r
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
