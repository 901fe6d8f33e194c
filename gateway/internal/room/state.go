package room

import (
	"bufio"
	"encoding/gob"
	"encoding/json"
	"io"

	"github.com/stanchion/stanchion/queue"
	"github.com/stanchion/stanchion/session"
)

// facts are the part of the state that a snapshot stores by field name: add fields freely, but never rename one.
type facts struct {
	Now       int64
	Settings  Settings
	Flags     Limits // As last configured.
	Rate      session.Rate
	HeldUntil int64
	Line      uint32 // The current line's id. A sale's start and end, and clearing, each begin a new line.

	JoinedTotal   uint64
	AdmittedTotal uint64

	Sales   []Sale             // By time.
	Holders map[string]*holder // By identity, in the current line.
	Served  map[string]bool    // Identities that have finished in the current sale. Clearing the line keeps them.
	Voided  map[string]bool    // By voidKey.
	Keys    map[string]int64   // Spent one-use keys, and when each expires.
	Notes   map[string][]byte
}

// holder is the place of one identity.
type holder struct {
	Ticket queue.Ticket
	Kind   string
}

// state is all that the journal determines.
type state struct {
	facts
	line       *queue.Line
	sessions   session.Table
	identities map[uint64]string // Holders, by number.
	sale       *Sale             // The one that has the line, if any.
	nextSale   int64             // When a sale next changes phase, or zero.
	prunedAt   int64
	changed    bool
	observer   *policy // Told of admissions and ends. No guard reads it.
}

// result is what applying one record gave.
type result struct {
	ticket  queue.Ticket
	session *session.Session
	err     error
}

func newState(observer *policy) *state {
	return &state{
		facts: facts{
			Settings: Settings{Mode: ModeOpen}, Line: 1,
			Holders: map[string]*holder{}, Served: map[string]bool{}, Voided: map[string]bool{}, Keys: map[string]int64{}, Notes: map[string][]byte{},
		},
		line: new(queue.Line), identities: map[uint64]string{}, observer: observer,
	}
}

// advance moves the journal's time, which never runs backwards, and the sales with it.
func (s *state) advance(to int64) {
	s.Now = max(s.Now, to)
	if s.nextSale != 0 && s.Now >= s.nextSale {
		s.advanceSales()
	}
}

func (s *state) apply(r *record) result {
	var err error
	switch r.kind {
	case kindJoined:
		return s.join(r)
	case kindClaimed:
		return s.claim(r)
	case kindWalkedIn:
		return s.walkIn(r)
	case kindCalled, kindGone, kindExpired, kindCleared, kindDrawn:
		err = s.changeLine(r)
	case kindTouched, kindExtended, kindEnded:
		return s.changeSession(r)
	case kindConfigured:
		err = applyJSON(r, func(limits Limits) error {
			if r.value == 0 || s.Flags == (Limits{}) {
				s.patch(limits.since(s.Flags))
				s.Flags = limits
			}
			return nil
		})
	case kindPatched:
		err = applyJSON(r, func(p Patch) error { s.patch(p); return nil })
	case kindScheduled:
		err = applyJSON(r, s.schedule)
	case kindCancelled:
		err = s.cancel(string(r.data))
	case kindVoided:
		s.void(string(r.data))
	case kindNoted:
		err = applyJSON(r, func(n noteChange) error { return s.note(n, noteOperation(r.value)) })
	case kindHeld:
		s.HeldUntil = max(s.HeldUntil, s.Now+r.value)
	case kindNothing, kinds:
	}
	return result{err: err}
}

func applyJSON[T any](r *record, apply func(T) error) error {
	var data T
	if err := json.Unmarshal(r.data, &data); err != nil {
		return err
	}
	return apply(data)
}

func (s *state) patch(p Patch) {
	s.Rate.Spend(0, s.Settings.Rate, s.Now)
	s.Settings, s.changed = s.Settings.with(p), true
}

// save writes the facts and the sessions' terms as gob, then the line.
func (s *state) save(w io.Writer) error {
	var terms []session.Terms
	for live := range s.sessions.All() {
		terms = append(terms, live.Terms)
	}
	encoder := gob.NewEncoder(w)
	if err := encoder.Encode(&s.facts); err != nil {
		return err
	}
	if err := encoder.Encode(terms); err != nil {
		return err
	}
	return s.line.Save(w)
}

// loadState takes a bufio.Reader because gob reads ahead in any other.
func loadState(r *bufio.Reader, observer *policy) (*state, error) {
	s, decoder := newState(observer), gob.NewDecoder(r)
	var terms []session.Terms
	err := decoder.Decode(&s.facts)
	if err == nil {
		err = decoder.Decode(&terms)
	}
	if err == nil {
		s.line, err = queue.Load(r)
	}
	if err != nil {
		return nil, err
	}
	for _, t := range terms {
		s.sessions.Open(t)
	}
	for identity, h := range s.Holders {
		s.identities[h.Ticket.Number] = identity
	}
	s.advanceSales()
	return s, nil
}
