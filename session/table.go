package session

import (
	"container/heap"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/google/uuid"
)

// retryMillis is how soon Due reports a session again if the caller did not end it.
const retryMillis = 500

// Table holds the live sessions of a room. Its zero value is empty and ready.
// Open, Touch, End and Due need the table to themselves. Other methods may run at the same time as each other.
type Table struct {
	byID      map[uuid.UUID]*Session
	byPlace   map[Place]*Session
	staff     int
	unproven  int
	deadlines deadlines

	usedLock sync.Mutex
	used     []*Session // Used since their last use on record, or with a request at the site.
}

// Counts are a table's totals.
type Counts struct {
	Active   int // Sessions that hold a window.
	Staff    int
	Unproven int // Sessions that never waited, and have no use on record.
}

// Counts returns the table's totals.
func (t *Table) Counts() Counts { return Counts{len(t.byID) - t.staff, t.staff, t.unproven} }

// Get returns a live session, or nil.
func (t *Table) Get(id uuid.UUID) *Session { return t.byID[id] }

// At returns the live session of a place, or nil.
func (t *Table) At(place Place) *Session { return t.byPlace[place] }

// All yields the live sessions in no order. The caller may end them as it goes.
func (t *Table) All() iter.Seq[*Session] { return maps.Values(t.byID) }

// Open adds a session. Its id and its place must have none.
func (t *Table) Open(terms Terms) *Session {
	if t.byID == nil {
		t.byID, t.byPlace = map[uuid.UUID]*Session{}, map[Place]*Session{}
	}
	s := &Session{Terms: terms}
	t.byID[s.ID] = s
	if s.Place != (Place{}) {
		t.byPlace[s.Place] = s
	}
	t.count(s, 1)
	at, _ := s.Deadline()
	// A first use can bring a short idle time forward.
	heap.Push(&t.deadlines, deadline{min(at, s.Opened+s.IdleMillis), s.ID})
	return s
}

// Touch puts a use on record.
func (t *Table) Touch(s *Session, at int64) {
	t.count(s, -1)
	s.Touched = max(s.Touched, at)
	t.count(s, 1)
}

// End removes a live session.
func (t *Table) End(s *Session) {
	delete(t.byID, s.ID)
	delete(t.byPlace, s.Place)
	t.count(s, -1)
}

func (t *Table) count(s *Session, by int) {
	if s.Staff != "" {
		t.staff += by
	}
	if s.unproven() {
		t.unproven += by
	}
}

// Use notes that a session is in use, in memory only.
func (t *Table) Use(s *Session, now int64) {
	if s.lastUse.Load() < now {
		s.lastUse.Store(now)
	}
	t.note(s)
}

// Begin notes that a request of a session is at the site, in memory only. The caller then calls Done once.
func (t *Table) Begin(s *Session) {
	s.flights.Add(1)
	t.note(s)
}

// Done ends what Begin began.
func (s *Session) Done() { s.flights.Add(-1) }

// Busy returns the sessions that have a request at the site, and have used up a fifth of their quiet time.
func (t *Table) Busy(now int64) (busy []*Session) {
	t.usedLock.Lock()
	defer t.usedLock.Unlock()
	for _, s := range t.used {
		if s.flights.Load() == 0 || t.byID[s.ID] != s {
			continue
		}
		if at, cause := s.Deadline(); cause != TimeUp && at-now <= s.quietMillis()*4/5 {
			busy = append(busy, s)
		}
	}
	return busy
}

func (t *Table) note(s *Session) {
	if !s.noted.Load() && !s.noted.Swap(true) {
		t.usedLock.Lock()
		t.used = append(t.used, s)
		t.usedLock.Unlock()
	}
}

// Unrecorded returns the sessions whose use is worth a Touch: their first, and then one in each tenth of the idle time.
// So a busy session costs few writes, and no other gateway takes it for idle.
func (t *Table) Unrecorded(now int64) (due []*Session) {
	t.usedLock.Lock()
	defer t.usedLock.Unlock()
	t.used = slices.DeleteFunc(t.used, func(s *Session) bool {
		if t.byID[s.ID] != s {
			return true
		}
		if s.settled() {
			s.noted.Store(false)
			return s.settled() || s.noted.Swap(true) // Use or Begin may have come in between.
		}
		if s.lastUse.Load() > s.Touched && now-s.Touched >= s.IdleMillis/10 {
			due = append(due, s)
		}
		return false
	})
	return due
}

func (s *Session) settled() bool { return s.lastUse.Load() <= s.Touched && s.flights.Load() == 0 }

// Due returns the sessions whose deadline has passed. They stay live until the caller ends them.
func (t *Table) Due(now int64) (due []*Session) {
	for len(t.deadlines) > 0 && t.deadlines[0].at <= now {
		s := t.byID[t.deadlines[0].id]
		if s == nil {
			heap.Pop(&t.deadlines)
			continue
		}
		at, _ := s.Deadline()
		if at <= now {
			due, at = append(due, s), now+retryMillis
		}
		t.deadlines[0].at = min(at, now+max(s.IdleMillis, retryMillis))
		heap.Fix(&t.deadlines, 0)
	}
	return due
}

// deadlines is a heap of times at which to look at a session. None is later than its session's real deadline.
type deadlines []deadline

type deadline struct {
	at int64
	id uuid.UUID
}

func (d deadlines) Len() int           { return len(d) }
func (d deadlines) Less(i, j int) bool { return d[i].at < d[j].at }
func (d deadlines) Swap(i, j int)      { d[i], d[j] = d[j], d[i] }
func (d *deadlines) Push(x any)        { *d = append(*d, x.(deadline)) }
func (d *deadlines) Pop() any {
	*d = (*d)[:len(*d)-1]
	return nil
}
