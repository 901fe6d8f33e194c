package room

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/session"
)

// graceMillis is how long after timing out a session may still send one form.
const graceMillis = 30_000

// Sessions is a room as those at its windows use it.
type Sessions struct {
	room   *Room
	tokens session.Tokens
	signer *session.PassSigner
	shared session.Session // For all who come without a ticket in bypass mode.
}

// Session is a live session as it stood when it was looked up.
type Session struct {
	ID                            uuid.UUID
	Opened, Expires, IdleExpires  time.Time
	Staff, Identity, IdentityKind string
	// Shared marks the stand-in for all who walk in during bypass mode. It has a pass, but no token that works.
	Shared bool

	live *session.Session
}

func (ss *Sessions) view(live *session.Session, use bool) Session {
	now := ss.room.now()
	return Read(ss.room, func(s *state.Room) Session { return viewOf(s, live, use, now) })
}

func viewOf(s *state.Room, live *session.Session, use bool, now int64) Session {
	if use {
		s.Sessions.Use(live, now)
	}
	deadline, _ := live.Deadline()
	return Session{
		ID: live.ID, Staff: live.Staff, Identity: live.Identity, IdentityKind: live.IdentityKind, live: live,
		Opened: state.TimeOf(live.Opened), Expires: state.TimeOf(live.Expires()), IdleExpires: state.TimeOf(deadline),
	}
}

// AppendToken adds the token that the visitor holds to dst.
func (ss *Sessions) AppendToken(dst []byte, s Session) []byte {
	return ss.tokens.Append(dst, s.ID, s.live.Opened)
}

// Pass returns the session's pass for the backend. It is cached, and has at least half a minute left.
func (ss *Sessions) Pass(s Session) string {
	return s.live.Pass(ss.signer, ss.room.config.Name, ss.room.config.Clock())
}

// Use checks a session token and counts the request as use. The reason is empty for a live session, and ReasonInvalid
// for a token that this room never signed. The only error is journal.ErrUnavailable: the token is newer than this
// gateway's state. It allocates nothing, and a forged or spent token costs no I/O.
func (ss *Sessions) Use(token []byte) (Session, state.Reason, error) { return ss.check(token, true) }

// Inspect is Use, except that it does not count as use.
func (ss *Sessions) Inspect(token []byte) (Session, state.Reason, error) {
	return ss.check(token, false)
}

func (ss *Sessions) check(token []byte, use bool) (Session, state.Reason, error) {
	id, opened, ok := ss.tokens.Read(token)
	if !ok {
		return Session{}, state.ReasonInvalid, nil
	}
	s, why := ss.Find(id, use)
	if why != state.ReasonLost {
		return s, why, nil
	}
	if err := ss.room.catchUp(opened); err != nil {
		return Session{}, "", err
	}
	if s, why = ss.Find(id, use); why == state.ReasonLost {
		why = state.ReasonExpired // It ended too long ago to remember.
	}
	return s, why, nil
}

// Find looks a session up by id. The reason is empty if it is live, and ReasonLost if this gateway does not know it.
// One whose time is up stops working at once. Going quiet is left to the tick: another gateway may have seen a use.
func (ss *Sessions) Find(id uuid.UUID, use bool) (Session, state.Reason) {
	r, now := ss.room, ss.room.now()
	r.lock.RLock()
	defer r.lock.RUnlock()
	if live := r.state.Sessions.Get(id); live != nil && now < live.Expires() {
		return viewOf(r.state, live, use, now), ""
	} else if live != nil {
		return Session{}, state.ReasonExpired
	}
	if past := r.policy.past.get(id); past != nil {
		return Session{}, past.why
	}
	return Session{}, state.ReasonLost
}

// Grace returns, once, a session that timed out moments ago, so that a form which was being filled in is not lost.
func (ss *Sessions) Grace(token []byte) (Session, bool) {
	id, _, ok := ss.tokens.Read(token)
	if !ok {
		return Session{}, false
	}
	r, now := ss.room, ss.room.now()
	r.lock.RLock()
	live := r.state.Sessions.Get(id)
	unswept := live != nil && now >= live.Expires()
	r.lock.RUnlock()
	if unswept {
		_ = ss.End("", id, state.ReasonExpired) // If it fails, there is no past session below.
	}
	r.lock.RLock()
	defer r.lock.RUnlock()
	past := r.policy.past.get(id)
	if past == nil || now-past.at > graceMillis || !slices.Contains(timeouts[:], past.why) {
		return Session{}, false
	}
	placeWaitsAgain := past.why == state.ReasonUnused && past.session.Place != session.Place{}
	if placeWaitsAgain || past.graced.Swap(true) {
		return Session{}, false
	}
	return viewOf(r.state, past.session, false, now), true
}

// Quiet reports whether PassThrough could succeed now. It changes nothing.
func (ss *Sessions) Quiet() bool {
	r, now := ss.room, ss.room.now()
	return Read(r, func(*state.Room) bool { return r.policy.mode() == state.ModeBypass || r.policy.quiet(now) })
}

// PassThrough opens a session for a visitor with no ticket, if the room is quiet.
// In bypass mode it returns the Shared session.
func (ss *Sessions) PassThrough() (Session, bool) {
	r, now := ss.room, ss.room.now()
	r.lock.RLock()
	bypass, quiet := r.policy.mode() == state.ModeBypass, r.policy.quiet(now)
	var records []state.Record
	if quiet && !bypass && !r.state.HasRoomForUnproven() {
		records = uses(r.state, now) // Some may have been used since the last tick.
		quiet = len(records) > 0
	}
	r.lock.RUnlock()
	if bypass {
		return ss.Shared(), true
	}
	if !quiet {
		return Session{}, false
	}
	results := r.writer.write("", append(records, &state.WalkedIn{Session: uuid.New()})...)
	s, err := ss.outcome(results[len(results)-1], false)
	return s, err == nil
}

// OpenStaff opens a session in any mode, for a staff link. It holds no window.
func (ss *Sessions) OpenStaff(link uuid.UUID) (Session, error) {
	return ss.outcome(ss.room.writer.propose("", &state.WalkedIn{Session: uuid.New(), StaffLink: link.String()}), true)
}

// Extend keeps a session, used or not, until the given time, but at most 30 minutes past session_max.
func (ss *Sessions) Extend(by string, id uuid.UUID, until time.Time) (Session, error) {
	return ss.outcome(ss.room.writer.propose(by, &state.Extended{Session: id, Until: until.UnixMilli()}), false)
}

func (ss *Sessions) outcome(result state.Result, use bool) (Session, error) {
	if result.Err != nil {
		return Session{}, result.Err
	}
	return ss.view(result.Session, use), nil
}

// End ends a session, or gives state.ErrNotFound.
func (ss *Sessions) End(by string, id uuid.UUID, why state.Reason) error {
	return ss.room.Propose(by, &state.Ended{Session: id, Why: why})
}

// All returns the live sessions, oldest first.
func (ss *Sessions) All() []Session {
	all := Read(ss.room, func(s *state.Room) (all []Session) {
		for live := range s.Sessions.All() {
			all = append(all, viewOf(s, live, false, 0))
		}
		return all
	})
	slices.SortFunc(all, func(a, b Session) int {
		return cmp.Or(a.Opened.Compare(b.Opened), slices.Compare(a.ID[:], b.ID[:]))
	})
	return all
}
