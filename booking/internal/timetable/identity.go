package timetable

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// identity is how a trip is recognised in another version of the feed. Publishers renew trip_id freely, so it is the
// number that names a train, and the rest tells apart trains that share one.
type identity struct {
	slug   string // the number, safe in a URL
	start  string // first departure, HHMMSS
	origin string // digest of the first station
	tripID string // digest of trip_id and, for a frequency, of the departure
	suffix string // what follows the date in a key
}

const (
	maxSlugBytes = 24
	// maxServicesCompared bounds the pairwise comparison; a number with more calendars counts as shared.
	maxServicesCompared = 400
)

var digestEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return digestEncoding.EncodeToString(sum[:5])
}

func slug(number string) string {
	unsafe := func(r rune) bool {
		return r != '-' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
	}
	if len(number) > maxSlugBytes || strings.ContainsFunc(number, unsafe) {
		return digest(number)
	}
	return number
}

// nameTrips gives keys to trips that have one slug. Where two may run on one date, their keys include the trip_id.
func nameTrips(trips []*Trip) {
	uses := map[*service]int{}
	for _, trip := range trips {
		uses[trip.service]++
	}
	shared := map[*service]bool{}
	for a, count := range uses {
		shared[a] = count > 1 || len(uses) > maxServicesCompared
		for b := range uses {
			if shared[a] {
				break
			}
			shared[a] = a != b && a.mayOverlap(b)
		}
	}
	for _, trip := range trips {
		seconds := trip.times[0].departs + trip.shift
		trip.start = fmt.Sprintf("%02d%02d%02d", seconds/3600, seconds/60%60, seconds%60)
		trip.origin = trip.pattern.calls[0].station.digest
		trip.suffix = "_" + trip.slug + "_" + trip.start + "_" + trip.origin
		if shared[trip.service] {
			trip.suffix += "_" + trip.tripID
		}
	}
}

// Key names the run in ledgers and URLs. Timetable.Run finds the run by it, in this version of the feed or a later one.
func (r Run) Key() string { return string(r.appendKey(make([]byte, 0, 64))) }

func (r Run) appendKey(b []byte) []byte {
	return append(r.Date.append(b), r.Trip.suffix...)
}

// Run finds a run by its key, even if the train has since been retimed, extended or given another trip_id.
// The date and number alone, as in "2026-03-03_G1", will do when they name one train.
func (t *Timetable) Run(key string) (Run, bool) {
	day, rest, _ := strings.Cut(key, "_")
	date, err := ParseDate(day)
	if err != nil {
		return Run{}, false
	}
	var wanted identity
	for _, field := range []*string{&wanted.slug, &wanted.start, &wanted.origin} {
		*field, rest, _ = strings.Cut(rest, "_")
	}
	wanted.tripID = rest

	var best *Trip
	bestScore, tied := 0, false
	for _, trip := range t.bySlug[wanted.slug] {
		if !trip.service.runsOn(date) {
			continue
		}
		if score := trip.likeness(&wanted); score > bestScore {
			best, bestScore, tied = trip, score, false
		} else if score == bestScore && best != nil {
			if tied = true; trip.nearer(&best.identity, wanted.start) {
				best = trip
			}
		}
	}
	// A train that had its number to itself is one of those that now share it.
	// Losing it would put its sold seats on sale.
	if wasAlone := wanted.start != "" && wanted.tripID == ""; best == nil || tied && !wasAlone {
		return Run{}, false
	}
	return Run{best, date}, true
}

// nearer reports whether id leaves nearer to start than other does. Of two as near, it prefers the earlier.
func (id *identity) nearer(other *identity, start string) bool {
	a, b := secondsOf(id.start)-secondsOf(start), secondsOf(other.start)-secondsOf(start)
	return cmp.Or(max(a, -a)-max(b, -b), a-b, strings.Compare(id.tripID, other.tripID)) < 0
}

func secondsOf(start string) int {
	digits, _ := strconv.Atoi(start) // Anything else counts as midnight.
	return digits/10000*3600 + digits/100%100*60 + digits%100
}

// likeness is 0 for a different train, and higher the more two identities with one slug agree.
func (id *identity) likeness(wanted *identity) int {
	start, origin, tripID := id.start == wanted.start, id.origin == wanted.origin, id.tripID == wanted.tripID
	if numberWasShared := wanted.tripID != ""; numberWasShared && !tripID && (!start || !origin) {
		return 0
	}
	score := 1
	for i, same := range [...]bool{tripID, origin, start} {
		if same {
			score += 1 << i
		}
	}
	return score
}

// NoteMark is in no ride's id, so that an API can append it and a note of its own.
const NoteMark = "~"

// ID names the ride for clients and ledgers. It needs no escaping in a URL or in JSON.
func (r Ride) ID() string { return string(r.AppendID(make([]byte, 0, 96))) }

// AppendID appends ID to b.
func (r Ride) AppendID(b []byte) []byte {
	b = r.appendKey(b)
	for _, stop := range [...]int{r.From, r.To} {
		c := &r.Trip.pattern.calls[stop]
		b = append(append(b, '.'), c.station.digest...)
		if c.visit > 0 {
			b = strconv.AppendInt(append(b, '-'), int64(c.visit), 10)
		}
	}
	return b
}

// Ride finds a ride that may be sold: its run exists, and passengers may board and alight at its ends.
func (t *Timetable) Ride(id string) (Ride, bool) {
	ride, exact, _ := t.Locate(id)
	if !exact || !ride.Trip.pattern.serves(ride.From, ride.To) {
		return Ride{}, false
	}
	return ride, true
}

func (p *pattern) serves(from, to int) bool { return p.calls[from].board && p.calls[to].alight }

// Locate finds a ride that was sold, perhaps under an earlier version of the feed. If the run no longer calls at one of
// its ends, exact is false and the ride reaches to that end of the run, so that it covers every leg that was sold.
// It passes over a note that follows NoteMark.
func (t *Timetable) Locate(id string) (ride Ride, exact, found bool) {
	id, _, _ = strings.Cut(id, NoteMark)
	key, stops, _ := strings.Cut(id, ".")
	fromName, toName, _ := strings.Cut(stops, ".")
	run, found := t.Run(key)
	if !found {
		return Ride{}, false, false
	}
	from, to := run.Trip.pattern.find(fromName), run.Trip.pattern.find(toName)
	exact = from >= 0 && to > from
	if to < 0 {
		to = run.Legs()
	}
	if from = max(from, 0); from >= to {
		return run.Whole(), false, true
	}
	return run.Part(from, to), exact, true
}

func (p *pattern) find(name string) int {
	station, count, repeated := strings.Cut(name, "-")
	visit := 0
	if repeated {
		var err error
		if visit, err = strconv.Atoi(count); err != nil {
			return -1
		}
	}
	return slices.IndexFunc(p.calls, func(c call) bool { return c.station.digest == station && c.visit == visit })
}
