package timetable

import (
	"strings"
	"testing"
	"time"
)

func TestConnections(t *testing.T) {
	const transfers = "from_stop_id,to_stop_id,transfer_type,min_transfer_time\n"
	day3 := []string{"1 A 08:00 B 09:00", "2 B 09:10 C 10:00", "3 B 09:15 C 10:30", "4 B 09:40 C 11:00"}
	for name, c := range map[string]struct {
		trains    []string
		transfers string
		limit     int
		want      string
	}{
		"the minimum time is enough":     {trains: day3, want: "1+3"},
		"the station asks for longer":    {trains: day3, transfers: "B1,B1,2,1200", want: "1+4"},
		"the station allows no transfer": {trains: day3, transfers: "B,B,3"},
		"a later train overtakes":        {trains: append(day3[:4:4], "5 B 09:45 C 10:20"), want: "1+5"},
		"a later start that is as good":  {trains: append(day3[:4:4], "5 A 07:00 B 08:58"), want: "1+3"},
		"overnight": {
			trains: []string{"1 A 22:00 B 23:30", "2 B 06:00 C 07:00"}, want: "1+2",
		},
		"too long a wait":                     {trains: []string{"1 A 08:00 B 09:00", "2 B 21:01 C 22:00"}},
		"staying aboard is no transfer":       {trains: []string{"1 A 08:00 B 09:00 B 09:30 C 10:00"}},
		"going past the destination and back": {trains: []string{"1 A 08:00 C 08:30 B 09:00", "2 B 09:30 C 10:00"}},
		"stations that are not linked":        {trains: []string{"1 A 08:00 B 09:00", "2 D 09:30 C 10:00"}},
		"a walk that the feed lists": {
			trains: []string{"1 A 08:00 B 09:00", "2 D 09:30 C 10:00"}, transfers: "B,D,2,1800", want: "1+2",
		},
		"in order of departure": {
			trains: append(day3[:4:4], "5 A 12:00 D 12:30", "6 D 13:00 C 13:30"), want: "1+3 5+6",
		},
		"the limit keeps the fastest": {
			trains: append(day3[:4:4], "5 A 12:00 D 12:30", "6 D 13:00 C 13:30"), limit: 1, want: "5+6",
		},
	} {
		tt := trains(c.trains...).with(files{"transfers.txt": transfers + c.transfers}).load(t)
		options := ConnectionOptions{MinChange: 15 * time.Minute, Limit: c.limit}
		var got []string
		from, to := station(t, tt, "A"), station(t, tt, "C")
		for _, journey := range tt.Connections(from, to, day(t, "2026-03-03"), options) {
			first, second := journey[0], journey[1]
			got = append(got, first.Number()+"+"+second.Number())
			impossible := tt.Connects(first, second, 7*time.Hour) || tt.Connects(second, first, 0)
			if !tt.Connects(first, second, options.MinChange) || impossible {
				t.Errorf("%s: Connects disagrees", name)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %q", name, got, c.want)
		}
	}
}
