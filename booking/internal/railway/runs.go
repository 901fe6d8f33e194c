package railway

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/staff"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/httpapi"
)

const runsPerPage = 2000

type runView struct {
	Run         string       `json:"run"`
	Number      string       `json:"number"`
	From        stationView  `json:"from"`
	To          stationView  `json:"to"`
	Departs     time.Time    `json:"departs"`
	Arrives     time.Time    `json:"arrives"`
	InTimetable bool         `json:"in_timetable"`
	Cancelled   bool         `json:"cancelled"`
	KeptCars    []int        `json:"kept_cars"`
	Quotas      []quotaView  `json:"quotas"`
	Delay       *delayView   `json:"delay,omitempty"`
	Classes     []classSales `json:"classes"`
}

type quotaView struct {
	Channel   string    `json:"channel"`
	Class     string    `json:"class"`
	Places    int       `json:"places"`
	Remaining int       `json:"remaining"` // from the first stop to the last
	ReturnsAt time.Time `json:"returns_at"`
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
	Revenue []moneyView `json:"revenue"`
}

type runDetail struct {
	runView
	Cars []fleet.Car `json:"cars"`
	// SoldInKeptCars is what the other channel must not sell.
	SoldInKeptCars []seatView `json:"sold_in_kept_cars"`
}

type runHandler func(http.ResponseWriter, *http.Request, *soldRun) error

func (a *routes) onRun(handle runHandler) httpapi.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		run, err := a.findRun(r.Context(), r.PathValue("run"))
		if err != nil {
			return err
		}
		return handle(w, r, run)
	}
}

// listRuns gives the timetable's runs, and on the last page also those that were sold and that it no longer has.
func (a *routes) listRuns(w http.ResponseWriter, r *http.Request) (err error) {
	date, skipped := timetable.DateOf(a.Now().In(a.Timetable.Zone)), 0
	if text := r.URL.Query().Get("date"); text != "" {
		if date, err = timetable.ParseDate(text); err != nil {
			return invalid("date", err.Error()+".")
		}
	}
	runs := a.Timetable.Runs(date)
	if text := r.URL.Query().Get("after"); text != "" {
		if skipped, err = strconv.Atoi(text); err != nil || skipped < 0 || skipped > len(runs) {
			return invalid("after", "Give the next of the page before.")
		}
	}
	source, err := a.Engine.On(r.Context(), date)
	if err != nil {
		return err
	}
	end := min(skipped+runsPerPage, len(runs))
	page, views := map[string]any{"date": date.String()}, []runView{}
	for _, run := range runs[skipped:end] {
		views = append(views, a.runView(a.timetabled(source, run)))
	}
	if end < len(runs) {
		page["next"] = strconv.Itoa(end)
	} else {
		for _, run := range source.LostRuns(date.String()) {
			views = append(views, a.runView(lost(run)))
		}
	}
	page["runs"] = views
	return answer(w, page)
}

func (a *routes) runView(run *soldRun) runView {
	view := runView{
		Run: run.key, InTimetable: run.inTimetable(), Classes: a.sales(run),
		Cancelled: run.status.Cancelled, KeptCars: append([]int{}, run.status.KeptCars...), Quotas: []quotaView{},
	}
	if delay := run.status.Delay; delay.Row != 0 {
		view.Delay = &delayView{&delay.Minutes, delay.Note}
	}
	if run.inTimetable() {
		whole := run.Whole()
		for _, q := range run.status.Quotas {
			left := run.source.QuotaLeft(whole, q.Channel, q.Class)
			view.Quotas = append(view.Quotas, quotaView{q.Channel, q.Class, len(q.Places), left, q.Returns(run.Run)})
		}
		view.Number, view.Departs, view.Arrives = run.Number(), whole.Departs(), whole.Arrives()
		view.From = stationView{whole.Origin().ID, whole.Origin().Name}
		view.To = stationView{whole.Destination().ID, whole.Destination().Name}
		return view
	}
	for i, t := range run.tickets { // All that is known of its route is what was sold.
		ride := t.Order.RideOf(t.Index)
		if i == 0 || ride.From.Time.Before(view.Departs) {
			view.Number, view.From, view.Departs = ride.Number, viewOfCall(ride.From), ride.From.Time
		}
		if ride.To.Time.After(view.Arrives) {
			view.To, view.Arrives = viewOfCall(ride.To), ride.To.Time
		}
	}
	return view
}

