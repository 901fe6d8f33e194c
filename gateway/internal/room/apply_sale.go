package room

import (
	"fmt"
	"slices"
	"time"

	"github.com/stanchion/stanchion/queue"
)

// maxSales bounds the sales that a room keeps. The oldest that are over make room.
const maxSales = 1000

func (s *state) saleIsOpen() bool { return s.sale == nil || s.sale.Phase == PhaseOpen }

func (s *state) schedule(plan Plan) error {
	for _, other := range s.Sales {
		// A sale cancelled before it had a line had no entrants, so its id, and the invites that name it, may be used again.
		if other.ID == plan.ID && (other.Phase != PhaseCancelled || other.Line != 0) {
			return fmt.Errorf("%w: there is already a sale %q", ErrConflict, plan.ID)
		}
		if !other.over() && plan.EntriesOpen.Before(other.Ends) && other.EntriesOpen.Before(plan.Ends) {
			return fmt.Errorf("%w: it would overlap the sale %q, and a room has one line at a time", ErrConflict, other.ID)
		}
	}
	s.Sales = slices.DeleteFunc(s.Sales, func(other Sale) bool { return other.ID == plan.ID })
	if len(s.Sales) >= maxSales {
		oldest := slices.IndexFunc(s.Sales, Sale.over)
		if oldest < 0 {
			return fmt.Errorf("%w: %d sales are already scheduled", ErrConflict, maxSales)
		}
		s.Sales = slices.Delete(s.Sales, oldest, oldest+1)
	}
	s.Sales = append(s.Sales, Sale{Plan: plan, Phase: PhaseScheduled, Admits: plan.Opens})
	slices.SortStableFunc(s.Sales, func(a, b Sale) int { return a.EntriesOpen.Compare(b.EntriesOpen) })
	s.advanceSales()
	return nil
}

func (s *state) cancel(id string) error {
	i := slices.IndexFunc(s.Sales, func(sale Sale) bool { return sale.ID == id })
	switch {
	case i < 0:
		return ErrNotFound
	case s.Sales[i].over():
		return fmt.Errorf("%w: the sale is over", ErrConflict)
	case s.Sales[i].Phase != PhaseScheduled:
		s.endLine(&s.Sales[i])
	}
	s.Sales[i].Phase = PhaseCancelled
	s.advanceSales()
	return nil
}

func (s *state) draw(seed []byte) error {
	if s.sale == nil || s.sale.Phase != PhaseSealed || len(seed) != len(s.sale.Seed) {
		return ErrConflict
	}
	s.sale.Seed, s.sale.Phase, s.sale.DrawnAt = [32]byte(seed), PhaseDrawn, timeOf(s.Now)
	s.line.Draw(queue.Shuffle(s.sale.Seed, s.sale.Entries))
	if earliest := s.sale.DrawnAt.Add(DrawLead); earliest.After(s.sale.Admits) {
		s.sale.Admits = earliest
	}
	s.advanceSales()
	return nil
}

// advanceSales takes every step that the journal's time has reached. Sales do not overlap, so their order is the order of steps.
func (s *state) advanceSales() {
	s.sale, s.nextSale, s.changed = nil, 0, true
	for i := range s.Sales {
		sale := &s.Sales[i]
		for !sale.over() && sale.nextStep().UnixMilli() <= s.Now {
			s.step(sale)
		}
		if sale.over() {
			continue
		}
		if sale.Phase != PhaseScheduled {
			s.sale = sale
		}
		if at := sale.nextStep().UnixMilli(); s.nextSale == 0 || at < s.nextSale {
			s.nextSale = at
		}
	}
}

func (sale *Sale) nextStep() time.Time {
	switch {
	case sale.Phase == PhaseScheduled:
		return sale.EntriesOpen
	case sale.Phase == PhaseEntering && sale.Draws:
		return sale.EntriesClose
	case (sale.Phase == PhaseEntering || sale.Phase == PhaseDrawn) && sale.Admits.Before(sale.Ends):
		return sale.Admits
	}
	return sale.Ends
}

func (s *state) step(sale *Sale) {
	switch {
	case sale.Phase == PhaseScheduled:
		s.newLine(sale.Draws)
		sale.Phase, sale.Line = PhaseEntering, s.Line
		if sale.SetsMode && s.Settings.Mode == ModeClosed {
			s.Settings.Mode = ModeOpen
		}
	case sale.nextStep().Equal(sale.Ends):
		s.endLine(sale)
		sale.Phase = PhaseEnded
	case sale.Phase == PhaseEntering && sale.Draws:
		sale.Phase, sale.Entries = PhaseSealed, int(s.line.Counts().Joined)
	default:
		sale.Phase = PhaseOpen
		for live := range s.sessions.All() { // Nobody starts the sale already inside, except staff and those still paying.
			if live.Staff == "" && live.Extended <= s.Now && live.Place.Line != s.Line {
				s.end(live, ReasonEnded)
			}
		}
	}
}

func (s *state) endLine(sale *Sale) {
	s.newLine(false)
	clear(s.Served)
	if sale.SetsMode {
		s.Settings.Mode = ModeClosed
	}
}
