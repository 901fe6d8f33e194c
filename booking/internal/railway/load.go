package railway

import (
	"net/http"
	"slices"
	"time"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/order"
)

type legView struct {
	From    stationView `json:"from"`
	To      stationView `json:"to"`
	Departs time.Time   `json:"departs"`
	Classes []classLoad `json:"classes"`
}

// classLoad is one class on one leg. The places that it leaves out are in kept cars and quotas.
type classLoad struct {
	Class  string `json:"class"`
	Places int    `json:"places"`
	Paid   int    `json:"paid"`
	Held   int    `json:"held"`
	OnSale int    `json:"on_sale"`
}

func (a *routes) showLoad(w http.ResponseWriter, _ *http.Request, run *soldRun) error {
	legs := []legView{}
	for leg := 0; run.inTimetable() && leg < run.Legs(); leg++ {
		ride := run.Part(leg, leg+1)
		view := legView{
			From: stationView{ride.Origin().ID, ride.Origin().Name}, Departs: ride.Departs(),
			To: stationView{ride.Destination().ID, ride.Destination().Name}, Classes: []classLoad{},
		}
		for _, class := range run.formation.Classes {
			onSale, _ := run.source.Remaining(ride, class)
			view.Classes = append(view.Classes, classLoad{Class: class.Name, Places: class.Places, OnSale: onSale})
		}
		legs = append(legs, view)
	}
	for _, t := range run.tickets {
		ticket := &t.Order.Tickets[t.Index]
		class := slices.IndexFunc(run.formation.Classes, func(c *fleet.Class) bool { return c.Name == ticket.Class })
		if class < 0 || !t.Order.Occupies(t.Index) || !ticket.Change.Usable() {
			continue
		}
		ride, _, _ := a.Timetable.Locate(t.Order.RideOf(t.Index).ID)
		for _, leg := range legs[ride.From:ride.To] {
			if t.Order.State == order.Held {
				leg.Classes[class].Held++
			} else {
				leg.Classes[class].Paid++
			}
		}
	}
	return answer(w, map[string]any{"run": run.key, "legs": legs})
}