func (a *routes) sales(run *soldRun) []classSales {
	classes := []classSales{}
	for _, class := range run.formation.Classes {
		sales := classSales{Class: class.Name, Places: class.Places, Revenue: []moneyView{}}
		sales.Remaining, _ = run.source.Remaining(run.Whole(), class)
		classes = append(classes, sales)
	}
	for _, t := range run.tickets {
		ticket := &t.Order.Tickets[t.Index]
		i := slices.IndexFunc(classes, func(c classSales) bool { return c.Class == ticket.Class })
		if i < 0 { // It was sold under an earlier fleet.
			i, classes = len(classes), append(classes, classSales{Class: ticket.Class, Revenue: []moneyView{}})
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
		case order.Exchanged:
			class.earn(ticket.Fee, t.Order.Currency)
		}
	}
	return classes
}

func (c *classSales) earn(amount int64, currency string) {
	i := slices.IndexFunc(c.Revenue, func(m moneyView) bool { return m.Currency == currency })
	if i < 0 {
		i, c.Revenue = len(c.Revenue), append(c.Revenue, moneyView{Currency: currency})
	}
	c.Revenue[i].Amount += amount
}

func (a *routes) showRun(w http.ResponseWriter, _ *http.Request, run *soldRun) error {
	detail := runDetail{a.runView(run), run.formation.Cars, []seatView{}}
	for _, t := range run.tickets {
		for _, seat := range t.Order.Tickets[t.Index].Seats {
			if t.Order.Occupies(t.Index) && slices.Contains(detail.KeptCars, seat.Car) {
				detail.SoldInKeptCars = append(detail.SoldInKeptCars, viewOfSeat(seat))
			}
		}
	}
	return answer(w, detail)
}

func (a *routes) keepCars(keep bool) runHandler {
	return func(w http.ResponseWriter, r *http.Request, run *soldRun) error {
		var body struct {
			Cars []int `json:"cars"`
		}
		if err := readBody(w, r, &body, `{"cars": [3, 4]}`); err != nil {
			return err
		}
		if len(body.Cars) == 0 {
			return invalid("cars", "Name at least one car.")
		}
		if !run.inTimetable() {
			return invalid("cars", "Nothing was changed: the timetable no longer has this run.")
		}
		var named []string
		for _, car := range body.Cars {
			named = append(named, "car "+strconv.Itoa(car))
		}
		staff.Describe(r, run.key, strings.Join(named, ", "))
		if err := a.Engine.KeepCars(r.Context(), run.Run, body.Cars, keep); err != nil {
			return err
		}
		a.Log.Info("the railway changed which cars are kept back", "run", run.key, "cars", body.Cars, "kept", keep)
		return a.onRun(a.showRun)(w, r)
	}
}

func (a *routes) cancelRun(w http.ResponseWriter, r *http.Request, run *soldRun) (err error) {
	body := struct {
		Since time.Time `json:"since"`
	}{a.Now()}
	if err := readOptions(w, r, &body, `{"since": "2030-03-01T10:00:00+08:00"}`); err != nil {
		return err
	}
	if body.Since.After(a.Now()) {
		return invalid("since", "Give a time in the past, or no body for now.")
	}
	staff.Describe(r, run.key, "from "+body.Since.In(a.Timetable.Zone).Format("2006-01-02 15:04"))
	var changed int
	if run.inTimetable() {
		changed, err = a.Engine.CancelRun(r.Context(), run.Run, body.Since)
	} else {
		changed, err = a.Engine.CancelLostRun(r.Context(), run.key, body.Since)
	}
	if err != nil {
		return err
	}
	a.Log.Info("the railway cancelled a run", "run", run.key, "orders", changed)
	if run, err = a.findRun(r.Context(), run.key); err != nil {
		return err
	}
	return answer(w, struct {
		runView
		OrdersChanged int `json:"orders_changed"`
	}{a.runView(run), changed})
}
