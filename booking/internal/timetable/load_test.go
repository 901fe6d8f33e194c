package timetable

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func eachLine(change func(i int, cells []string) []string) func(string) string {
	return func(text string) string {
		var lines []string
		all := strings.Split(strings.TrimSpace(text), "\n")
		for i, line := range all {
			missing := strings.Count(all[0], ",") - strings.Count(line, ",")
			cells := append(strings.Split(line, ","), make([]string, missing)...)
			lines = append(lines, strings.Join(change(i, cells), ","))
		}
		return strings.Join(lines, "\n")
	}
}

func eachCell(before, after string) func(string) string {
	return eachLine(func(_ int, cells []string) []string {
		return []string{before + strings.Join(cells, after+","+before) + after}
	})
}

func TestFeedsAsPeopleSaveThemReadTheSame(t *testing.T) {
	date := day(t, "2026-03-03")
	want := dump(smallFeed().load(t), date)
	for name, change := range map[string]func(string) string{
		"byte-order mark": func(s string) string { return "\ufeff" + eachCell(`"`, `"`)(s) },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"padded cells":    eachCell(" ", "\u00a0\t"),
		"padded quotes":   eachCell(` "`, `" `),
		"empty rows":      func(s string) string { return ",,\n\n" + strings.ReplaceAll(s, "\n", "\n, ,\n \n") },
		"short times":     strings.NewReplacer("08:00:00", "8:00", "20260101", "2026-01-01").Replace,
		"dates as floats": strings.NewReplacer("20260101", "20260101.0").Replace,
		"repeated rows":   func(s string) string { return s + s[strings.Index(s, "\n")+1:] },
		"reversed columns": eachLine(func(_ int, cells []string) []string {
			slices.Reverse(cells)
			return cells
		}),
		"extra columns": eachLine(func(_ int, cells []string) []string {
			return append(cells, "\"a, \"\"long\"\"\nnote\"", "", "")
		}),
		"header case": func(s string) string {
			header, rest, _ := strings.Cut(s, "\n")
			return strings.ToUpper(header) + "\n" + rest
		},
	} {
		t.Run(name, func(t *testing.T) {
			feed := smallFeed()
			for file, text := range feed {
				feed[file] = change(text)
			}
			if got := dump(feed.load(t), date); got != want || got == "" {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}

func zipped(t *testing.T, fill func(*zip.Writer) error) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	if err := fill(archive); err != nil {
		t.Fatal(err)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	name := filepath.Join(t.TempDir(), "feed.zip")
	if err := os.WriteFile(name, data.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestFeedMayLieInAFolderOfItsZip(t *testing.T) {
	feed := files{"__MACOSX/my feed [2]/._stop_times.txt": "\x00"}
	for name, text := range smallFeed() {
		feed["my feed [2]/"+name] = text
	}
	tt, err := Load(zipped(t, func(w *zip.Writer) error { return w.AddFS(feed.folder()) }))
	if err != nil {
		t.Fatal(err)
	}
	wantRides(t, search(t, tt, "A", "C", "2026-03-03"), "7 03-03 08:00+01 03-03 10:00+01")

	feed["older/stop_times.txt"] = ""
	if _, err := feed.read(); err == nil || !strings.Contains(err.Error(), "several feeds") {
		t.Errorf("two feeds give %v", err)
	}
}

func TestOversizedFeedIsRefusedUnread(t *testing.T) {
	feed := smallFeed()
	delete(feed, "stop_times.txt")
	_, err := Load(zipped(t, func(w *zip.Writer) error {
		if err := w.AddFS(feed.folder()); err != nil {
			return err
		}
		_, err := w.CreateRaw(&zip.FileHeader{Name: "stop_times.txt", UncompressedSize64: 600 << 20})
		return err
	}))
	if err == nil || !strings.Contains(err.Error(), "stop_times.txt has 600 MiB and the limit is 256 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestFaultsNameFileLineAndCause(t *testing.T) {
	const frequencies = "trip_id,start_time,end_time,headway_secs\n"
	for _, c := range []struct{ file, old, new, want string }{
		{"agency.txt", "Europe/Paris", "Paris", `line 2: agency_timezone is "Paris"`},
		{
			"agency.txt", "Paris\n", "Paris\nOther,Asia/Tokyo\n",
			"line 3: agency_timezone is \"Asia/Tokyo\"; it must be the same",
		},
		{"stops.txt", ",", ";", "line 1: no column stop_id"},
		{"stops.txt", "\n", "\r", "line 1: lines end in CR alone"},
		{"stops.txt", "zone_id", "Stop_ID", `line 1: the column "stop_id" appears twice`},
		{"stops.txt", "Besançon", "Besan\xe7on", "line 3: the text is not UTF-8"},
		{"stops.txt", "Besançon", `"Besançon`, "line 3: a quote is out of place"},
		{"stops.txt", "C,Ch", "A,Ch", `line 4: stop_id "A" is already used`},
		{"stops.txt", ",46,", `,"46,5",`, `line 3: stop_lat is "46,5"`},
		{"stops.txt", ",46,", ",NaN,", `line 3: stop_lat is "NaN"`},
		{"stops.txt", ",B,Asia", ",X,Asia", `line 6: parent_station "X" is not in`},
		{"stops.txt", ",B,Asia", ",B1,Asia", `line 6: parent_station "B1" does not lead`},
		{"routes.txt", "Red", strings.Repeat(",", maxLineBytes), "line 2: the limit is 64 KiB a line"},
		{"routes.txt", "Red", strings.Repeat("\n", maxLines), "is past the limit of 5000000 lines"},
		{"routes.txt", "Red", "Red, fast", "line 2: 3 cells under a header of 2"},
		{"calendar.txt", "20260101", "01/02/2026", `line 2: start_date is "01/02/2026"`},
		{"calendar.txt", "20261231", "20251231", "line 2: end_date"},
		{
			"calendar_dates.txt", "", "service_id,date,exception_type\ndaily,20260303,1\ndaily,20260303,2",
			"line 3: service \"daily\" is both added and removed",
		},
		{"trips.txt", "daily", "weekly", `line 2: service_id "weekly" is not in`},
		{"stop_times.txt", ",C,", ",X,", `line 4: stop_id "X" is not in stops.txt`},
		{"stop_times.txt", "10:00:00", "01:00:00", `line 4: trip "t" goes back in time`},
		{"stop_times.txt", "10:00:00", "10:00:00 PM", `line 4: arrival_time is "10:00:00 PM"`},
		{"stop_times.txt", "10:00:00", "", `line 4: trip "t" needs a time`},
		{"stop_times.txt", "C,3", "C,2", `line 4: trip "t" uses this stop_sequence twice`},
		{"stop_times.txt", "C,3", "C,3,yes", `line 4: pickup_type is "yes"`},
		{"frequencies.txt", "", frequencies + "t,6:00:00,7:00:00,0", "line 2: headway_secs"},
		{
			"frequencies.txt", "", frequencies + "t,0:00:00,999:00:00,1",
			"line 2: the frequencies make more than 1000000 trips",
		},
		{"fare_attributes.txt", "", "fare_id,price,currency_type\nf,1.50,€", `line 2: currency_type is "€"`},
	} {
		feed := smallFeed()
		feed[c.file] = strings.ReplaceAll(feed[c.file], c.old, c.new)
		tt, err := feed.read()
		if err == nil {
			err = tt.Faults()
		}
		if err == nil || !strings.HasPrefix(err.Error(), c.file+" "+c.want) {
			t.Errorf("%s with %.40q: got %v, want %s", c.file, c.new, err, c.want)
		}
	}
	for name := range smallFeed() {
		feed := smallFeed()
		delete(feed, name)
		if _, err := feed.read(); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("without %s: got %v", name, err)
		}
	}
}

func TestFeedPastItsEndOnlyWarns(t *testing.T) {
	tt := smallFeed().with(files{"feed_info.txt": "feed_end_date\n20260301\n"}).load(t)
	lastEvening := time.Date(2026, 3, 1, 22, 59, 0, 0, time.UTC)
	if got := tt.Warnings(lastEvening); len(got) != 0 {
		t.Errorf("on its last day: %q", got)
	}
	got := tt.Warnings(lastEvening.Add(time.Minute))
	if len(got) != 1 || !strings.Contains(got[0], "ended on 2026-03-01") {
		t.Errorf("after it: %q", got)
	}
	wantRides(t, search(t, tt, "A", "C", "2026-03-03"), "7 03-03 08:00+01 03-03 10:00+01")
}

func TestTripWithoutStopsIsReported(t *testing.T) {
	feed := smallFeed()
	feed["trips.txt"] += "r,daily,empty,8\n"
	got := feed.load(t).Warnings(time.Time{})
	if len(got) != 1 || !strings.Contains(got[0], `line 3: trip "empty" is not sold`) {
		t.Errorf("got %q", got)
	}
}

func TestBuiltInFeedRunsOnAnyDate(t *testing.T) {
	tt, err := Load("")
	if err != nil {
		t.Fatal(err)
	}
	for _, date := range []string{"1999-12-31", "2026-03-03", "2500-02-28"} {
		out, back := search(t, tt, "VNP", "AOH", date), search(t, tt, "AOH", "VNP", date)
		if len(out) != 9 || len(back) != 9 {
			t.Errorf("%s has %d trains out and %d back", date, len(out), len(back))
		}
	}
}

func FuzzFeed(f *testing.F) {
	feed := smallFeed().with(files{
		"calendar_dates.txt":  "service_id,date,exception_type\ndaily,20260304,2\n",
		"frequencies.txt":     "trip_id,start_time,end_time,headway_secs\nt,6:00:00,7:00:00,1800\n",
		"transfers.txt":       "from_stop_id,to_stop_id,transfer_type,min_transfer_time\nB,C,2,600\n",
		"fare_attributes.txt": "fare_id,price,currency_type\nf,1.50,EUR\n",
		"fare_rules.txt":      "fare_id,route_id,origin_id,destination_id,contains_id\nf,r,1,3\n",
		"translations.txt":    "table_name,field_name,language,translation,record_id\nstops,stop_name,de,Bisanz,B\n",
	})
	for name, text := range feed {
		f.Add(name, text)
	}
	date := day(f, "2026-03-03")
	f.Fuzz(func(t *testing.T, name, text string) {
		if feed[name] == "" {
			return
		}
		tt, err := files{}.with(feed).with(files{name: text}).read()
		if err != nil {
			return
		}
		runs := tt.Runs(date)
		for _, run := range runs[:min(len(runs), 10)] {
			ride := run.Whole()
			again, _, _ := tt.Locate(ride.ID())
			if again != ride || ride.Arrives().Before(ride.Departs()) || ride.Metres() < 0 {
				t.Errorf("%s is unsound", ride.ID())
			}
		}
	})
}
