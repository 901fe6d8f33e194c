package timetable

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestPlatformsBelongToTheirStationAndTakeItsZone(t *testing.T) {
	tt := smallFeed().load(t)
	for _, id := range []string{"B", "B1"} {
		rides := search(t, tt, id, "C", "2026-03-03")
		wantRides(t, rides, "7 03-03 09:05+01 03-03 10:00+01")
		if got := rides[0].Origin().ID; got != "B" {
			t.Errorf("the origin is %s", got)
		}
	}
	wantRides(t, search(t, tt, "C", "A", "2026-03-03"))
	wantRides(t, search(t, tt, "A", "A", "2026-03-03"))
}

func TestDatesAreLocalToTheStation(t *testing.T) {
	tt := trains("7 A 23:00 D 24:30 C 101:00").with(files{
		"calendar.txt": "", "calendar_dates.txt": "service_id,date,exception_type\ndaily,20260303,1\n",
	}).load(t)
	wantRides(t, search(t, tt, "D", "C", "2026-03-03"), "7 03-03 23:30+00 03-07 05:00+01")
	wantRides(t, search(t, tt, "D", "C", "2026-03-04"))
}

func TestTimesCountFromNoonLessTwelveHoursWhenClocksChange(t *testing.T) {
	tt := trains("7 A 00:30 B 08:00").load(t)
	wantRides(t, search(t, tt, "A", "B", "2026-03-28"), "7 03-28 00:30+01 03-28 08:00+01",
		"7 03-28 23:30+01 03-29 08:00+02")
	wantRides(t, search(t, tt, "A", "B", "2026-03-29"))
	wantRides(t, search(t, tt, "A", "B", "2026-10-25"), "7 10-25 01:30+02 10-25 08:00+01")
}

func TestOnlyTypeOneForbidsBoardingAndAlighting(t *testing.T) {
	tt := smallFeed().with(files{"stop_times.txt": stopTimesHeader +
		"t,8:00:00,8:00:00,A,0,2,\nt,9:00:00,9:00:00,B,5,1,3\nt,10:00:00,10:00:00,C,10,,1\n" +
		"t,11:00:00,11:00:00,D,99\n"}).load(t)
	for pair, want := range map[string]int{"AB": 1, "AC": 0, "AD": 1, "BD": 0, "CD": 1} {
		if got := len(search(t, tt, pair[:1], pair[1:], "2026-03-03")); got != want {
			t.Errorf("%s has %d rides, want %d", pair, got, want)
		}
	}
	if _, ok := tt.Ride(tt.Runs(day(t, "2026-03-03"))[0].Part(1, 3).ID()); ok {
		t.Error("a ride that boards at a no-boarding stop is on sale")
	}
}

func TestRepeatedStationsGiveTheShortestRides(t *testing.T) {
	tt := trains("7 A 08:00 B 09:00 A 10:00 C 11:00 B 12:00").load(t)
	wantRides(t, search(t, tt, "A", "C", "2026-03-03"), "7 03-03 10:00+01 03-03 11:00+01")
	rides := search(t, tt, "A", "B", "2026-03-03")
	wantRides(t, rides, "7 03-03 08:00+01 03-03 09:00+01", "7 03-03 10:00+01 03-03 12:00+01")
	for _, ride := range rides {
		if again, ok := tt.Ride(ride.ID()); !ok || again != ride {
			t.Errorf("%s leads to %v", ride.ID(), again)
		}
	}
}

func TestBlankTimesFollowDistance(t *testing.T) {
	tt := smallFeed().with(files{
		"stop_times.txt": stopTimesHeader + "t,11:00:00,,D,3\nt,,8:00:00,A,1\nt,,,B,2\n",
	}).load(t)
	wantRides(t, search(t, tt, "A", "B", "2026-03-03"), "7 03-03 08:00+01 03-03 09:00+01")
}

func TestFrequenciesMakeSeparateRuns(t *testing.T) {
	tt := smallFeed().with(files{
		"frequencies.txt": "trip_id,start_time,end_time,headway_secs\nt,6:00:00,7:00:00,1800\nt,23:00:00,23:00:01,60\n",
	}).load(t)
	rides := search(t, tt, "B", "C", "2026-03-03")
	wantRides(t, rides, "7 03-03 00:05+01 03-03 01:00+01", "7 03-03 07:05+01 03-03 08:00+01",
		"7 03-03 07:35+01 03-03 08:30+01")
	for _, ride := range rides {
		if again, _ := tt.Ride(ride.ID()); again != ride {
			t.Errorf("%s leads to another ride", ride.ID())
		}
	}
}

func TestCalendarHasWeekdaysBoundsAndExceptions(t *testing.T) {
	tt := smallFeed().with(files{
		"calendar.txt": "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n" +
			"daily,1,0,0,0,0,0,1,20260302,20260315\n",
		"calendar_dates.txt": "service_id,date,exception_type\ndaily,20260320,1\ndaily,20260309,2\ndaily,20260304,1\n",
	}).load(t)
	var got []string
	for date := day(t, "2026-02-01"); date < day(t, "2026-04-01"); date++ {
		if len(tt.Runs(date)) > 0 {
			got = append(got, date.String()[5:])
		}
	}
	if want := []string{"03-02", "03-04", "03-08", "03-15", "03-20"}; !slices.Equal(got, want) {
		t.Errorf("runs on %v, want %v", got, want)
	}
}

