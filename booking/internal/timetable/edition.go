package timetable

import "time"

// Has reports whether a run was found in this timetable, and not in another version of it.
func (t *Timetable) Has(run Run) bool { return run.Trip.timetable == t }

// Reach is how long after the start of its service date the latest run arrives.
func (t *Timetable) Reach() time.Duration { return time.Duration(t.reach) * time.Second }
