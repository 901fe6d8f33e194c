package room

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/queue"
)

const (
	// firstPollMillis is short, so that someone who joins and never polls soon stops counting as present.
	firstPollMillis = 1000
	// countdownMillis is the longest interval before a sale opens, less its jitter.
	countdownMillis = 26_000
)

// Joiner is what a visitor has shown. The caller has checked it.
type Joiner struct {
	// Identity gets one place in a line, however often it joins. It goes into the pass with its kind.
	Identity     string `json:"identity,omitempty"`
	IdentityKind string `json:"identity_kind,omitempty"`
	// Key gets one place, ever. It is refused from KeyExpires on.
	Key        string    `json:"key,omitempty"`
	KeyExpires time.Time `json:"key_expires,omitzero"`
}

// approach is a way of getting in touch.
type approach struct {
	present bool // It shows presence, and...
	admits  bool // ...takes a window if one is due.
	counted bool
	joining bool
}

// ReadTicket checks a ticket's signature. It neither allocates nor locks.
func (r *Room) ReadTicket(text []byte) (queue.Ticket, bool) { return r.tickets.Read(text) }

// AppendTicket adds a ticket's signed form to dst.
func (r *Room) AppendTicket(dst []byte, t queue.Ticket) []byte { return r.tickets.Append(dst, t) }

// Join gives a visitor a place. With admit, it also gives them a window if one is due: a page passes false, so that a client
// which drops cookies holds none. A visitor who already has a ticket should Poll or Visit instead.
func (r *Room) Join(who Joiner, admit bool) (queue.Ticket, Status, error) {
	r.lock.RLock()
	s := r.state
	ticket, held := s.heldBy(who.Identity)
	var err error
	if !held && (s.nextSale == 0 || r.now() < s.nextSale) { // A refusal that is certain costs no write.
		if err = s.mayJoin(who); err == nil && s.line.Live() >= s.Settings.Capacity {
			err = ErrFull
		}
	}
	r.lock.RUnlock()
	if err == nil && !held {
		rec := record{kind: kindJoined}
		if who != (Joiner{}) {
			rec = withJSON(kindJoined, who)
		}
		rec.value = int64(rand.Uint32())
		joined := r.propose(rec)
		ticket, err = joined.ticket, joined.err
	}
	if err != nil {
		return queue.Ticket{}, Status{}, err
	}
	return ticket, r.contact(ticket, approach{present: true, admits: admit, joining: !held}), nil
}

// JoinMany gives n places in one write. Benchmarks fill a line with it.
func (r *Room) JoinMany(n int) ([]queue.Ticket, error) {
	records, tickets := make([]record, n), make([]queue.Ticket, n)
	for i := range records {
		records[i] = record{kind: kindJoined, value: int64(rand.Uint32())}
	}
	for i, joined := range r.write(records...) {
		if tickets[i] = joined.ticket; joined.err != nil {
			return nil, joined.err
		}
	}
	return tickets, nil
}

// Poll marks a visitor present and admits them at their turn. Once admitted, it counts as use.
// Until their turn it does no I/O, allocates nothing and takes no exclusive lock but that of their chunk of the line.
func (r *Room) Poll(t queue.Ticket) Status {
	return r.contact(t, approach{present: true, admits: true, counted: true})
}

// Visit is Poll for a page load: it never counts as hammering, and a session that it opens counts as used.
func (r *Room) Visit(t queue.Ticket) Status {
	return r.contact(t, approach{present: true, admits: true})
}

// Peek only reports. It keeps the place, but is neither presence nor use.
func (r *Room) Peek(t queue.Ticket) Status { return r.contact(t, approach{counted: true}) }

