package e2e

import (
	"strings"
	"testing"
)

// regionalFiles has a city with two stations, a train from each to Birch, and a bus from there every five minutes.
var regionalFiles = map[string]string{
	"agency.txt": "agency_name,agency_url,agency_timezone\nRegional,https://example.com,Europe/Budapest\n",
	"calendar.txt": "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n" +
		"daily,1,1,1,1,1,1,1,20260101,20261231\n",
	"stops.txt": `stop_id,stop_name,stop_lat,stop_lon
AN,Alder North,47.52,19.05
AS,Alder South,47.49,19.05
B,Birch,47.00,19.70
C,Cedar,46.70,20.10
`,
	"translations.txt": "table_name,field_name,language,translation,record_id\nstops,stop_name,zh-CN,桦树,B\n",
	"routes.txt":       "route_id,route_short_name,route_type\nrail,R,2\nbus,7,3\n",
	"trips.txt":        "route_id,service_id,trip_id,trip_short_name\nrail,daily,n,1\nrail,daily,s,2\nbus,daily,b,7\n",
	"stop_times.txt": `trip_id,arrival_time,departure_time,stop_id,stop_sequence
n,08:00:00,08:00:00,AN,1
n,09:00:00,09:00:00,B,2
s,10:00:00,10:00:00,AS,1
s,11:00:00,11:00:00,B,2
b,05:00:00,05:00:00,B,1
b,05:40:00,05:40:00,C,2
`,
	"frequencies.txt": "trip_id,start_time,end_time,headway_secs\nb,05:00:00,23:00:00,300\n",
}

// regionalFleet has no class on both the trains and the buses. Browsers know the forint without its two decimals.
const regionalFleet = `currency = "HUF"
classes.first = { per_km = 1, minimum = 350050 }
classes.second = { per_km = 1, minimum = 200000 }
classes.coach = { per_km = 1, minimum = 90000 }
[[trains]]
numbers = ["7"]
cars = [{ class = "coach", rows = 12, layout = "AB CD" }]
[[trains]]
cars = [{ class = "first", rows = 8, layout = "A CD" }, { class = "second", rows = 16, layout = "AB CD" }]
`

func writeRegionalFeed(t *testing.T) (folder string) {
	folder = t.TempDir()
	for name, text := range regionalFiles {
		writeFile(t, folder, name, text)
	}
	return folder
}

func regionalFeed(t *testing.T, shared bookingSite) {
	feed := writeRegionalFeed(t)
	fleet := writeFile(t, t.TempDir(), "fleet.toml", regionalFleet)
	site := start(t, "booking", "--no-gateway", "--now", pagesNow, "--timetable", feed, "--fleet", fleet)
	s := newShopper(shared.chromium, t, site.URL, "zh-Hans", darkPhone)
	s.visit("/plan")
	s.searches("Birch", "Cedar", "2026-03-03")
	s.sees("[name=from]", map[string]string{"en": "Birch", "zh-Hans": "桦树"}[s.language])
	s.reads(".train", "mode.bus")
	s.counts(".train", 200)
	s.tap("#more button")
	s.counts(".train", 18*12)
	s.until(`document.querySelector("#more").hidden`)

	s.searches("Alder", "Birch", "2026-03-03")
	s.reads("[name=from]", "search.city")
	trains := s.counts(".train", 2)
	if !strings.Contains(trains[0], "Alder North") || !strings.Contains(trains[1], "Alder South") {
		t.Errorf("the city's trains are %q", trains)
	}
	s.sees(".offer[data-class=first]", "3,500.50")
	s.sees(".offer[data-class=second]", "2,000")
	s.lacks("offer.illustrative")
	s.look("city")

	s.searches("Alder North", "Cedar", "2026-03-03")
	s.reads("#results", "search.no_trains")
	s.tap("#transfers")
	s.sees(".offer[data-class=first]", "4,400.50")
	s.look("no-class-in-common")
	s.tap(".offer[data-class=first]")
	s.picks("passengers[0].class", "second")
	s.sees(".total", "2,900")
	s.names(0, "Li Wei", "E12345678")
	s.reads("main", "checkout.no_messages")
	s.counts("[name=contact]", 0)
	s.look("transfer-form")
	s.tap("#place")
	s.sees("#checkout", "2,900")
	s.tap("#checkout")
	s.sees("#pay", "HUF 2900.00")
	s.tap("#pay")
	s.has("paid")
	s.counts(".car", 2)
	s.look("train-and-bus")
	s.visit("/account/forgot")
	s.reads("main", "problem.reset_unavailable")
}
