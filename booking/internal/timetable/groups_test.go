package timetable

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"
)

func withStops(feed files, rows ...string) files {
	return feed.with(files{"stops.txt": "stop_id,stop_name,stop_lat,stop_lon\n" + strings.Join(rows, "\n")})
}

func found(tt *Timetable, query string) string {
	var names []string
	for _, s := range tt.FindStations(query, 20) {
		names = append(names, s.ID+"="+s.Name)
	}
	return strings.Join(names, ", ")
}

func ends(rides []Ride) string {
	var all []string
	for _, ride := range rides {
		all = append(all, ride.Origin().ID+">"+ride.Destination().ID)
	}
	return strings.Join(all, " ")
}

func TestStopsOfOneNameAreOneStationUnderEitherID(t *testing.T) {
	feed := trains("1 A 08:00 B 09:00", "2 B2 10:00 A2 11:00", "3 B2 10:00 C 11:00", "4 C 12:00 A3 13:00")
	tt := withStops(feed, "A,Alder,52,13", "A2,ALDER,52.0001,13", "A3,Alder,40,13",
		"B,Birch,53,13", "B2,Birch,53.001,13", "C,Cedar,54,13").load(t)
	if got := found(tt, "alder"); got != "A2=ALDER, A3=Alder" {
		t.Errorf("alder finds %s", got)
	}
	for _, alder := range []string{"A", "A2"} {
		out, back := search(t, tt, alder, "B2", "2026-03-03"), search(t, tt, "B", alder, "2026-03-03")
		if ends(out) != "A>B" || ends(back) != "B2>A2" {
			t.Errorf("%s has %q out and %q back", alder, ends(out), ends(back))
		}
	}
	journeys := tt.Connections(station(t, tt, "A2"), station(t, tt, "C"), day(t, "2026-03-03"), ConnectionOptions{})
	if len(journeys) != 1 || ends(journeys[0][:]) != "A>B B2>C" || !tt.Connects(journeys[0][0], journeys[0][1], 0) {
		t.Errorf("the transfers are %v", journeys)
	}

	apart := withStops(feed, "A,A,52,13", "A2,A2,52,13", "A3,A3,40,13", "B,B,53,13", "B2,B2,53,13", "C,C,54,13").load(t)
	sold := search(t, apart, "B2", "A2", "2026-03-03")[0].ID()
	if ride, ok := tt.Ride(sold); !ok || ride.ID() != sold {
		t.Errorf("the ride %s is lost when its stops are joined", sold)
	}
}

func TestACityCoversAllItsStations(t *testing.T) {
	feed := trains("1 PE 08:00 S 10:00", "2 PN 07:00 S 11:00", "3 S 12:00 T 13:00", "4 PT 09:00 S 20:00")
	feed["translations.txt"] = "table_name,field_name,language,translation,record_id\n" +
		"stops,stop_name,zh-CN,巴黎东,PE\nstops,stop_name,zh-CN,巴黎北,PN\n"
	tt := withStops(feed, "PE,Paris Est,48.87,2.35", "PN,Paris-Nord,48.88,2.35", "PT,Paris Texas,33,-95",
		"S,Strasbourg,48.5,7.7", "T,Turin,45,7.6").load(t)
	for _, query := range []string{"paris", "巴黎"} {
		city := tt.FindStations(query, 1)[0]
		if city.ID != "city:PE" || city.Name != "Paris" || city.Names["zh-Hans"] != "巴黎" || !city.City {
			t.Errorf("%s finds %+v", query, city)
		}
	}
	for from, want := range map[string]string{"city:PE": "PN>S PE>S", "city:PN": "PN>S PE>S", "PE": "PE>S"} {
		if got := ends(search(t, tt, from, "S", "2026-03-03")); got != want {
			t.Errorf("from %s: got %s, want %s", from, got, want)
		}
	}
	journeys := tt.Connections(station(t, tt, "city:PE"), station(t, tt, "T"), day(t, "2026-03-03"),
		ConnectionOptions{})
	if len(journeys) != 1 || ends(journeys[0][:]) != "PE>S S>T" {
		t.Errorf("the transfers are %v", journeys)
	}
	if got := found(tt, ""); strings.Contains(got, "city:") {
		t.Errorf("all stations are %s", got)
	}
}

