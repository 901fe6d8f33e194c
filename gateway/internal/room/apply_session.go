package room

import (
	"math"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/queue"
	"github.com/stanchion/stanchion/session"
)

const (
	// maxExtensionMillis is how far past session_max a backend can keep a session.
	maxExtensionMillis = 30 * 60_000
	maxStaff           = 10_000
)

// free returns how many sessions could open at a time no earlier than the journal's.
func (s *state) free(now int64) int {
	switch {
	case s.Settings.Mode == ModeBypass:
		return math.MaxInt32
	case s.Settings.Mode != ModeOpen || !s.saleIsOpen() || now < s.HeldUntil:
		return 0
	}
	return s.vacant(now)
}

// vacant returns how many sessions the limits allow, whatever the mode.
func (s *state) vacant(now int64) int {
	return max(0, min(s.Settings.Windows-s.sessions.Counts().Active, s.Rate.Left(s.Settings.Rate, now)))
}

func (s *state) mayPassThrough(now int64) bool {
	return s.free(now) > 0 && (s.sale == nil || !s.sale.NeedsIdentity && !s.sale.NeedsKey)
}

func (s *state) hasRoomForUnproven() bool {
	return s.sessions.Counts().Unproven < max(1, s.Settings.Windows/2)
}

func (s *state) claim(r *record) result {
	ticket := r.ticket()
	if live := s.sessions.At(placeOf(ticket)); live != nil {
		return result{session: live}
	}
	standing, found := s.line.Find(ticket)
	if r.line != s.Line || !found || standing.State != queue.Waiting || s.free(s.Now) == 0 || s.sessions.Get(r.id) != nil {
		return result{err: ErrConflict}
	}
	if s.Settings.Mode != ModeBypass {
		s.line.Promise(standing.Rank)
	}
	s.line.Set(standing.Rank, queue.Admitted)
	terms := session.Terms{ID: r.id, Place: placeOf(ticket), Identity: s.identities[ticket.Number]}
	if h := s.Holders[terms.Identity]; h != nil {
		terms.IdentityKind = h.Kind
	}
	return s.open(terms)
}

func (s *state) walkIn(r *record) result {
	allowed := s.mayPassThrough(s.Now) && s.hasRoomForUnproven()
	if len(r.data) > 0 {
		allowed = s.sessions.Counts().Staff < maxStaff
	}
	if !allowed || s.sessions.Get(r.id) != nil {
		return result{err: ErrFull}
	}
	return s.open(session.Terms{ID: r.id, Staff: string(r.data)})
}

func (s *state) open(terms session.Terms) result {
	terms.Opened, terms.Limit = s.Now, s.Now+s.Settings.SessionMax.Milliseconds()
	terms.IdleMillis = s.Settings.SessionIdle.Milliseconds()
	if terms.Staff == "" {
		if s.Settings.Mode != ModeBypass {
			s.Rate.Spend(1, s.Settings.Rate, s.Now)
		}
		s.AdmittedTotal++
		if s.sale != nil {
			s.sale.Admitted++
		}
		s.observer.movedAt = s.Now
	}
	return result{session: s.sessions.Open(terms)}
}

func (s *state) changeSession(r *record) result {
	if r.kind == kindEnded && r.id == uuid.Nil {
		for live := range s.sessions.All() {
			s.end(live, Reason(r.data))
		}
		return result{}
	}
	live := s.sessions.Get(r.id)
	if live == nil {
		return result{err: ErrNotFound}
	}
	switch reason := Reason(r.data); {
	case r.kind == kindTouched:
		s.sessions.Touch(live, min(r.value, s.Now))
	case r.kind == kindExtended:
		s.sessions.Touch(live, s.Now)
		live.Extended = max(live.Extended, min(r.value, live.Limit+maxExtensionMillis))
	case (reason == ReasonIdle || reason == ReasonUnused) && live.Touched > r.value,
		(reason == ReasonIdle || reason == ReasonUnused || reason == ReasonExpired) && live.Extended > s.Now:
		return result{err: ErrConflict} // It was used or extended after its end was proposed.
	default:
		s.end(live, reason)
	}
	return result{session: live}
}

func (s *state) end(live *session.Session, why Reason) {
	s.sessions.End(live)
	s.observer.ended(live, why, s.Now, s.Settings.Windows)
	if why == ReasonFinished && live.Identity != "" && s.sale != nil && live.Place.Line >= s.sale.Line {
		s.Served[live.Identity] = true
	}
	if live.Place.Line != s.Line {
		return
	}
	to := queue.Expired
	switch why {
	case ReasonUnused:
		to = queue.Waiting
	case ReasonLeft:
		to = queue.Left
	case ReasonVoid:
		to = queue.Void
	case ReasonFinished:
		to = queue.Finished
	default:
	}
	s.line.Set(s.line.Rank(live.Place.Number), to)
}
