package room

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/session"
)

// graceMillis is how long after timing out a session may still send one form.
const graceMillis = 30_000

// Session is a live session as it stood when it was looked up.
type Session struct {
	ID                            uuid.UUID
	Opened, Expires, IdleExpires  time.Time
	LastUse                       time.Time // Zero if never used.
	Staff, Identity, IdentityKind string
	// Shared marks the stand-in for all who walk in during bypass mode. It has a pass, but no token and no times.
	Shared bool

	live *session.Session
}

func (r *Room) view(live *session.Session, use bool) Session {
	now := r.now()
	r.lock.RLock()
	defer r.lock.RUnlock()
	return r.viewLocked(live, use, now)
}

func (r *Room) viewLocked(live *session.Session, use bool, now int64) Session {
	if use {
		r.state.sessions.Use(live, now)
	}
	deadline, _ := live.Deadline()
	return Session{
		ID: live.ID, Opened: timeOf(live.Opened), Expires: timeOf(live.Expires()), IdleExpires: timeOf(deadline),
		LastUse: timeOf(live.LastUse()), Staff: live.Staff, Identity: live.Identity, IdentityKind: live.IdentityKind, live: live,
	}
}

// AppendToken adds the token that the visitor holds to dst.
func (r *Room) AppendToken(dst []byte, s Session) []byte {
	return r.tokens.Append(dst, s.ID, s.live.Opened)
}

// Pass returns the session's pass for the backend. It is cached, and has at least half a minute left.
func (r *Room) Pass(s Session) string { return s.live.Pass(r.signer, r.config.Name, r.config.Clock()) }

// Use checks a session token and counts the request as use. The reason is empty for a live session, and ReasonInvalid for
// a token that this room never signed. The only error is ErrUnavailable: the token is newer than this gateway's state.
// It allocates nothing, and a forged or spent token costs no I/O.
func (r *Room) Use(token []byte) (Session, Reason, error) { return r.check(token, true) }

// Inspect is Use, except that it does not count as use.
func (r *Room) Inspect(token []byte) (Session, Reason, error) { return r.check(token, false) }

func (r *Room) check(token []byte, use bool) (Session, Reason, error) {
	id, opened, ok := r.tokens.Read(token)
	if !ok {
		return Session{}, ReasonInvalid, nil
	}
	s, why := r.find(id, use)
	if why != ReasonLost {
		return s, why, nil
	}
	if err := r.catchUp(opened, func() bool { return true }); err != nil {
		return Session{}, "", err
	}
	if s, why = r.find(id, use); why == ReasonLost {
		why = ReasonExpired // It ended too long ago to remember.
	}
	return s, why, nil
}

func (r *Room) find(id uuid.UUID, use bool) (Session, Reason) {
	now := r.now()
	r.lock.RLock()
	defer r.lock.RUnlock()
	live := r.state.sessions.Get(id)
	if live == nil {
		if past := r.policy.past.get(id); past != nil {
			return Session{}, past.why
		}
		return Session{}, ReasonLost
	}
	if why := r.overdue(live, now); why != "" {
		return Session{}, why
	}
	return r.viewLocked(live, use, now), ""
}

// overdue returns why a session's time is up, so that it stops working at once and not at the next tick.
// Going quiet is left to the tick, since another gateway may have seen a use.
func (r *Room) overdue(live *session.Session, now int64) Reason {
	if now >= live.Expires() {
		return ReasonExpired
	}
	return ""
}

