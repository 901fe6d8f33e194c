package timetable

import "time"

// Own finds a run in this timetable, which may have come from the one before a reload. If this timetable lacks it,
// it is returned as it is.
func (t *Timetable) Own(run Run) (_ Run, found bool) {
	if run.Trip == nil || run.Trip.timetable == t {
		return run, run.Trip != nil
	}
	if own, found := t.Run(run.Key()); found {
		return own, true
	}
	return run, false
}

// Reach is how long after the start of its service date the latest run arrives.
func (t *Timetable) Reach() time.Duration { return time.Duration(t.reach) * time.Second }