// Leave gives up a place, and its session if it has one. A place that is already gone is no error.
func (r *Room) Leave(t queue.Ticket) error {
	if err := r.catchUp(t.Joined, func() bool { return r.unapplied(t) }); err != nil {
		return err
	}
	for range 2 { // The place may be admitted in between.
		r.lock.RLock()
		live := r.state.sessions.At(placeOf(t))
		standing, found := r.state.line.Find(t)
		waiting := found && t.Line == r.state.Line && standing.State == queue.Waiting
		r.lock.RUnlock()
		if live != nil {
			return ignore(r.End(live.ID, ReasonLeft), ErrNotFound)
		}
		if !waiting {
			break
		}
		if err := r.drop(t, queue.Left); !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return nil
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}

func (r *Room) drop(t queue.Ticket, to queue.State) error {
	rec := about(kindGone, t)
	rec.data = []byte{byte(to)}
	return r.propose(rec).err
}

// action is what a contact calls for, once the lock is released.
type action uint8

const (
	answer action = iota
	claim
	claimAndCall
	void
)

func (r *Room) contact(t queue.Ticket, how approach) (status Status) {
	switch act, rank := r.assess(&status, t, how); act {
	case void:
		if r.drop(t, queue.Void) == nil {
			return Status{State: Gone, Mode: status.Mode, Reason: ReasonVoid}
		}
	case claim, claimAndCall:
		records := []record{about(kindClaimed, t), {kind: kindCalled, line: t.Line, number: rank + 1}}
		if records[0].id = uuid.New(); act == claim {
			records = records[:1]
		}
		if claimed := r.propose(records...); claimed.err == nil {
			return Status{State: Admitted, Mode: status.Mode, Session: r.view(claimed.session, !how.counted && !how.joining)}
		}
	case answer:
	}
	return status
}

func (r *Room) assess(status *Status, t queue.Ticket, how approach) (action, uint64) {
	now := r.now()
	r.lock.RLock()
	defer r.lock.RUnlock()
	s := r.state
	status.Mode = s.Settings.Mode
	standing, found := s.line.Find(t)
	if t.Line != s.Line || !found || standing.State != queue.Waiting {
		r.notWaiting(status, t, standing, found, how.present, now)
		return answer, 0
	}
	pace := r.pace(now)
	if how.present && r.policy.silentSince > t.Joined && s.Settings.Mode != ModeBypass {
		r.policy.returned.Store(true)
		pace.Free = 0 // The next tick starts a hold.
	}
	status.State, status.Ahead, status.Stalled = Waiting, standing.Ahead, r.stalled(now)
	status.Wait = r.wait(pace, standing, now)
	status.Receipt = s.sale != nil && !s.sale.DrawnAt.IsZero() && t.Line == s.sale.Line && t.Number < uint64(s.sale.Entries)
	jitter := uint16((t.Number + uint64(now)) * 0x9e3779b97f4a7c15 >> 48)
	ready := pace
	ready.Free = s.vacant(now) // While admission is held, those who will be first stay close.
	status.PollAfterMillis = ready.Interval(standing, now-t.Joined, jitter)
	if !s.saleIsOpen() && s.Settings.Mode != ModeBypass {
		r.early(status, t, now, jitter)
	}
	if how.joining {
		status.PollAfterMillis = firstPollMillis
	}
	contact := queue.Contact{Joining: how.joining, Counted: how.counted}
	if how.present {
		contact.NextPoll = status.PollAfterMillis
	}
	switch {
	case s.line.Touch(standing.Rank, now, contact):
		return void, 0
	case how.admits && standing.Turn < pace.Free:
		if now < r.policy.markStillUntil || s.Settings.Mode == ModeBypass {
			return claim, 0
		}
		return claimAndCall, standing.Rank
	case !how.present && standing.Turn <= pace.Free && r.admitting(now):
		status.State = Called
	}
	return answer, 0
}

// early turns a status into a countdown. Until the opening, nobody needs to poll faster than to stay present.
func (r *Room) early(status *Status, t queue.Ticket, now int64, jitter uint16) {
	sale := r.state.sale
	status.State, status.OpensAt = Early, sale.Admits
	untilOpen := sale.Admits.UnixMilli() - now
	if sale.Draws && sale.Phase != PhaseDrawn {
		status.Undrawn, status.Ahead, status.PollAfterMillis = true, r.state.line.Counts().Waiting, 0
		untilOpen = countdownMillis
	}
	if untilOpen < countdownMillis {
		jitter /= 4
	}
	status.PollAfterMillis = max(status.PollAfterMillis, min(untilOpen, countdownMillis, (now-t.Joined)*4)+int64(jitter)/17, firstPollMillis)
}

func (r *Room) notWaiting(status *Status, t queue.Ticket, standing queue.Standing, found, use bool, now int64) {
	s := r.state
	status.State = Gone
	switch live := s.sessions.At(placeOf(t)); {
	case live != nil && r.overdue(live, now) == "":
		status.State, status.Session = Admitted, r.viewLocked(live, use, now)
	case s.Now < t.Joined || s.Now == t.Joined && r.unapplied(t): // This gateway lags.
		status.State, status.PollAfterMillis = Waiting, firstPollMillis
		status.Ahead = s.line.Counts().Waiting + int(t.Number-min(t.Number, s.line.Counts().Joined))
	case live != nil || t.Line < s.Line:
		status.Reason = ReasonExpired
	case t.Line > s.Line || !found:
		status.Reason = ReasonLost
	default:
		status.Reason = placeReasons[standing.State]
	}
}

// unapplied reports whether a ticket is beyond the end of the line. Either this gateway lags, or the journal lost the place:
// it did if the journal's time has passed the ticket's.
func (r *Room) unapplied(t queue.Ticket) bool {
	return t.Line > r.state.Line || t.Line == r.state.Line && t.Number >= r.state.line.Counts().Joined
}

// catchUp waits for the journal if something issued at the given time is missing, and may only be so because this gateway lags.
func (r *Room) catchUp(issued int64, missing func() bool) error {
	r.lock.RLock()
	lags := r.state.Now <= issued && missing()
	r.lock.RUnlock()
	if !lags {
		return nil
	}
	return r.propose(record{}).err
}