func TestNumberIsShortNameThenNumericHeadsignThenRoute(t *testing.T) {
	for cells, want := range map[string]string{
		"12,34": "12", ",6101": "6101", ",ICE 574": "ICE 574", ",Terminal 2": "Red", ",": "Red",
	} {
		tt := smallFeed().with(files{
			"trips.txt": "route_id,service_id,trip_id,trip_short_name,trip_headsign\nr,daily,t," + cells,
		}).load(t)
		if got := numbers(tt)[0]; got != want {
			t.Errorf("%q gives %q, want %q", cells, got, want)
		}
	}
}

func TestCheapestFareThatAppliesIsUsed(t *testing.T) {
	feed := trains("7 A 08:00 B1 09:00 C 10:00 D 11:00").with(files{
		"routes.txt": "route_id\nr\nother\n",
		"fare_attributes.txt": "fare_id,price,currency_type\nfrom1,19.99,EUR\nzones,4.10,EUR\npair,500,JPY\n" +
			"else,0.01,EUR\n",
		"fare_rules.txt": "fare_id,route_id,origin_id,destination_id,contains_id\nfrom1,,1\nzones,r,,,1\n" +
			"zones,r,,,2\nzones,r,,,3\npair,,2,4\nelse,other\n",
	})
	tt := feed.load(t)
	for pair, want := range map[string]Money{
		"AB": {1999, "EUR"}, "AC": {410, "EUR"}, "AD": {1999, "EUR"}, "BD": {500, "JPY"}, "CD": {},
	} {
		got, ok := search(t, tt, pair[:1], pair[1:], "2026-03-03")[0].Fare()
		if got != want || ok != (want != Money{}) {
			t.Errorf("%s costs %v, want %v", pair, got, want)
		}
	}
	tt = feed.with(files{"fare_rules.txt": ""}).load(t)
	if got, _ := search(t, tt, "C", "D", "2026-03-03")[0].Fare(); got.Amount != 1 {
		t.Errorf("without rules the fare is %v", got)
	}
}

func TestStationSearchIgnoresCaseAccentsAndPunctuation(t *testing.T) {
	tt := trains("7 A 08:00 B 09:00 C 10:00 D 11:00").with(files{
		"stops.txt": "stop_id,stop_name,stop_lat,stop_lon,stop_code\nA,Saint-Étienne,0,0,XSE\n" +
			"B,Étienne,0,0\nC,Łódź Straße,0,0\nD,Xi'an,0,0\nE,Étienne Unserved,0,0\n",
		"translations.txt": "table_name,field_name,language,translation,record_id,field_value\n" +
			"stops,stop_name,zh-Hans,西安北,,Xi'an\n",
	}).load(t)
	for query, want := range map[string]string{
		"etienne": "BA", " SAINT  étienne ": "A", "etienne saint": "A", "lodz strasse": "C", "ＸＩＡＮ": "D", "西安": "D",
		"xse": "A", "%": "", "nowhere": "", "": "ADB",
	} {
		got := ""
		for _, s := range tt.FindStations(query, 3) {
			got += s.ID
		}
		if got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}

func TestSearchAgreesWithAScanOfEveryRun(t *testing.T) {
	zones := []string{
		"Pacific/Kiritimati", "Pacific/Pago_Pago", "America/Havana", "America/Santiago", "Australia/Lord_Howe",
		"Europe/Paris",
	}
	compared := 0
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		stops := "stop_id,stop_name,stop_lat,stop_lon,stop_timezone\n"
		for i, zone := range zones {
			stops += fmt.Sprintf("%d,%[1]d,0,0,%s\n", i, zone)
		}
		var lines []string
		for number := range 6 {
			line, minutes := fmt.Sprint(number), 0
			for _, stop := range random.Perm(len(zones))[:4] {
				minutes += 30 * random.IntN(60)
				line += fmt.Sprintf(" %d %d:%02d", stop, minutes/60, minutes%60)
			}
			lines = append(lines, line)
		}
		tt := trains(lines...).with(files{
			"stops.txt": stops, "agency.txt": "agency_timezone\n" + zones[seed%6],
		}).load(t)
		for _, change := range []string{"2026-03-08", "2026-03-29", "2026-04-05", "2026-09-06", "2026-11-01"} {
			for date := day(t, change) - 1; date <= day(t, change)+1; date++ {
				for pair, want := range scan(tt, date) {
					var got []string
					for _, ride := range tt.Search(pair[0], pair[1], date) {
						got = append(got, ride.ID())
					}
					slices.Sort(got)
					if compared += len(want); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
						t.Fatalf("seed %d, %s: got %v, want %v\n%s", seed, date, got, want, strings.Join(lines, "\n"))
					}
				}
			}
		}
	}
	if compared < 1000 {
		t.Errorf("only %d rides were compared", compared)
	}
}

func scan(tt *Timetable, date Date) map[[2]*Station][]string {
	found := map[[2]*Station][]string{}
	for serviceDate := date - 6; serviceDate <= date+2; serviceDate++ {
		for _, run := range tt.Runs(serviceDate) {
			for from, stop := range run.Stops() {
				for to := from + 1; to <= run.Legs(); to++ {
					pair := [2]*Station{stop.Station, run.Station(to)}
					ids := found[pair]
					if stop.Departs.Format(time.DateOnly) == date.String() {
						ids = append(ids, run.Part(from, to).ID())
					}
					found[pair] = ids
				}
			}
		}
	}
	return found
}
