package timetable

import (
	"errors"
	"fmt"
	"slices"
)

// service is a set of dates: some weekdays within a range, with dates added and removed.
type service struct {
	first, last    Date
	weekdays       uint8
	added, removed []Date // sorted
}

var weekdayColumns = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

func (s *service) runsOn(date Date) bool {
	if s.first <= date && date <= s.last && s.weekdays&(1<<date.weekday()) != 0 {
		return !holds(s.removed, date)
	}
	return holds(s.added, date)
}

func holds(dates []Date, date Date) bool {
	if len(dates) == 0 || date < dates[0] || date > dates[len(dates)-1] {
		return false
	}
	_, found := slices.BinarySearch(dates, date)
	return found
}

// mayOverlap is false only if the two share no date.
func (s *service) mayOverlap(other *service) bool {
	return s.weekdays&other.weekdays != 0 && s.first <= other.last && other.first <= s.last ||
		slices.ContainsFunc(s.added, other.runsOn) || slices.ContainsFunc(other.added, s.runsOn)
}

func (f *feed) readCalendar() error {
	// A service with a faulty row is given up whole: that row may be the one that stops its trains on some date.
	var faulty []string
	skip := func(r *row) string {
		id := r.text("service_id")
		if faulty = append(faulty, id); id == "" {
			return rowSkipped
		}
		return fmt.Sprintf("service %.60q is skipped", id)
	}
	if err := f.readWeeks(skip); err != nil {
		return err
	}
	if err := f.readExceptions(skip); err != nil {
		return err
	}
	for _, id := range faulty {
		delete(f.services, id)
	}
	if len(f.services) == 0 {
		return errors.New("neither calendar.txt nor calendar_dates.txt gives any service dates")
	}
	for _, s := range f.services {
		slices.Sort(s.added)
		slices.Sort(s.removed)
	}
	return nil
}

func (f *feed) readWeeks(skip func(*row) string) error {
	seen := ids{}
	columns := append([]string{"service_id", "start_date", "end_date"}, weekdayColumns...)
	return f.read(table{name: "calendar.txt", need: optional, columns: columns, skip: skip, each: func(r *row) {
		if !seen.isNew(r, "service_id") {
			return
		}
		s := &service{first: r.date("start_date"), last: r.date("end_date")}
		if s.last < s.first {
			r.invalid("end_date", "on or after start_date")
		}
		for day, column := range weekdayColumns {
			if r.number(column, 1) == 1 {
				s.weekdays |= 1 << day
			}
		}
		f.services[r.text("service_id")] = s
	}})
}

func (f *feed) readExceptions(skip func(*row) string) error {
	type exception struct {
		service *service
		date    Date
	}
	const added, removed = 1, 2
	kinds := map[exception]int{}
	columns := []string{"service_id", "date", "exception_type"}
	return f.read(table{name: "calendar_dates.txt", need: optional, columns: columns, skip: skip, each: func(r *row) {
		id, date, kind := r.required("service_id"), r.date("date"), r.number("exception_type", removed)
		if f.services[id] == nil {
			f.services[id] = &service{}
		}
		s := f.services[id]
		switch earlier := kinds[exception{s, date}]; {
		case kind == 0:
			r.invalid("exception_type", "1 (added) or 2 (removed)")
		case earlier != 0 && earlier != kind:
			fault := lineError(r.file, r.line, "service %.60q is both added and removed on %s", id, date)
			f.faults.add(r.file, fault, "that date is skipped")
			s.added = slices.DeleteFunc(s.added, func(d Date) bool { return d == date })
			s.removed, kind = append(s.removed, date), removed
		case kind == added:
			s.added = append(s.added, date)
		default:
			s.removed = append(s.removed, date)
		}
		kinds[exception{s, date}] = kind
	}})
}
