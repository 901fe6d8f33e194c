package booking_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking"
	"github.com/stanchion/stanchion/internal/testenv"
)

func openFeed(t *testing.T, feed, now string) *buyer {
	return openSite(t, func(c *booking.Config) { c.Timetable, c.Fleet, c.Now = testenv.Feed(t, feed), "", now }).buyer()
}

func TestRealFeedsSell(t *testing.T) {
	for _, c := range []struct{ feed, now, query, want string }{
		{"viarail", "2026-03-01T08:00:00Z", "from=119&to=226&date=2026-03-03", "6 trains from 06:32-05:00 in CNY"},
		{
			"sncf-tgv.zip", "2025-01-10T08:00:00Z", "from=StopArea:OCE87686006&to=StopArea:OCE87751008&date=2025-01-14",
			"19 trains from 06:03+01:00 in CNY",
		},
		{
			"caltrain.zip", "2018-03-01T08:00:00Z", "from=70012&to=70262&date=2018-03-06",
			"46 trains from 00:05-08:00 in USD",
		},
		{
			"gtfs-sample", "2007-06-01T08:00:00Z", "from=STAGECOACH&to=BEATTY_AIRPORT&date=2007-06-05",
			"32 trains from 06:00-07:00 in USD",
		},
	} {
		t.Run(c.feed, func(t *testing.T) {
			b := openFeed(t, c.feed, c.now)
			trains := b.expect("200", "GET /api/trains?"+c.query, nil).Trains
			paid := b.payInSandbox(b.order("201 held", form(trains[0].Ride, "E10000001", "E10000002")))
			equal(t, "the search", fmt.Sprintf("%d trains from %s in %s", len(trains),
				trains[0].Departs.Format("15:04-07:00"), paid.Total.Currency), c.want)
			equal(t, "the total", paid.Total.Amount, 2*trains[0].Classes[0].Price.Amount)

			after := b.expect("200", "GET /api/trains?"+c.query, nil).Trains
			equal(t, "seats left on the train", after[0].Classes[0].Remaining, trains[0].Classes[0].Remaining-2)
			equal(t, "seats left on the next", after[1].Classes[0].Remaining, trains[1].Classes[0].Remaining)
		})
	}
}

func TestRidesOnDifferentDaysOfOneRunShareItsSeats(t *testing.T) {
	b := openFeed(t, "viarail", "2026-03-01T08:00:00Z")
	fromToronto := b.expect("200", "GET /api/trains?from=119&to=8&date=2026-03-04", nil).Trains[0]
	equal(t, "the arrival", fromToronto.Arrives.Format(time.RFC3339), "2026-03-08T09:00:00-07:00")
	b.order("201 held", form(fromToronto.Ride, "E10000001"))
	for date, sold := range map[string]int{"2026-03-07": 1, "2026-03-04": 0} {
		fromJasper := b.expect("200", "GET /api/trains?from=21&to=8&date="+date, nil).Trains[0]
		equal(t, "seats left from Jasper on "+date, fromJasper.Classes[0].Remaining,
			fromToronto.Classes[0].Remaining-sold)
	}
}

func TestTicketIsShownAsSoldWhenTheTimetableLosesItsTrain(t *testing.T) {
	s := openSite(t, nil)
	b := s.buyer()
	sold := b.train("G1", travelDay)
	o := b.order("201 held", form(sold.Ride, "E10000001"))
	b.payInSandbox(o)
	s.config.Timetable = testenv.Feed(t, "gtfs-sample")
	s.restart()
	shown := b.about(o, "200 paid", "GET", nil).Tickets[0]
	equal(t, "the ticket", fmt.Sprint(shown.From.Name, ", ", shown.To.ID, ", ", shown.Seats),
		"Beijing South, AOH, [{1A }]")
	equal(t, "its departure", shown.Departs.Format(time.RFC3339), sold.Departs.Format(time.RFC3339))
	_, displaced := s.admin("GET /v1/displaced", testSecret, "")
	equal(t, displaced, strings.Contains(displaced, o.Order), true)
}
