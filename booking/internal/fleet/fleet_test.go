package fleet

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/testenv"
)

const sample = `currency = "CNY"
[classes.second]
per_km = 46
[classes.sleeper]
per_km = 90
minimum = 20000
levels = ["lower", "upper"]
fare_percent = 150
[[trains]]
numbers = ["G*", "D7?1"]
cars = [
  { class = "sleeper", rows = 2, layout = "AB" },
  { class = "second", number = 5, count = 2, rows = 18, layout = "ABC DF" },
]
standing = 7
[[trains]]
numbers = ["Z281", "G1"]
[[trains.cars]]
class = "second"
rows = 1
layout = "A"
`

func read(t *testing.T, text string) *Fleet {
	t.Helper()
	f, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func feed(t *testing.T, name string) *timetable.Timetable {
	t.Helper()
	tt, err := timetable.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return tt
}

func TestFirstMatchingTrainApplies(t *testing.T) {
	f := read(t, sample)
	for number, want := range map[string]*Formation{
		"G1": f.formations[0], "g7": f.formations[0], "D701": f.formations[0], "Z281": f.formations[1], "D7011": nil,
		"XG1": nil,
	} {
		if f.Formation(number) != want {
			t.Errorf("%s has the wrong formation", number)
		}
	}
	if got := f.Warnings(feed(t, "")); len(got) != 1 || !strings.Contains(got[0], "D702, Z282 (2 in all)") {
		t.Errorf("warnings are %q", got)
	}
}

func TestCarsBecomeLabelledPlaces(t *testing.T) {
	f := read(t, sample).Formation("G1")
	got := ""
	for _, class := range f.Classes {
		got += fmt.Sprint(class.Name, " ", class.Places, ", ")
	}
	if got != "second 180, sleeper 8, standing 7, " {
		t.Errorf("classes are %s", got)
	}
	for _, want := range []Seat{
		{6, 18, "F", "", "18F", 1}, {5, 1, "C", "", "1C", 0}, {1, 2, "B", "upper", "2B-upper", 0},
	} {
		if class, seat, ok := f.Find(want.Car, want.Label); !ok || f.Classes[class].Seats[seat] != want {
			t.Errorf("%v is missing", want)
		}
	}
	if _, _, ok := f.Find(2, "1A"); ok {
		t.Error("there is a car 2")
	}
}

func wantPrices(t *testing.T, ride timetable.Ride, want string) {
	t.Helper()
	var got []timetable.Money
	for _, class := range read(t, sample).Formation("G1").Classes {
		got = append(got, class.Price(ride))
	}
	if fmt.Sprint(got) != want {
		t.Errorf("prices are %v, want %s", got, want)
	}
}

func TestPriceFollowsDistance(t *testing.T) {
	run, _ := feed(t, "").Run("2026-03-03_G101")
	wantPrices(t, run.Part(0, 1), "[{4922 CNY} {20000 CNY} {4922 CNY}]") // 107 km
}

func TestFeedFareOutranksDistance(t *testing.T) {
	run, _ := feed(t, testenv.Feed(t, "caltrain.zip")).Run("2018-03-06_198")
	wantPrices(t, run.Whole(), "[{1050 USD} {1575 USD} {1050 USD}]")
}

func TestBuiltInFleetHasEveryClassAndFitsAnyTrain(t *testing.T) {
	f, err := Load("")
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(f.Classes); got != "[business first hard_seat hard_sleeper second soft_sleeper standing]" {
		t.Errorf("classes are %s", got)
	}
	for number, class := range map[string]string{
		"G1": "business", "D701": "soft_sleeper", "Z281": Standing, "60": "second", "TGV 6101": "second",
	} {
		if f.Formation(number).Class(class) == nil {
			t.Errorf("%s has no %s", number, class)
		}
	}
}

func TestFleetAsPeopleTypeItReadsTheSame(t *testing.T) {
	typed := "\ufeff" + strings.NewReplacer("\n", " \r\n\r\n", `"CNY"`, `"cny"`, "ABC DF", " abc  df ", `"second"`,
		`" Second"`, "rows ", "Rows\u00a0", `"G*"`, `" G* "`).Replace(sample)
	if !reflect.DeepEqual(read(t, typed).formations, read(t, sample).formations) {
		t.Error("the formations differ")
	}
}

func TestFaultsNameLineAndCause(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"CNY", "¥", `line 1: currency is "¥"`},
		{"per_km = 46", "per_km = 0.46", "line 3: per_km must be a whole number of minor units"},
		{"per_km = 46", "perkm = 46", `line 3: unknown key "classes.second.perkm"`},
		{"per_km = 90\n", "", "line 4: class sleeper needs per_km"},
		{`"upper"`, `"Lower"`, `line 7: "lower" cannot name a level`},
		{`"D7?1"`, "701", "line 10: numbers must be a list of patterns in quotes"},
		{`"D7?1"`, `"D[0-9]"`, `line 10: "D[0-9]" is no pattern`},
		{`numbers = ["G*", "D7?1"]`, "", "line 16: this train is never used"},
		{`class = "sleeper"`, `class = "third"`, `line 12: the class "third" is not defined`},
		{`class = "sleeper"`, `class = "standing"`, "line 12: standing has no cars"},
		{"number = 5", "number = 1", "line 13: car numbers must rise"},
		{"count = 2", "count = 0", "line 13: count must be"},
		{"count = 2", "count = 9223372036854775807", "line 13: count must be"},
		{"count = 2, rows = 18", "count = 900, rows = 9000", "line 13: the limit is 100000 places"},
		{"rows = 18, ", "", "line 13: a car needs rows"},
		{"rows = 18", `rows = "18"`, `line 13: cars must be a list such as [{ class = "second", count = 9, rows = 18`},
		{"ABC DF", "ABC AF", `line 13: layout is "ABC AF"`},
		{"standing = 7", "standing = -1", "line 15: standing must be"},
		{`layout = "A"`, `layout = "3+2"`, `line 21: layout is "3+2"`},
		{`layout = "A"`, `layout = “A”`, "line 21: "},
		{"[[trains]]", "#" + strings.Repeat("x", maxFileBytes), "the limit is 1 MiB"},
	} {
		_, err := Read(strings.NewReader(strings.Replace(sample, c.old, c.new, 1)))
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%.40s: got %v, want %s", c.new, err, c.want)
		}
	}
}

