package railway

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/problem"
)

var errUnknownRun = problem.New(http.StatusNotFound, "unknown_run",
	"No single run has this name. GET /v1/runs?date=YYYY-MM-DD lists them.")

// soldRun is a run of the timetable, or one that only the ledger still has, with what has been sold on it.
type soldRun struct {
	key string
	// Run is zero, and formation has no cars, if the timetable no longer has the run.
	timetable.Run
	formation *fleet.Formation
	status    ledger.RunStatus
	tickets   []engine.Ticket
}

func (r *soldRun) inTimetable() bool { return r.Trip != nil }

func noCars() *fleet.Formation { return &fleet.Formation{Cars: []fleet.Car{}} }

func (a *routes) timetabled(run timetable.Run) *soldRun {
	return &soldRun{
		key: run.Key(), Run: run, formation: cmp.Or(a.Fleet.For(run), noCars()),
		status: a.Engine.Status(run), tickets: a.Engine.TicketsOfRun(run),
	}
}

func lost(run engine.LostRun) *soldRun {
	return &soldRun{key: run.Key, formation: noCars(), status: run.Status, tickets: run.Tickets}
}

// findRun takes a key, or a date and a number.
func (a *routes) findRun(name string) (*soldRun, error) {
	if run, ok := a.Timetable.Run(name); ok {
		return a.timetabled(run), nil
	}
	found := slices.DeleteFunc(a.Engine.LostRuns(name), func(run engine.LostRun) bool {
		return run.Key != name && run.Key[len(name)] != '_'
	})
	if len(found) != 1 || !strings.Contains(name, "_") {
		return nil, errUnknownRun
	}
	return lost(found[0]), nil
}
