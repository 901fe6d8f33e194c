package timetable

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// twoTrains has train 1, which is sound, and train 2 on a route, a service and a last stop of its own.
func twoTrains() files {
	feed := trains("1 A 08:00 C 09:00", "2 A 23:00 D 23:30")
	feed["agency.txt"] = "agency_id,agency_timezone\nrail,Europe/Paris\ncoach,Europe/Paris\n"
	feed["routes.txt"] = "route_id,agency_id\nr,rail\nnight,coach\n"
	feed["calendar.txt"] += "nightly,1,1,1,1,1,1,1,20260102,20261231\n"
	feed["trips.txt"] = strings.Replace(feed["trips.txt"], "r,daily,2", "night,nightly,2", 1)
	return feed
}

func numbersOn(t *testing.T, tt *Timetable, date string) string {
	var numbers []string
	for _, run := range tt.Runs(day(t, date)) {
		numbers = append(numbers, run.Number())
	}
	return strings.Join(numbers, " ")
}

func TestAFaultCostsOnlyWhatDependsOnIt(t *testing.T) {
	const (
		dates       = "service_id,date,exception_type\n"
		frequencies = "trip_id,start_time,end_time,headway_secs\n"
	)
	for _, c := range []struct{ file, old, new, runs, report string }{
		{"trips.txt", "nightly", "weekly", "1", `line 3: service_id "weekly" is not in calendar.txt`},
		{"trips.txt", "night,", "day,", "1", `line 3: route_id "day" is not in routes.txt`},
		{"trips.txt", ",2,2\n", ",2,2\nr,daily,2,9\n", "1", `line 4: trip_id "2" is already used`},
		{"stop_times.txt", "23:30:00", "00:30:00", "1", `line 5: trip "2" goes back in time; write 01:30 on`},
		{"stop_times.txt", "23:30:00", "late", "1", `line 5: arrival_time is "late"`},
		{"stop_times.txt", ",D,", `,D",`, "1", "line 5: a quote is out of place"},
		{"stop_times.txt", "D,3\n", "D,3\n3,,,A,1\n3,,,B,2\n", "1 2", `line 6: trip_id "3" is not in trips.txt`},
		{"stops.txt", ",48,", ",north,", "1", `line 5: stop_lat is "north"`},
		{"stops.txt", "Dover", "Dov\xe9r", "1", "line 5: the text is not UTF-8"},
		{"stops.txt", ",,Europe/London", ",X,", "1 2", `line 5: parent_station "X" is not in stops.txt`},
		{"stops.txt", ",,Europe/London", ",D,", "1 2", `line 5: parent_station "D" does not lead`},
		{"agency.txt", "coach,Europe/Paris", "coach,Asia/Tokyo", "1", `line 3: agency_timezone is "Asia/Tokyo"`},
		{"calendar.txt", "20260102", "soon", "1", `line 3: start_date is "soon"`},
		{"calendar_dates.txt", "", dates + "nightly,3 March,2", "1", `line 2: date is "3 March"`},
		{"frequencies.txt", "", frequencies + "2,6:00:00,7:00:00,0", "1", "line 2: headway_secs"},
		{"transfers.txt", "", "from_stop_id,to_stop_id\nA,X", "1 2", `line 2: to_stop_id "X" is not in`},
		{"translations.txt", "", "table_name;language\nstops;fr", "1 2", "line 1: no column table_name"},
		{"feed_info.txt", "", "feed_end_date\nnever", "1 2", `line 2: feed_end_date is "never"`},
	} {
		feed := twoTrains()
		feed[c.file] = strings.ReplaceAll(feed[c.file], c.old, c.new)
		tt := feed.load(t)
		if got := numbersOn(t, tt, "2026-03-03"); got != c.runs {
			t.Errorf("%s with %q: trains %q run, want %q", c.file, c.new, got, c.runs)
		}
		warnings := tt.Warnings(time.Time{})
		if len(warnings) == 0 || !strings.HasPrefix(warnings[0], c.file+" "+c.report) || tt.Faults() == nil {
			t.Errorf("%s with %q: got %q, want %s", c.file, c.new, warnings, c.report)
		}
	}
	if tt := twoTrains().load(t); tt.Faults() != nil || numbersOn(t, tt, "2026-03-03") != "1 2" {
		t.Errorf("the sound feed has faults: %v", tt.Faults())
	}
}

func TestASkippedTripIsReportedOnce(t *testing.T) {
	feed := twoTrains()
	feed["trips.txt"] = strings.Replace(feed["trips.txt"], "nightly", "weekly", 1)
	got := feed.load(t).Warnings(time.Time{})
	if len(got) != 1 || !strings.HasSuffix(got[0], `(trip "2" is skipped)`) {
		t.Errorf("got %q", got)
	}
}

func TestManyFaultsAreCounted(t *testing.T) {
	feed := twoTrains()
	for i := range maxFaultsListed + 7 {
		feed["trips.txt"] += fmt.Sprintf("r,never,x%d\n", i)
	}
	got := feed.load(t).Warnings(time.Time{})
	if len(got) != maxFaultsListed+1 || got[maxFaultsListed] != "trips.txt has 7 more faults" {
		t.Errorf("got %d warnings, the last %q", len(got), got[len(got)-1])
	}
}

func TestAFareWhoseOnlyRuleIsSkippedHoldsNowhere(t *testing.T) {
	tt := smallFeed().with(files{
		"fare_attributes.txt": "fare_id,price,currency_type\nshuttle,1,EUR\nfull,40,EUR\n",
		"fare_rules.txt":      "fare_id,route_id\nshuttle,gone\n",
	}).load(t)
	if fare, _ := search(t, tt, "A", "C", "2026-03-03")[0].Fare(); fare != (Money{4000, "EUR"}) {
		t.Errorf("the fare is %v", fare)
	}
}

func TestAnOpenQuoteRefusesTheFeedSinceItHidesRows(t *testing.T) {
	feed := twoTrains().with(files{"calendar_dates.txt": "service_id,date,exception_type\n\"x,1,1\ndaily,20260303,2\n"})
	if _, err := feed.read(); err == nil || !strings.HasPrefix(err.Error(), "calendar_dates.txt line 2: a quote") {
		t.Errorf("got %v", err)
	}
}

func TestADateBothAddedAndRemovedCostsOnlyThatDate(t *testing.T) {
	tt := twoTrains().with(files{
		"calendar_dates.txt": "service_id,date,exception_type\nnightly,20260303,1\nnightly,20260303,2\n",
	}).load(t)
	if that, next := numbersOn(t, tt, "2026-03-03"), numbersOn(t, tt, "2026-03-04"); that != "1" || next != "1 2" {
		t.Errorf("%q run on that date, and %q on the next", that, next)
	}
}
