package railway

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/order"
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
	// source has the run's seats, also if it is in the archive.
	source *engine.Engine
}

func (r *soldRun) inTimetable() bool { return r.Trip != nil }

func noCars() *fleet.Formation { return &fleet.Formation{Cars: []fleet.Car{}} }

func (a *routes) timetabled(source *engine.Engine, run timetable.Run) *soldRun {
	return &soldRun{
		key: run.Key(), Run: run, formation: cmp.Or(a.Fleet.For(run), noCars()),
		status: source.Status(run), tickets: source.TicketsOfRun(run), source: source,
	}
}

func lost(run engine.LostRun) *soldRun {
	return &soldRun{key: run.Key, formation: noCars(), status: run.Status, tickets: run.Tickets}
}

// findRun takes a key, or a date and a number.
func (a *routes) findRun(ctx context.Context, name string) (*soldRun, error) {
	date, err := timetable.ParseDate(order.DayOf(name))
	if err != nil {
		return nil, errUnknownRun
	}
	source, err := a.Engine.On(ctx, date)
	if err != nil {
		return nil, err
	}
	if run, ok := a.Timetable.Run(name); ok {
		return a.timetabled(source, run), nil
	}
	found := slices.DeleteFunc(source.LostRuns(name), func(run engine.LostRun) bool {
		return run.Key != name && run.Key[len(name)] != '_'
	})
	if len(found) != 1 || !strings.Contains(name, "_") {
		return nil, errUnknownRun
	}
	return lost(found[0]), nil
}
