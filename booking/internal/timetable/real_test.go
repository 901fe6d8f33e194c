package timetable

import (
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/internal/testenv"
)

const parisLyon, marseille = "StopArea:OCE87686006", "StopArea:OCE87751008"

func realFeed(t testing.TB, name string) *Timetable {
	t.Helper()
	tt, err := Load(testenv.Feed(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return tt
}

// wantFirst checks how many rides a search gives, and the times of the first.
func wantFirst(t *testing.T, tt *Timetable, from, to, date string, count int, first string) []Ride {
	t.Helper()
	rides := search(t, tt, from, to, date)
	if len(rides) != count || describe(rides[0]) != first {
		t.Fatalf("%s to %s on %s: got %d rides, want %d from %s: %s", from, to, date, len(rides), count, first,
			describe(rides[0]))
	}
	for _, run := range tt.Runs(day(t, date)) {
		if again, _ := tt.Run(run.Key()); again != run {
			t.Errorf("%s leads to another run", run.Key())
		}
	}
	return rides
}

func TestVIARail(t *testing.T) {
	tt := realFeed(t, "viarail")
	wantFirst(t, tt, "119", "226", "2026-03-03", 6, "60 03-03 06:32-05 03-03 11:50-05")
	wantFirst(t, tt, "21", "8", "2026-03-04", 1, "1 03-04 09:30-07 03-05 08:00-08")
	wantRides(t, search(t, tt, "21", "8", "2026-03-03"))
	wantRides(t, search(t, tt, "21", "8", "2026-03-05"))
	whole := wantFirst(t, tt, "119", "8", "2026-03-04", 1, "1 03-04 09:55-05 03-08 09:00-07")
	if later := search(t, tt, "21", "8", "2026-03-07"); len(later) != 1 || later[0].Run != whole[0].Run {
		t.Error("Jasper to Vancouver on 03-07 is not the run that left Toronto on 03-04")
	}
	if got := tt.FindStations("montreal", 1); len(got) != 1 || got[0].ID != "226" {
		t.Errorf("montreal finds %v", got)
	}
}

func TestSNCF(t *testing.T) {
	wantFirst(t, realFeed(t, "sncf-tgv.zip"), parisLyon, marseille, "2025-01-14", 19,
		"7829 01-14 06:03+01 01-14 09:24+01")
}

func TestCaltrain(t *testing.T) {
	rides := wantFirst(t, realFeed(t, "caltrain.zip"), "70012", "70262", "2018-03-06", 46,
		"198 03-06 00:05-08 03-06 01:38-08")
	for _, ride := range rides {
		if fare, _ := ride.Fare(); fare != (Money{1050, "USD"}) {
			t.Errorf("%s costs %v", describe(ride), fare)
		}
	}
}

func TestParisAndCaltrainsTwinStopsFindTrains(t *testing.T) {
	sncf := realFeed(t, "sncf-tgv.zip")
	paris := sncf.FindStations("paris", 1)[0]
	wantFirst(t, sncf, paris.ID, marseille, "2025-01-14", 19, "7829 01-14 06:03+01 01-14 09:24+01")
	if rides := search(t, sncf, paris.ID, sncf.FindStations("nantes", 1)[0].ID, "2025-01-14"); len(rides) == 0 {
		t.Error("no train goes from Paris to Nantes")
	}
	caltrain := realFeed(t, "caltrain.zip")
	wantFirst(t, caltrain, "70011", "70261", "2018-03-06", 46, "198 03-06 00:05-08 03-06 01:38-08")
	if got := found(caltrain, "palo alto"); strings.Contains(got, ",") {
		t.Errorf("palo alto finds %s", got)
	}
}

func TestReferenceSample(t *testing.T) {
	tt := realFeed(t, "gtfs-sample")
	wantFirst(t, tt, "BEATTY_AIRPORT", "BULLFROG", "2007-06-05", 1, "10 06-05 08:00-07 06-05 08:10-07")
	wantRides(t, search(t, tt, "BEATTY_AIRPORT", "BULLFROG", "2007-06-04"))
	rides := wantFirst(t, tt, "STAGECOACH", "BEATTY_AIRPORT", "2007-06-05", 32, "30 06-05 06:00-07 06-05 06:20-07")
	for i, ride := range rides {
		if ride.Departs().Sub(rides[0].Departs()) != time.Duration(i)*30*time.Minute {
			t.Errorf("ride %d is %s", i, describe(ride))
		}
	}
}

func BenchmarkSNCF(b *testing.B) {
	tt := realFeed(b, "sncf-tgv.zip")
	from, to, date := station(b, tt, parisLyon), station(b, tt, marseille), day(b, "2025-01-14")
	nantes := tt.FindStations("nantes", 1)[0]
	for name, work := range map[string]func(){
		"load":        func() { realFeed(b, "sncf-tgv.zip") },
		"search":      func() { tt.Search(from, to, date) },
		"connections": func() { tt.Connections(nantes, to, date, ConnectionOptions{}) },
		"stations":    func() { tt.FindStations("paris", 20) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
		})
	}
}