func FuzzFleet(f *testing.F) {
	f.Add(sample)
	f.Add(builtin)
	f.Add("currency = 'EUR'\nclasses.a.per_km = 1\ntrains = [{ cars = [{}] }]")
	f.Fuzz(func(t *testing.T, text string) {
		loaded, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, formation := range loaded.formations {
			for c, class := range formation.Classes {
				for s, seat := range class.Seats {
					if gotClass, gotSeat, _ := formation.Find(seat.Car, seat.Label); gotClass != c || gotSeat != s {
						t.Fatalf("two places are called %d/%s", seat.Car, seat.Label)
					}
				}
			}
		}
	})
}

func TestPricesByDistanceAreRounded(t *testing.T) {
	ride := wholeLine(t)
	for step, want := range map[int]int64{1: 53498, 50: 53500, 1000: 53000, 200_000: 200_000} {
		f := read(t, fmt.Sprintf("round_to = %d\n%s", step, sample))
		if got := f.For(ride.Run).Class("second").Price(ride).Amount; got != want {
			t.Errorf("round_to = %d gives %d, want %d", step, got, want)
		}
	}
	_, err := Read(strings.NewReader("round_to = 0\n" + sample))
	if !strings.Contains(fmt.Sprint(err), "line 1: round_to") {
		t.Errorf("round_to = 0 gives %v", err)
	}
}

// trainAndBus is a feed without fares, in which a train and a bus have one number.
func trainAndBus(t *testing.T) (tt *timetable.Timetable, train, bus timetable.Run) {
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"agency.txt":         "agency_timezone\nUTC",
		"stops.txt":          "stop_id,stop_name,stop_lat,stop_lon\nA,A,1,1\nB,B,2,2",
		"routes.txt":         "route_id,route_short_name,route_type\nrail,G1,2\nroad,G1,3",
		"calendar_dates.txt": "service_id,date,exception_type\ns,19700101,1",
		"trips.txt":          "route_id,service_id,trip_id\nrail,s,t\nroad,s,b",
		"stop_times.txt": "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n" +
			"t,1:00,1:00,A,1\nt,2:00,2:00,B,2\nb,3:00,3:00,A,1\nb,4:00,4:00,B,2",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	tt, err := timetable.Read(files)
	if err != nil {
		t.Fatal(err)
	}
	return tt, tt.Runs(0)[0], tt.Runs(0)[1]
}

func TestAnEntryCanMatchByMode(t *testing.T) {
	tt, train, bus := trainAndBus(t)
	if got := read(t, sample).Warnings(tt); len(got) != 1 || !strings.Contains(got[0], `modes = ["bus"]`) {
		t.Errorf("with no entry for buses, the warnings are %q", got)
	}
	const coach = "[[trains]]\nmodes = [\"Bus\"]\ncars = [{ class = \"second\", rows = 12, layout = \"AB CD\" }]\n"
	text := strings.Replace(sample, "[[trains]]", coach+"[[trains]]", 1)
	f := read(t, text)
	if f.For(bus) != f.formations[0] || f.For(train) != f.formations[1] || len(f.Warnings(tt)) != 0 {
		t.Errorf("the bus or the train has the wrong formation; the warnings are %q", f.Warnings(tt))
	}
	_, err := Read(strings.NewReader(strings.Replace(text, "Bus", "coach", 1)))
	if !strings.Contains(fmt.Sprint(err), `line 10: "coach" is no mode`) {
		t.Errorf("an unknown mode gives %v", err)
	}
}

func TestBuiltInPricesForARealFeedAreCalledIllustrative(t *testing.T) {
	tt, _, _ := trainAndBus(t)
	builtIn, err := Load("")
	if err != nil {
		t.Fatal(err)
	}
	if !builtIn.Illustrative(tt) || !strings.Contains(fmt.Sprint(builtIn.Warnings(tt)), "illustrative, and in CNY") {
		t.Errorf("the warnings are %q", builtIn.Warnings(tt))
	}
	if read(t, sample).Illustrative(tt) {
		t.Error("the prices of a fleet file are illustrative")
	}
}
