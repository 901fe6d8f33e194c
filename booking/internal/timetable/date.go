package timetable

import (
	"fmt"
	"time"
)

const daySeconds = 24 * 60 * 60

// Date is a day of the calendar, counted from 1970-01-01.
type Date int32

// ParseDate reads YYYY-MM-DD.
func ParseDate(text string) (Date, error) {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a date of the form YYYY-MM-DD", text)
	}
	return DateOf(t), nil
}

// DateOf returns the date that t shows in its own zone.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / daySeconds)
}

func (d Date) String() string { return d.utc().Format(time.DateOnly) }

// At returns the moment at which clocks in zone show the given time of day on d.
func (d Date) At(clock time.Duration, zone *time.Location) time.Time {
	year, month, day := d.utc().Date()
	return time.Date(year, month, day, 0, 0, int(clock/time.Second), 0, zone)
}

func (d Date) utc() time.Time { return time.Unix(int64(d)*daySeconds, 0).UTC() }

// weekday counts from Monday, as calendar.txt does. Day 0 was a Thursday.
func (d Date) weekday() int { return (int(d)%7 + 7 + 3) % 7 }

// origin is the Unix time from which GTFS counts a service date's times. It is not midnight on days when clocks change.
func (d Date) origin(zone *time.Location) int64 {
	return d.At(12*time.Hour, zone).Unix() - daySeconds/2
}
