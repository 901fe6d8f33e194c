package room

import (
	"encoding/binary"
	"maps"
	"strings"

	"github.com/stanchion/stanchion/queue"
	"github.com/stanchion/stanchion/session"
)

const pruneKeysMillis = 60_000

func (s *state) join(r *record) result {
	var who Joiner
	if len(r.data) > 0 {
		if err := applyJSON(r, func(j Joiner) error { who = j; return nil }); err != nil {
			return result{err: err}
		}
	}
	if held, has := s.heldBy(who.Identity); has {
		return result{ticket: held}
	}
	if err := s.mayJoin(who); err != nil {
		return result{err: err}
	}
	ticket, ok := s.line.Join(uint32(r.value), s.Settings.Capacity)
	if !ok {
		return result{err: ErrFull}
	}
	ticket.Line, ticket.Joined = s.Line, s.Now
	s.JoinedTotal++
	if s.sale != nil {
		s.sale.Joined++
	}
	if who.Identity != "" {
		if old := s.Holders[who.Identity]; old != nil {
			delete(s.identities, old.Ticket.Number)
		}
		s.Holders[who.Identity], s.identities[ticket.Number] = &holder{Ticket: ticket, Kind: who.IdentityKind}, who.Identity
	}
	if who.Key != "" {
		s.spend(who.Key, who.KeyExpires.UnixMilli())
	}
	return result{ticket: ticket}
}

// heldBy returns the live place of an identity.
func (s *state) heldBy(identity string) (queue.Ticket, bool) {
	h := s.Holders[identity]
	if h == nil {
		return queue.Ticket{}, false
	}
	standing, _ := s.line.Find(h.Ticket)
	return h.Ticket, standing.State == queue.Waiting || standing.State == queue.Admitted
}

func (s *state) mayJoin(who Joiner) error {
	switch {
	case s.Settings.Mode == ModeClosed:
		return ErrClosed
	case who.Identity != "" && s.sale != nil && s.Voided[voidKey(s.sale.ID, who.Identity)]:
		return ErrVoided
	case s.Served[who.Identity]:
		return ErrFinished
	case who.Key != "" && (s.Keys[who.Key] > s.Now || who.KeyExpires.UnixMilli() <= s.Now):
		return ErrKeySpent
	case s.sale == nil || s.Settings.Mode == ModeBypass:
		return nil
	case s.sale.NeedsIdentity && who.Identity == "":
		return ErrNeedIdentity
	case s.sale.NeedsKey && who.Key == "":
		return ErrNeedKey
	}
	return nil
}

// spend records a key. When expired keys are dropped changes no guard's answer.
func (s *state) spend(key string, expires int64) {
	if s.Now-s.prunedAt > pruneKeysMillis {
		s.prunedAt = s.Now
		maps.DeleteFunc(s.Keys, func(_ string, at int64) bool { return at <= s.Now })
	}
	s.Keys[key] = expires
}

func (s *state) changeLine(r *record) error {
	if r.line != s.Line {
		return ErrConflict
	}
	switch r.kind {
	case kindCalled:
		if s.saleIsOpen() {
			s.line.Call(r.number)
		}
	case kindGone:
		standing, found := s.line.Find(r.ticket())
		if !found || standing.State != queue.Waiting || len(r.data) != 1 || queue.State(r.data[0]) > queue.Finished {
			return ErrConflict
		}
		s.line.Set(standing.Rank, queue.State(r.data[0]))
	case kindExpired:
		s.expire(r.data)
	case kindCleared:
		if s.sale != nil && s.sale.Draws && s.sale.Phase != PhaseOpen {
			return ErrConflict // It would void the draw's commitment.
		}
		s.newLine(false)
	default:
		return s.draw(r.data)
	}
	return nil
}

func (s *state) expire(differences []byte) {
	var rank int64
	for by, n := binary.Varint(differences); n > 0; by, n = binary.Varint(differences) {
		rank, differences = rank+by, differences[n:]
		s.line.Expire(uint64(rank))
	}
}

// newLine drops every place. Sessions go on.
func (s *state) newLine(drawn bool) {
	s.Line, s.line, s.changed = s.Line+1, new(queue.Line), true
	if drawn {
		s.line = queue.NewDrawnLine()
	}
	s.Holders, s.identities = map[string]*holder{}, map[uint64]string{}
}

func voidKey(sale, identity string) string { return sale + "\n" + identity }

func (s *state) void(key string) {
	s.Voided[key] = true
	sale, identity, _ := strings.Cut(key, "\n")
	if s.sale == nil || s.sale.ID != sale {
		return
	}
	for live := range s.sessions.All() {
		if live.Identity == identity {
			s.end(live, ReasonVoid)
		}
	}
	if held, has := s.heldBy(identity); has {
		s.line.Set(s.line.Rank(held.Number), queue.Void)
	}
}

func (r *record) ticket() queue.Ticket {
	return queue.Ticket{Line: r.line, Number: r.number, Tag: uint32(r.value)}
}

func about(k kind, t queue.Ticket) record {
	return record{kind: k, line: t.Line, number: t.Number, value: int64(t.Tag)}
}

func placeOf(t queue.Ticket) session.Place {
	return session.Place{Line: t.Line, Number: t.Number, Tag: t.Tag}
}
