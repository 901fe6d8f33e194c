package outage

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/journal"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
)

// site is a watched origin on synctest's clock.
type site struct {
	*Watcher
	takes  time.Duration
	err    error
	checks int
	host   string
}

func watched(t *testing.T, test func(*testing.T, *site)) {
	synctest.Test(t, func(t *testing.T) {
		limits := state.Limits{Windows: 1}
		r, err := room.Open(room.Config{Secrets: []string{"secret"}, Limits: limits, OpenJournal: journal.OpenMemory})
		if err != nil {
			t.Fatal(err)
		}
		s := &site{}
		s.Watcher = NewWatcher(r, func(ctx context.Context, host string) error {
			s.checks, s.host = s.checks+1, host
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(s.takes):
				return s.err
			}
		}, slog.New(slog.DiscardHandler))
		go func() {
			for ; t.Context().Err() == nil; time.Sleep(TickEvery) {
				_ = s.Hold()
			}
		}()
		t.Cleanup(func() { time.Sleep(TickEvery) })
		test(t, s)
	})
}

// downFor runs for a time, and returns for how much of it the room was seen held.
func (s *site) downFor(d time.Duration) (down time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		started := time.Now()
		time.Sleep(TickEvery)
		if s.Look(context.Background()); s.room.Counts().SiteDown {
			down += time.Since(started)
		}
	}
	return down
}

func (s *site) expect(t *testing.T, down bool, within time.Duration) {
	t.Helper()
	started := time.Now()
	for s.room.Counts().SiteDown != down && time.Since(started) <= within {
		s.downFor(TickEvery)
	}
	if took := time.Since(started); took > within {
		t.Fatalf("down is not %v after %v", down, took)
	}
}

func TestADeadOriginHoldsTheRoomWithinTwoSecondsUntilItIsBack(t *testing.T) {
	watched(t, func(t *testing.T, s *site) {
		s.Asked()
		s.Answered([]byte("shop.example"))
		if s.downFor(time.Minute); s.checks != 0 {
			t.Errorf("a healthy origin was checked %d times", s.checks)
		}
		s.err = errors.New("refused")
		s.Asked()
		s.Failed()
		s.expect(t, true, 2*time.Second)
		if down := s.downFor(time.Minute); down != time.Minute || s.host != "shop.example" {
			t.Errorf("held for %v of a minute, checking the host %q", down, s.host)
		}
		s.err = nil
		s.expect(t, false, 4*time.Second)
	})
}

func TestAnOriginThatHangsIsNoticedAsSoonTheSecondTime(t *testing.T) {
	watched(t, func(t *testing.T, s *site) {
		for range 2 {
			s.takes = time.Hour
			s.Asked()
			s.expect(t, true, 2*time.Second)
			s.downFor(time.Minute)
			s.Dropped()
			s.takes = 20 * time.Second // The check that is answered as the hang ends.
			s.downFor(TickEvery)
			s.takes = 0
			s.expect(t, false, 4*time.Second)
			s.downFor(time.Second)
		}
	})
}

func TestASlowOriginIsNotHeldForGood(t *testing.T) {
	watched(t, func(t *testing.T, s *site) {
		s.takes = 5 * time.Second
		s.Asked()
		s.downFor(25 * time.Second)
		if down := s.downFor(5 * time.Minute); down != 0 {
			t.Errorf("held for %v", down)
		}
	})
}

func TestAVisitorWithAPageThatFailsOrHangsStopsNobody(t *testing.T) {
	watched(t, func(t *testing.T, s *site) {
		s.Asked()
		for range 300 {
			for range 20 {
				s.Asked()
				s.Failed()
			}
			if s.downFor(TickEvery) != 0 {
				t.Fatal("the room is held")
			}
		}
		if s.checks > 120 {
			t.Errorf("%d checks in a minute", s.checks)
		}
	})
}

func TestACheckThatFailsHoldsNoRoomWhoseVisitorsAreServed(t *testing.T) {
	watched(t, func(t *testing.T, s *site) {
		s.err = errors.New("status 500")
		for range 100 {
			s.Asked()
			s.Answered(nil)
			s.Asked()
			s.Failed()
			if s.downFor(TickEvery) != 0 {
				t.Fatal("the room is held")
			}
		}
	})
}
