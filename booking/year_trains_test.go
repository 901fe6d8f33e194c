package booking_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stanchion/stanchion/internal/testenv"
)

// The year sells few and small trains, so that they fill. Train 14 takes two days, and train 1 five.
var yearTrains = []string{"62", "66", "72", "76", "14", "1"}

const yearFleet = `currency = "CAD"
classes.business = { per_km = 41, minimum = 3000 }
classes.economy = { per_km = 19, minimum = 1100, steps = [{ sold = 50, percent = 125 }] }
passengers.child = { discount_percent = 50, max_age = 11, accompanied = true }
passengers.senior = { discount_percent = 15, min_age = 60 }
[[trains]]
numbers = ["%s"]
cars = [{ class = "business", rows = 1, layout = "A C" }, { class = "economy", rows = %d, layout = "AB CD" }]`

// feedTable is a file of the published feed, whose first row names its columns.
type feedTable [][]string

func (y *year) readFeed(name string) feedTable {
	text := must(os.ReadFile(filepath.Join(testenv.Feed(y.t, "viarail"), name)))
	return must(csv.NewReader(bytes.NewReader(text)).ReadAll())
}

func (f feedTable) cell(row []string, column string) *string { return &row[slices.Index(f[0], column)] }

// publish writes an edition of the timetable and the fleet. Edition 0 is the feed as it is. Each later one gives the
// trips new ids and moves train 62. The odd ones also lack train 76, a stop of train 66 and a row of seats.
func (y *year) publish(edition int) {
	trips, times := y.readFeed("trips.txt"), y.readFeed("stop_times.txt")
	numbers, odd := map[string]string{}, edition%2 == 1
	for _, row := range trips[1:] {
		numbers[*trips.cell(row, "trip_id")] = *trips.cell(row, "trip_short_name")
	}
	for _, row := range times[1:] {
		number := numbers[*times.cell(row, "trip_id")]
		if edition == 0 {
			y.stops[number] = append(y.stops[number], *times.cell(row, "stop_id"))
		}
		if number == "62" {
			postpone(times.cell(row, "arrival_time"), 7*edition)
			postpone(times.cell(row, "departure_time"), 7*edition)
		}
	}
	const oshawa = "367"
	for name, table := range map[string]feedTable{"trips.txt": trips, "stop_times.txt": times} {
		kept := [][]string{table[0]}
		for _, row := range table[1:] {
			id := table.cell(row, "trip_id")
			atOshawa := name == "stop_times.txt" && *table.cell(row, "stop_id") == oshawa
			if odd && (numbers[*id] == "76" || numbers[*id] == "66" && atOshawa) {
				continue
			}
			if edition > 0 && slices.Contains(yearTrains, numbers[*id]) {
				*id = fmt.Sprint(edition, "-", *id)
			}
			kept = append(kept, row)
		}
		var text bytes.Buffer
		must(0, csv.NewWriter(&text).WriteAll(kept))
		must(0, os.WriteFile(filepath.Join(y.node.Config.Timetable, name), text.Bytes(), 0o600))
	}
	fleet := fmt.Sprintf(yearFleet, strings.Join(yearTrains, `", "`), 3-edition%2)
	must(0, os.WriteFile(y.node.Config.Fleet, []byte(fleet), 0o600))
}

func postpone(clock *string, minutes int) {
	var hour, minute int
	must(fmt.Sscanf(*clock, "%d:%d", &hour, &minute))
	minute += 60*hour + minutes
	*clock = fmt.Sprintf("%02d:%02d:00", minute/60, minute%60)
}

// newTimetable reloads, and has everyone whose ticket can no longer be used take their money back.
func (y *year) newTimetable() {
	y.editions++
	y.publish(y.editions)
	must(0, y.control("/reload"))
	y.count("new timetables")
	y.check(y.checkOrders(y.ahead()))
	for _, o := range y.ahead() {
		for _, ticket := range o.paidTickets() {
			if slices.Contains([]string{"withdrawn", "stop_dropped", "no_seat"}, ticket.Change) {
				y.refund(o, ticket)
				y.count("tickets lost to a new timetable")
			}
		}
	}
}
