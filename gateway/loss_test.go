package gateway_test

import (
	"os"
	"path/filepath"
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
