package room

import (
	"errors"
	"testing"
	"time"
)

func TestQuietRoomPassesThroughWithHalfItsWindows(t *testing.T) {
	w := newWorld(t, limits(4))
	var opened []Session
	pass := func(want bool) {
		t.Helper()
		s, passed := w.PassThrough()
		if opened = append(opened, s); passed != want {
			t.Fatalf("pass-through %d: %v", len(opened), passed)
		}
	}
	pass(true)
	pass(true)
	pass(false)
	_, _, _ = w.Use(w.AppendToken(nil, opened[0]))
	pass(true)
	w.wait(15 * time.Second)
	if w.reason(opened[0]) != "" || w.reason(opened[1]) != ReasonUnused || w.Counts().Active != 1 {
		t.Fatalf("%q, %q, %+v", w.reason(opened[0]), w.reason(opened[1]), w.Counts())
	}
	w.ghost()
	pass(false)
	w.wait(5 * time.Second)
	pass(true)
}

func TestUnusedSessionGivesItsWindowBackAndItsPlaceWaitsAgain(t *testing.T) {
	w := newWorld(t, limits(1))
	slow, next, last := w.ghost(), w.poller(), w.poller()
	w.expect(w.Poll(slow), Admitted)
	w.wait(14 * time.Second)
	w.expect(next.Status, Waiting)
	w.wait(3 * time.Second)
	w.expect(w.Poll(slow), Waiting)
	w.must(w.End(w.expect(next.Status, Admitted).Session.ID, ReasonFinished))
	w.wait(2 * time.Second)
	w.expect(last.Status, Waiting)
	w.expect(w.Poll(slow), Admitted)
}

func TestSessionEndsWhenIdleOrAtItsLimitUnlessExtended(t *testing.T) {
	l := limits(3)
	l.SessionIdle, l.SessionMax = 20*time.Second, time.Minute
	w := newWorld(t, l)
	_, idle := w.inside()
	busyTicket, busy := w.inside()
	_, paying := w.inside()
	extended, err := w.Extend(paying.ID, w.clock.Add(24*time.Hour))
	if w.must(err); !extended.Expires.Equal(w.clock.Add(31 * time.Minute)) {
		t.Errorf("extended until %v", extended.Expires)
	}
	one, short := 1, time.Second
	w.must(w.Update(Patch{Windows: &one, SessionIdle: &short, SessionMax: &short}))
	for _, want := range [][3]Reason{{}, {ReasonIdle}, {ReasonIdle}, {ReasonIdle, ReasonExpired}} {
		w.wait(15 * time.Second)
		w.Poll(busyTicket)
		if got := [3]Reason{w.reason(idle), w.reason(busy), w.reason(paying)}; got != want {
			t.Fatalf("at %v: %q, want %q", w.clock, got, want)
		}
	}
}

func TestGraceIsOnceSoonAndOnlyAfterATimeout(t *testing.T) {
	l := limits(3)
	l.SessionIdle = 20 * time.Second
	w := newWorld(t, l)
	_, prompt := w.inside()
	_, late := w.inside()
	_, finished := w.inside()
	w.must(w.End(finished.ID, ReasonFinished))
	graced := func(s Session) bool { _, ok := w.Grace(w.AppendToken(nil, s)); return ok }
	if w.wait(25 * time.Second); graced(finished) || !graced(prompt) || graced(prompt) {
		t.Error("soon after")
	}
	if w.wait(30 * time.Second); graced(late) {
		t.Error("long after")
	}
}

func TestLimitSetThroughTheAPISurvivesUntilItsFlagChanges(t *testing.T) {
	for shared, want := range map[bool]int{false: 30, true: 20} {
		w, twenty := newWorld(t, limits(10)), 20
		w.config.Shared = shared
		w.must(w.Update(Patch{Windows: &twenty, Rate: &twenty}))
		if w.restart(); w.Settings().Windows != 20 {
			t.Errorf("after a restart: %+v", w.Settings())
		}
		w.config.Limits.Windows = 30
		if w.restart(); w.Settings().Windows != want || w.Settings().Rate != 20 {
			t.Errorf("shared %v, after a new flag: %+v", shared, w.Settings())
		}
	}
}

func TestJournalDownRefusesJoinsKeepsSessionsAndResumes(t *testing.T) {
	w := newWorld(t, limits(2))
	_, live := w.inside()
	visitor := w.poller()
	w.down = true
	if _, _, err := w.Join(Joiner{}, true); !errors.Is(err, ErrUnavailable) {
		t.Fatal(err)
	}
	if w.wait(10 * time.Minute); w.reason(live) != "" || visitor.State != Waiting || !visitor.Stalled {
		t.Fatalf("%q, %+v", w.reason(live), visitor.Status)
	}
	w.down = false
	w.wait(2 * time.Second)
	w.expect(visitor.Status, Admitted)
}

func TestClockSetBackDoesNotRunTheRoomBackwards(t *testing.T) {
	w := newWorld(t, limits(1))
	_, live := w.inside()
	w.wait(time.Minute)
	w.clock = w.clock.Add(-time.Hour)
	w.restart()
	if w.wait(6 * time.Minute); w.reason(live) != ReasonIdle {
		t.Fatalf("the session is %q", w.reason(live))
	}
}

func TestUnusedSessionGetsNoGraceBecauseItsPlaceWaitsAgain(t *testing.T) {
	w := newWorld(t, limits(1))
	ticket := w.ghost()
	unused := w.expect(w.Poll(ticket), Admitted).Session
	w.wait(16 * time.Second)
	if _, graced := w.Grace(w.AppendToken(nil, unused)); graced || w.reason(unused) != ReasonUnused {
		t.Errorf("graced: %v, after ending as %q", graced, w.reason(unused))
	}
}

func TestInviteHasOneTurnASaleThoughTheLineIsCleared(t *testing.T) {
	w := newWorld(t, limits(2))
	sale := func(id string) {
		w.must(w.Schedule(Plan{ID: id, EntriesOpen: w.clock, EntriesClose: w.clock, Opens: w.clock, Ends: w.clock.Add(time.Hour), NeedsIdentity: true}))
	}
	enter := func(identity string) Session {
		_, status, err := w.Join(Joiner{Identity: identity}, true)
		w.must(err)
		return w.expect(status, Admitted).Session
	}
	sale("first")
	before, during := enter("before"), enter("during")
	w.must(w.End(before.ID, ReasonFinished))
	w.must(w.Clear())
	w.must(w.End(during.ID, ReasonFinished))
	w.compact()
	w.restart()
	for _, identity := range []string{"before", "during"} {
		if _, _, err := w.Join(Joiner{Identity: identity}, true); !errors.Is(err, ErrFinished) {
			t.Errorf("%s joined again: %v", identity, err)
		}
	}
	w.must(w.Cancel("first"))
	sale("second")
	enter("before")
}
