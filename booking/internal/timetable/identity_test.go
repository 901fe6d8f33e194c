package timetable

import (
	"net/url"
	"testing"
)

func TestSoldRidesAreFoundInANewerFeed(t *testing.T) {
	alone := []string{"7/x A 08:00 B 09:00 C 10:00 D 11:00"}
	shared := append(alone[:1:1], "7/y A 12:00 B 13:00 C 14:00 D 15:00")
	for name, c := range map[string]struct {
		before, after []string
		want          string // the stations and departure of the ride that was B to C at 09:00
		exact         bool
	}{
		"a new trip_id":               {alone, []string{"7/z A 08:00 B 09:00 C 10:00 D 11:00"}, "BC 09:00", true},
		"retimed, with a new trip_id": {alone, []string{"7/z A 08:10 B 09:10 C 10:10"}, "BC 09:10", true},
		"a new origin":                {alone, []string{"7/z D 06:00 A 08:00 B 09:00 C 10:00"}, "BC 09:00", true},
		"the number is now shared": {
			alone, []string{"7/w A 05:00 B 06:00 C 07:00", "7/z A 08:00 B 09:00 C 10:00"}, "BC 09:00", true,
		},
		"retimed, and now shared": {
			alone, []string{"7/w A 07:40 B 08:40 C 09:40", "7/z A 08:05 B 09:05 C 10:05", shared[1]}, "BC 09:05",
			true,
		},
		"now shared by two as near": {
			alone, []string{"7/w A 08:05 B 09:05 C 10:05", "7/z A 07:55 B 08:55 C 09:55"}, "BC 08:55", true,
		},
		"the boarding stop has gone":    {alone, []string{"7/x A 08:00 C 10:00 D 11:00"}, "AC 08:00", false},
		"the alighting stop has gone":   {alone, []string{"7/x A 08:00 B 09:00 D 11:00"}, "BD 09:00", false},
		"the stops have changed places": {alone, []string{"7/x A 08:00 C 09:00 B 10:00 D 11:00"}, "AD 08:00", false},
		"withdrawn":                     {alone, []string{"8/x A 08:00 B 09:00 C 10:00"}, "", false},
		"shared and retimed": {
			shared, []string{"7/x A 08:10 B 09:10 C 10:10", shared[1]}, "BC 09:10", true,
		},
		"shared, and trip_ids swapped": {
			shared, []string{"7/y A 08:00 B 09:00 C 10:00", "7/x A 12:00 B 13:00 C 14:00"}, "BC 09:00", true,
		},
		"withdrawn, but its twin remains": {shared, shared[1:], "", false},
	} {
		id := search(t, trains(c.before...).load(t), "B", "C", "2026-03-03")[0].ID()
		newer := trains(c.after...).load(t)
		ride, exact, found := newer.Locate(id)
		got := ""
		if found {
			got = ride.Origin().ID + ride.Destination().ID + ride.Departs().Format(" 15:04")
		}
		if _, sells := newer.Ride(id); got != c.want || exact != c.exact || sells != c.exact {
			t.Errorf("%s: got %q, exact %t, on sale %t; want %q, %t", name, got, exact, sells, c.want, c.exact)
		}
	}
}

// Ledgers hold these, so they may never change.
func TestKeysAndIDsKeepTheirForm(t *testing.T) {
	ride := search(t, smallFeed().load(t), "B", "C", "2026-03-03")[0]
	if got, want := ride.ID(), "2026-03-03_7_080000_kwnovuec.357hbzic.nmr4bvpt"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDateAndNumberNameARunOnlyIfUnique(t *testing.T) {
	tt := trains("7/x A 08:00 B 09:00", "7/y A 08:00 B 09:00", "8 A 08:00 B 09:00", "快_1.2 A 08:00 B 09:00").load(t)
	for key, want := range map[string]bool{
		"2026-03-03_8": true, "2026-03-03_7": false, "2027-03-03_8": false, "8": false,
	} {
		if _, ok := tt.Run(key); ok != want {
			t.Errorf("%s: found is %t", key, ok)
		}
	}
	for _, run := range tt.Runs(day(t, "2026-03-03")) {
		if again, _ := tt.Run(run.Key()); again != run || url.QueryEscape(run.Whole().ID()) != run.Whole().ID() {
			t.Errorf("%s is not a usable key", run.Key())
		}
	}
}

func FuzzRideID(f *testing.F) {
	tt := trains("7 A 08:00 B 09:00 A 10:00 C 11:00").load(f)
	f.Add(search(f, tt, "A", "C", "2026-03-03")[0].ID())
	f.Add("2026-03-03_7..-")
	f.Fuzz(func(t *testing.T, id string) {
		if ride, _, found := tt.Locate(id); found && (ride.From < 0 || ride.From >= ride.To || ride.To > ride.Legs()) {
			t.Errorf("%q gives stops %d to %d", id, ride.From, ride.To)
		}
	})
}