// Grace returns, once, a session that timed out moments ago, so that a form which was being filled in is not lost.
func (r *Room) Grace(token []byte) (Session, bool) {
	id, _, ok := r.tokens.Read(token)
	if !ok {
		return Session{}, false
	}
	now := r.now()
	r.lock.RLock()
	live := r.state.sessions.Get(id)
	unswept := live != nil && r.overdue(live, now) != ""
	r.lock.RUnlock()
	if unswept {
		r.propose(record{kind: kindEnded, id: id, data: []byte(ReasonExpired)})
	}
	r.lock.RLock()
	defer r.lock.RUnlock()
	past := r.policy.past.get(id)
	if past == nil || now-past.at > graceMillis || !slices.Contains(timeouts[:], past.why) {
		return Session{}, false
	}
	placeWaitsAgain := past.why == ReasonUnused && past.session.Place != session.Place{} // It would have a second turn.
	if placeWaitsAgain || past.graced.Swap(true) {
		return Session{}, false
	}
	return r.viewLocked(past.session, false, now), true
}

// Quiet reports whether PassThrough could succeed now. It changes nothing.
func (r *Room) Quiet() bool {
	now := r.now()
	r.lock.RLock()
	defer r.lock.RUnlock()
	return r.state.Settings.Mode == ModeBypass || r.quiet(now)
}

func (r *Room) quiet(now int64) bool {
	return r.admitting(now) && now >= r.policy.markStillUntil && r.state.mayPassThrough(now) && r.state.line.Counts().Present == 0
}

// PassThrough opens a session for a visitor with no ticket, if the room is quiet. In bypass mode it returns the Shared session.
func (r *Room) PassThrough() (Session, bool) {
	now := r.now()
	r.lock.RLock()
	s := r.state
	bypass := s.Settings.Mode == ModeBypass
	quiet := r.quiet(now)
	var records []record
	if quiet && !bypass && !s.hasRoomForUnproven() {
		records = r.uses(now) // Some may have been used since the last tick.
		quiet = len(records) > 0
	}
	r.lock.RUnlock()
	if bypass {
		return Session{ID: r.walkIn.ID, Shared: true, live: &r.walkIn}, true
	}
	if !quiet {
		return Session{}, false
	}
	results := r.write(append(records, record{kind: kindWalkedIn, id: uuid.New()})...)
	if opened := results[len(results)-1]; opened.err == nil {
		return r.view(opened.session, false), true
	}
	return Session{}, false
}

// OpenStaff opens a session in any mode, for the staff link with the given id. It holds no window.
func (r *Room) OpenStaff(link string) (Session, error) {
	if link == "" {
		return Session{}, &InvalidError{"link", "must not be empty"}
	}
	opened := r.propose(record{kind: kindWalkedIn, id: uuid.New(), data: []byte(link)})
	if opened.err != nil {
		return Session{}, opened.err
	}
	return r.view(opened.session, true), nil
}

// Session looks a session up by id, without counting as use. The reason is empty if it is live, and ReasonLost if this
// gateway does not know it.
func (r *Room) Session(id uuid.UUID) (Session, Reason) { return r.find(id, false) }

// Sessions returns the live sessions, oldest first.
func (r *Room) Sessions() (all []Session) {
	r.lock.RLock()
	for live := range r.state.sessions.All() {
		all = append(all, r.viewLocked(live, false, 0))
	}
	r.lock.RUnlock()
	slices.SortFunc(all, func(a, b Session) int { return cmp.Or(a.Opened.Compare(b.Opened), slices.Compare(a.ID[:], b.ID[:])) })
	return all
}

// End ends a session as ReasonFinished, ReasonLeft or ReasonEnded, or gives ErrNotFound.
func (r *Room) End(id uuid.UUID, why Reason) error {
	if id == uuid.Nil {
		return ErrNotFound
	}
	return r.propose(record{kind: kindEnded, id: id, data: []byte(why)}).err
}

// EndAll ends every session, staff included.
func (r *Room) EndAll() error {
	return r.propose(record{kind: kindEnded, data: []byte(ReasonEnded)}).err
}

// Extend keeps a session, used or not, until the given time, but at most 30 minutes past session_max. It never shortens one.
func (r *Room) Extend(id uuid.UUID, until time.Time) (Session, error) {
	extended := r.propose(record{kind: kindExtended, id: id, value: until.UnixMilli()})
	if extended.err != nil {
		return Session{}, extended.err
	}
	return r.view(extended.session, false), nil
}
