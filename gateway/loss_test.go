package gateway_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/gateway"
)

func (s *site) refusesToStart(parts ...string) {
	s.t.Helper()
	running, err := gateway.Start(s.config)
	if err == nil {
		_ = running.Shutdown() // The test has failed already.
		s.t.Fatalf("it started, and did not say %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			s.t.Errorf("%q is not in: %v", part, err)
		}
	}
}

func (s *site) moveData(from, to string) {
	s.t.Helper()
	if err := os.Rename(filepath.Join(s.config.Data, from), filepath.Join(s.config.Data, to)); err != nil {
		s.t.Fatal(err)
	}
}

func TestALostFileStopsTheStartUntilItIsPutBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.fill()
	ticket := s.app().post(api + "join").field("ticket")
	s.stop()
	for name, remedy := range map[string]string{
		"secret": "openssl rand", "invite_key": "openssl rand", "main.journal": "journal.main.mark",
		"main.history": "history.main.mark", "_gateway.journal": "journal._gateway.mark",
	} {
		s.moveData(name, "aside")
		for range 2 {
			s.refusesToStart(filepath.Join(s.config.Data, name)+" is missing", remedy, "afresh")
		}
		s.moveData("aside", name)
	}
	s.start()
	s.app().post(api+"poll", "Stanchion-Ticket: "+ticket).has("state", "waiting")
}

func TestARemovedRoomWhoseJournalIsLostComesBackOnlyOnPurpose(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	const gigs = `{"name":"gigs","paths":["/gigs"]}`
	s.operate("POST", "/v1/rooms", gigs).expect(201)
	s.app().post("/_stanchion/rooms/gigs/join").expect(200)
	s.operate("DELETE", "/v1/rooms/gigs", "").expect(204)
	s.operate("POST", "/v1/rooms", gigs).expect(201).has("joined_total", 1)
	s.operate("DELETE", "/v1/rooms/gigs", "").expect(204)

	s.moveData("gigs.journal", "aside")
	s.stop()
	s.start()
	s.operate("POST", "/v1/rooms", gigs).expect(409).has("code", "journal_damaged").says("journal.gigs.mark")
	s.moveData("journal.gigs.mark", "aside")
	s.operate("POST", "/v1/rooms", gigs).expect(201).has("joined_total", 0)
}

func TestAKeyThatIsReplacedIsWarnedOfUnlessItIsRotated(t *testing.T) {
	s := newSite(t, nil)
	expectWarnings := func(want ...string) {
		t.Helper()
		var log strings.Builder
		s.stop()
		s.config.Log = slog.New(slog.NewTextHandler(&log, nil))
		s.start()
		s.stop()
		for _, variable := range []string{"STANCHION_SECRET", "STANCHION_INVITE_KEY"} {
			if strings.Contains(log.String(), `old one" variable=`+variable) != slices.Contains(want, variable) {
				t.Errorf("want warnings of %q: %s", want, &log)
			}
		}
	}
	expectWarnings()
	s.moveData("adapter_token", "secret")
	expectWarnings("STANCHION_SECRET")
	t.Setenv("STANCHION_SECRET", strings.Repeat("new", 12))
	t.Setenv("STANCHION_SECRET_PREVIOUS_FILE", filepath.Join(s.config.Data, "secret"))
	expectWarnings()
	t.Setenv("STANCHION_SECRET_PREVIOUS_FILE", "")
	t.Setenv("STANCHION_INVITE_KEY", inviteKey)
	expectWarnings("STANCHION_INVITE_KEY")
}

func TestAFirstStartIsNotMisledByAnotherProgramsJournal(t *testing.T) {
	t.Parallel()
	newSite(t, func(c *gateway.Config) { // SQLite has this one for a moment, as it makes the booking database.
		if err := os.WriteFile(filepath.Join(c.Data, "booking.db-journal"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}).fill()
}
