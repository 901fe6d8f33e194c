package railway

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/problem"
)

type runView struct {
	Run       string       `json:"run"`
	Number    string       `json:"number"`
	From      stationView  `json:"from"`
	To        stationView  `json:"to"`
	Departs   time.Time    `json:"departs"`
	Arrives   time.Time    `json:"arrives"`
	Cancelled bool         `json:"cancelled"`
	KeptCars  []int        `json:"kept_cars"`
	Classes   []classSales `json:"classes"`
}

type stationView struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// classSales counts tickets. A seat is resold leg by leg, so they may outnumber the places.
type classSales struct {
	Class      string `json:"class"`
	Places     int    `json:"places"`
	Remaining  int    `json:"remaining"` // from the first stop to the last
	Held       int    `json:"held"`
	Paid       int    `json:"paid"`
	Refunded   int    `json:"refunded"`
	Waitlisted int    `json:"waitlisted"`
	// Revenue is the paid tickets and the fees kept, in each currency that they were sold in.
	Revenue []timetable.Money `json:"revenue"`
}

type runDetail struct {
	runView
	Cars []fleet.Car `json:"cars"`
	// SoldInKeptCars is what the other channel must not sell.
	SoldInKeptCars []seatView `json:"sold_in_kept_cars"`
}

type runHandler func(http.ResponseWriter, *http.Request, timetable.Run) error

func (a *routes) onRun(handle runHandler) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		run, ok := a.Timetable.Run(r.PathValue("run"))
		if !ok {
			return problem.New(http.StatusNotFound, "unknown_run", "No single run has this name. GET /v1/runs?date=YYYY-MM-DD lists them.")
		}
		return handle(w, r, run)
	}
}

func (a *routes) listRuns(w http.ResponseWriter, r *http.Request) error {
	date := timetable.DateOf(a.Now().In(a.Timetable.Zone))
	if text := r.URL.Query().Get("date"); text != "" {
		var err error
		if date, err = timetable.ParseDate(text); err != nil {
			return invalid("date", err.Error()+".")
		}
	}
	runs := []runView{}
	for _, run := range a.Timetable.Runs(date) {
		runs = append(runs, a.runView(run))
	}
	return answer(w, map[string]any{"date": date.String(), "runs": runs})
}

func (a *routes) runView(run timetable.Run) runView {
	whole, status := run.Whole(), a.Engine.Status(run)
	return runView{
		Run: run.Key(), Number: run.Number(), Departs: whole.Departs(), Arrives: whole.Arrives(),
		From: stationView{whole.Origin().ID, whole.Origin().Name}, To: stationView{whole.Destination().ID, whole.Destination().Name},
		Cancelled: status.Cancelled, KeptCars: append([]int{}, status.KeptCars...), Classes: a.sales(run),
	}
}

func (a *routes) formation(run timetable.Run) *fleet.Formation {
	return cmp.Or(a.Fleet.Formation(run.Number()), &fleet.Formation{Cars: []fleet.Car{}})
}

func (a *routes) sales(run timetable.Run) []classSales {
	classes := []classSales{}
	for _, class := range a.formation(run).Classes {
		remaining, _ := a.Engine.Remaining(run.Whole(), class)
		classes = append(classes, classSales{Class: class.Name, Places: class.Places, Remaining: remaining, Revenue: []timetable.Money{}})
	}
	for _, t := range a.Engine.TicketsOfRun(run) {
		ticket := &t.Order.Tickets[t.Index]
		i := slices.IndexFunc(classes, func(c classSales) bool { return c.Class == ticket.Class })
		if i < 0 { // It was sold under an earlier fleet.
			i, classes = len(classes), append(classes, classSales{Class: ticket.Class, Revenue: []timetable.Money{}})
		}
		switch class := &classes[i]; t.Order.TicketState(t.Index) {
		case order.Held:
			class.Held++
		case order.Waitlisted:
			class.Waitlisted++
		case order.Paid:
			class.Paid++
			class.earn(ticket.Price, t.Order.Currency)
		case order.Refunded:
			class.Refunded++
			class.earn(ticket.Fee, t.Order.Currency)
		}
	}
	return classes
}

func (c *classSales) earn(amount int64, currency string) {
	i := slices.IndexFunc(c.Revenue, func(m timetable.Money) bool { return m.Currency == currency })
	if i < 0 {
		i, c.Revenue = len(c.Revenue), append(c.Revenue, timetable.Money{Currency: currency})
	}
	c.Revenue[i].Amount += amount
}

func (a *routes) showRun(w http.ResponseWriter, _ *http.Request, run timetable.Run) error {
	detail := runDetail{a.runView(run), a.formation(run).Cars, []seatView{}}
	for _, t := range a.Engine.TicketsOfRun(run) {
		for _, seat := range t.Order.Tickets[t.Index].Seats {
			if t.Order.Occupies(t.Index) && slices.Contains(detail.KeptCars, seat.Car) {
				detail.SoldInKeptCars = append(detail.SoldInKeptCars, viewOfSeat(seat))
			}
		}
	}
	return answer(w, detail)
}

func (a *routes) keepCars(keep bool) runHandler {
	return func(w http.ResponseWriter, r *http.Request, run timetable.Run) error {
		var body struct {
			Cars []int `json:"cars"`
		}
		if err := readBody(w, r, &body, `{"cars": [3, 4]}`); err != nil {
			return err
		}
		if len(body.Cars) == 0 {
			return invalid("cars", "Name at least one car.")
		}
		if err := a.Engine.KeepCars(r.Context(), run, body.Cars, keep); err != nil {
			return err
		}
		a.Log.Info("the railway changed which cars are kept back", "run", run.Key(), "cars", body.Cars, "kept", keep)
		return a.showRun(w, r, run)
	}
}

func (a *routes) cancelRun(w http.ResponseWriter, r *http.Request, run timetable.Run) error {
	changed, err := a.Engine.CancelRun(r.Context(), run)
	if err != nil {
		return err
	}
	a.Log.Info("the railway cancelled a run", "run", run.Key(), "orders", changed)
	return answer(w, struct {
		runView
		OrdersChanged int `json:"orders_changed"`
	}{a.runView(run), changed})
}
