package booking_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/internal/testenv"
)

// shorterFleet has lost the seats D and F, and is dearer.
var shorterFleet = strings.NewReplacer("ABC DF", "ABC", "per_km = 46", "per_km = 50").Replace(smallFleet)

func (s *site) save(path, text string) { must(0, os.WriteFile(path, []byte(text), 0o600)) }

func (s *site) secondClassPrice() int64 {
	for _, class := range s.buyer().train("G1", travelDay).Classes {
		if class.Class == "second" {
			return class.Price.Amount
		}
	}
	return 0
}

func TestReloadDisplacesTheTicketsThatThePreviewListed(t *testing.T) {
	s := openSite(t, nil)
	b := s.buyer()
	o := b.order("201 held", form(b.train("G1", travelDay).Ride, "E1000001", "E1000002", "E1000003", "E1000004"))
	b.payInSandbox(o)
	price := s.secondClassPrice()
	s.save(s.config.Fleet, shorterFleet)
	var preview struct {
		Changed   bool `json:"files_changed"`
		Displaced []struct{ Ticket, Change string }
	}
	must(0, json.Unmarshal([]byte(s.staffSees("GET /v1/displaced/preview", "")), &preview))
	equal(t, "the preview", fmt.Sprint(preview), "{true [{"+o.Order+"-4 no_seat}]}")
	equal(t, "the price after the preview", s.secondClassPrice(), price)

	must(0, s.Reload(t.Context()))
	equal(t, "the fourth ticket", b.about(o, "200 paid", "GET", nil).Tickets[3].Change, "no_seat")
	equal(t, "dearer", s.secondClassPrice() > price, true)
	b.order("409 sold_out", form(b.train("G1", travelDay).Ride, "E1000005"))
}

func TestBrokenFilesChangeNothing(t *testing.T) {
	feed := t.TempDir()
	must(0, os.CopyFS(feed, os.DirFS("internal/timetable/builtin")))
	s := openSite(t, func(c *booking.Config) { c.Timetable = feed })
	price, times := s.secondClassPrice(), filepath.Join(feed, "stop_times.txt")
	sound := string(must(os.ReadFile(times)))
	for _, broken := range []struct{ fleet, times, cause string }{
		{shorterFleet[:len(shorterFleet)-9], sound, "fleet.toml"},
		{shorterFleet, "", "stop_times.txt"},
		{shorterFleet, strings.Replace(sound, ":00", ":xx", 1), "stop_times.txt line 2"},
	} {
		s.save(s.config.Fleet, broken.fleet)
		s.save(times, broken.times)
		if err := s.Reload(t.Context()); err == nil || !strings.Contains(err.Error(), broken.cause) {
			t.Errorf("the reload gave %v, want a fault in %s", err, broken.cause)
		}
		status, text := s.admin("GET /v1/displaced/preview", testSecret, "")
		equal(t, "the preview "+text, status == 409 && strings.Contains(text, broken.cause), true)
		equal(t, "the price", s.secondClassPrice(), price)
	}
}

func TestSellingGoesOnThroughReloads(t *testing.T) {
	s := openSite(t, nil)
	b, done := s.buyer(), make(chan struct{})
	var reloading sync.WaitGroup
	reloading.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
				must(0, s.Reload(t.Context()))
			}
		}
	})
	defer reloading.Wait()
	defer close(done)
	seats := map[string]bool{}
	for i := range 5 {
		o := b.order("201 held", form(b.train("G1", travelDay).Ride, fmt.Sprint("E100000", i)))
		seats[b.payInSandbox(o).Tickets[0].Seats[0].Seat] = true
	}
	equal(t, "different seats", len(seats), 5)
	b.order("409 sold_out", form(b.train("G1", travelDay).Ride, "E2000000"))
}

func TestNodesNeverSellFromDifferentFleets(t *testing.T) {
	t.Setenv("STANCHION_DATA_KEY", testSecret)
	postgres := testenv.StartPostgres(t).NewDatabase(t)
	join := func() *site { return openSite(t, func(c *booking.Config) { c.Postgres = postgres }) }
	writer := join()
	writer.awaitGauge("trains_differ", "0")
	early, stale, shared := join(), join(), join()
	old := writer.secondClassPrice()

	early.save(early.config.Fleet, shorterFleet)
	must(0, early.Reload(t.Context()))
	equal(t, "at a node that is ahead of the writer", early.secondClassPrice(), old)

	shared.save(shared.config.Fleet, shorterFleet)
	writer.save(writer.config.Fleet, shorterFleet)
	must(0, writer.Reload(t.Context()))
	dearer := writer.secondClassPrice()
	equal(t, "dearer", dearer > old, true)
	b := stale.buyer()
	o := b.order("201 held", form(b.train("G1", travelDay).Ride, "E1000001"))
	equal(t, "an order at a node with the old file", o.Total.Amount, dearer)
	equal(t, "a search there", stale.secondClassPrice(), dearer)
	equal(t, "its gauge", stale.gauge("trains_differ"), "1")
	early.awaitGauge("trains_differ", "0")
	testenv.Eventually(t, "a node with the new file follows", func() bool {
		return strings.Contains(string(must(os.ReadFile(shared.log))), "to follow the writer")
	})

	early.whileStopped(func() {
		writer.whileStopped(func() {
			shared.awaitGauge("writer", "1")
			equal(t, "after a takeover", stale.secondClassPrice(), dearer)
		})
	})
}
