package railway

import (
	"net/http"
	"sync"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/route"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/internal/role"
)

var errPreviewing = problem.New(http.StatusServiceUnavailable, "busy",
	"Another preview is under way. Send the request again.")

// previewView has no personal data. State, Departs, Arrives and Seats are as they would be after the reload.
type previewView struct {
	Order   string       `json:"order"`
	Ticket  string       `json:"ticket"`
	Run     string       `json:"run"`
	Change  order.Change `json:"change,omitempty"`
	Cause   string       `json:"cause,omitempty"`
	State   order.State  `json:"state"`
	Departs time.Time    `json:"departs"`
	Arrives time.Time    `json:"arrives"`
	Seats   []seatView   `json:"seats"`
}

// Preview returns the route that lists the tickets which a reload would change. next reads this node's files.
func Preview(config Config, next func() (engine.Trains, error)) route.Route {
	a := newRoutes(config)
	var running sync.Mutex // Each preview takes as much memory as a timetable.
	preview := func(w http.ResponseWriter, _ *http.Request) error {
		if !running.TryLock() {
			return errPreviewing
		}
		defer running.Unlock()
		trains, err := next()
		if err != nil {
			return problem.New(http.StatusConflict, "broken_files", "A reload would change nothing: "+err.Error())
		}
		views := []previewView{}
		for _, ticket := range a.Engine.Preview(trains) {
			views = append(views, viewOfPreview(ticket))
		}
		changed := trains.Edition() != a.Engine.Trains().Edition()
		return answer(w, map[string]any{"files_changed": changed, "displaced": views})
	}
	return route.Route{
		Pattern: "GET /v1/displaced/preview", Needs: route.ThisNode, Role: role.Operator, Handler: a.serve(preview),
	}
}

func viewOfPreview(t engine.Ticket) previewView {
	o, ticket, ride := t.Order, &t.Order.Tickets[t.Index], t.Order.RideOf(t.Index)
	view := previewView{
		Order: o.Number.String(), Ticket: o.TicketID(t.Index), Run: ride.RunKey(),
		Change: ticket.Change, Cause: causes[ticket.Change], State: o.TicketState(t.Index),
		Departs: ride.From.Time, Arrives: ride.To.Time, Seats: []seatView{},
	}
	if o.Occupies(t.Index) {
		for _, seat := range ticket.UsableSeats() {
			view.Seats = append(view.Seats, viewOfSeat(seat))
		}
	}
	return view
}
