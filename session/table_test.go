package session

import (
	"testing"
	"time"

	"github.com/google/uuid"
)

func TestDeadlineIsTheFirstLimitReached(t *testing.T) {
	for name, c := range map[string]struct {
		touched, extended, at int64
		cause                 Cause
	}{
		"never used":      {0, 0, 16_000, Unused},
		"idle":            {2000, 0, 62_000, Idle},
		"busy to the end": {90_000, 0, 100_000, TimeUp},
		"extended":        {2000, 150_000, 150_000, Idle},
	} {
		var table Table
		s := table.Open(Terms{ID: uuid.New(), Opened: 1000, Limit: 100_000, IdleMillis: 60_000})
		table.Touch(s, c.touched)
		s.Extended = c.extended
		at, cause := s.Deadline()
		if at != c.at || cause != c.cause || len(table.Due(c.at-1)) != 0 || len(table.Due(c.at)) != 1 {
			t.Errorf("%s: at %d by %v", name, at, cause)
		}
	}
}

func TestBusySessionIsRecordedOncePerTenthOfItsIdleTime(t *testing.T) {
	var table Table
	s := table.Open(Terms{ID: uuid.New(), Opened: 1_000_000, Limit: 9_000_000, IdleMillis: 100_000})
	touches := 0
	for now := s.Opened; now < s.Opened+200_000; now += 100 {
		if now <= s.Opened+95_000 {
			table.Use(s, now)
		}
		for _, due := range table.Unrecorded(now) {
			table.Touch(due, due.LastUse())
			touches++
		}
	}
	if touches != 11 || s.Touched != s.Opened+95_000 {
		t.Fatalf("%d touches, the last at %d", touches, s.Touched)
	}
}

func TestUnusedRateAccumulatesForFourSecondsAndAtLeastOneAdmission(t *testing.T) {
	const now = 1_000_000
	for perMinute, burst := range map[int]int{1: 1, 15: 1, 60: 4, 600: 40} {
		var rate Rate
		if got := rate.Left(perMinute, now); got != burst {
			t.Errorf("%d a minute allows %d at once", perMinute, got)
		}
		rate.Spend(burst, perMinute, now)
		gap := int64(60_000 / perMinute)
		if rate.Left(perMinute, now+gap-1) != 0 || rate.Left(perMinute, now+gap) != 1 {
			t.Errorf("%d a minute does not allow the next after %d ms", perMinute, gap)
		}
	}
}

func TestCachedPassAlwaysHasHalfItsLifeLeft(t *testing.T) {
	signer, s, passes := NewPassSigner([]string{"secret"}), &Session{}, map[string]bool{}
	for now := time.Unix(1e9, 9e8); now.Unix() < 1e9+85; now = now.Add(1700 * time.Millisecond) {
		text := s.Pass(signer, "main", now)
		if passes[text] = true; len(passes) > 3 {
			t.Fatal("the pass is not cached")
		}
		if _, err := signer.Keys().Verify(text, "main", now.Add(PassLifetime/2)); err != nil {
			t.Fatal(err)
		}
	}
}
