package timetable

import (
	"fmt"
	"math"
	"time"
)

const daySeconds = 24 * 60 * 60

// Date is a day of the calendar, counted from 1970-01-01.
type Date int32

// ParseDate reads YYYY-MM-DD.
func ParseDate(text string) (Date, error) {
	t, err := time.Parse(time.RFC3339, text+"T00:00:00Z")
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a date of the form YYYY-MM-DD", text)
	}
	return DateOf(t), nil
}

// DateOf returns the date that t shows in its own zone.
func DateOf(t time.Time) Date {
	_, offset := t.Zone()
	return Date(math.Floor(float64(t.Unix()+int64(offset)) / daySeconds))
}

func (d Date) String() string { return string(d.append(nil)) }

// append cuts the date from RFC 3339, the one layout that package time has a fast path for.
func (d Date) append(b []byte) []byte {
	b = d.utc().AppendFormat(b, time.RFC3339)
	return b[:len(b)-len("T00:00:00Z")]
}

// At returns the moment at which clocks in zone show the given time of day on d.
func (d Date) At(clock time.Duration, zone *time.Location) time.Time {
	return time.Date(1970, time.January, 1+int(d), 0, 0, int(clock/time.Second), 0, zone)
}

func (d Date) utc() time.Time { return time.Unix(int64(d)*daySeconds, 0).UTC() }

// weekday counts from Monday, as calendar.txt does. Day 0 was a Thursday.
func (d Date) weekday() int { return (int(d)%7 + 7 + 3) % 7 }

// origin is the Unix time from which GTFS counts a service date's times. It is not midnight on days when clocks change.
func (d Date) origin(zone *time.Location) int64 {
	return d.At(12*time.Hour, zone).Unix() - daySeconds/2
}