func TestOnlyASharedPlaceNameMakesACity(t *testing.T) {
	for names, want := range map[[2]string]string{
		{"Mâcon", "Macon - Loché TGV"}:                     "Macon",
		{"Saint-Étienne Carnot", "Saint-Étienne Bellevue"}: "Saint-Étienne",
		{"Lyon La Doua", "Lyon La Part-Dieu"}:              "Lyon",
		{"北京南", "北京西"}:                                     "北京",
		{"南京", "南通"}:                                       "",
		{"San Bruno", "San Mateo"}:                         "",
		{"Le Croisic", "Le Pouliguen"}:                     "",
	} {
		tt := withStops(trains("1 A 08:00 B 09:00"), "A,"+names[0]+",45,4", "B,"+names[1]+",45.1,4").load(t)
		got := ""
		if city, ok := tt.Station("city:A"); ok {
			got = city.Name
		}
		if got != want {
			t.Errorf("%q make the city %q, want %q", names, got, want)
		}
	}
}

func TestTranslationsAreFoundByThePlainLanguage(t *testing.T) {
	text := "table_name,field_name,language,translation,record_id\n"
	given := map[string]string{"zh-CN": "甲", "zh_TW": "乙", "fr-CA": "f", "de-AT": "a", "de": "d", "ja-Latn": "j"}
	for tag, name := range given {
		text += fmt.Sprintf("stops,stop_name,%s,%s,A\n", tag, name)
	}
	maps.Copy(given, map[string]string{"zh-Hans": "甲", "zh-Hant": "乙", "fr": "f"})
	got := station(t, smallFeed().with(files{"translations.txt": text}).load(t), "A").Names
	if !maps.Equal(got, given) {
		t.Errorf("got %v, want %v", got, given)
	}
}

func TestRouteTypesGiveModes(t *testing.T) {
	for routeType, want := range map[string]Mode{
		"": Train, "2": Train, "3": Bus, "3.0": Bus, "0": Tram, "4": Ferry, "102": Train, "714": Bus, "1100": OtherMode,
	} {
		tt := smallFeed().with(files{"routes.txt": "route_id,route_type\nr," + routeType}).load(t)
		if got := tt.Runs(day(t, "2026-03-03"))[0].Mode(); got != want {
			t.Errorf("%q is a %s", routeType, got)
		}
	}
}

func TestShortHeadwaysAreSearchedAPageAtATime(t *testing.T) {
	tt := trains("1 A 08:00 B 09:00", "2 A 08:00 B 09:00", "3 B 08:00 C 09:00").with(files{
		"frequencies.txt": "trip_id,start_time,end_time,headway_secs\n" +
			"1,0:00:00,24:00:00,60\n2,0:00:00,24:00:00,60\n3,0:00:00,24:00:00,60\n",
	}).load(t)
	a, b, date := station(t, tt, "A"), station(t, tt, "B"), day(t, "2026-03-03")
	if got := len(tt.Search(a, b, date)); got != maxRides {
		t.Errorf("a search gives %d rides", got)
	}
	seen := map[Ride]bool{}
	var last Ride
	for more := true; more; {
		var page []Ride
		page, more = tt.SearchAfter(a, b, date, last, 45)
		for _, ride := range page {
			if seen[ride] || last.Trip != nil && ride.Departs().Before(last.Departs()) {
				t.Fatalf("%s is repeated, or out of order", describe(ride))
			}
			seen[ride], last = true, ride
		}
		if len(page) != 45 {
			t.Fatalf("a page has %d rides", len(page))
		}
	}
	if len(seen) != 2*24*60 {
		t.Errorf("the pages have %d rides", len(seen))
	}
	journeys := tt.Connections(a, station(t, tt, "C"), date, ConnectionOptions{MinChange: 20 * time.Minute})
	if len(journeys) != 20 || journeys[0][1].Departs().Sub(journeys[0][0].Arrives()) != 20*time.Minute {
		t.Errorf("there are %d transfers", len(journeys))
	}
}
