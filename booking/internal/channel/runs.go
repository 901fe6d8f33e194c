package channel

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/ledger"
	"github.com/stanchion/stanchion/booking/internal/money"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/staff"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/role"
)

func (a *routes) findRun(name string) (timetable.Run, error) {
	run, ok := a.Timetable.Run(strings.TrimSpace(name))
	if !ok || a.Fleet.For(run) == nil {
		return run, errUnknownRun
	}
	return run, nil
}

// findRide takes station ids, and by default the run's ends. Where a run calls twice, it takes the shortest ride.
func (a *routes) findRide(name, from, to string) (ride timetable.Ride, err error) {
	run, err := a.findRun(name)
	if err != nil {
		return ride, err
	}
	from, to = strings.TrimSpace(from), strings.TrimSpace(to)
	boards := -1
	for i, stop := range run.Stops() {
		if boards >= 0 && stop.Alight && (stop.Station.ID == to || to == "" && i == run.Legs()) {
			return run.Part(boards, i), nil
		}
		if stop.Board && (stop.Station.ID == from || from == "" && i == 0) {
			boards = i
		}
	}
	if boards < 0 {
		return ride, invalid("from", "must be the id of a station at which this run takes on passengers")
	}
	return ride, invalid("to", "must be the id of a later station at which this run sets down passengers")
}

func (a *routes) findClass(run timetable.Run, field, typed string) (*fleet.Class, error) {
	var names []string
	for _, class := range a.Fleet.For(run).Classes {
		if strings.EqualFold(class.Name, strings.TrimSpace(typed)) {
			return class, nil
		}
		names = append(names, class.Name)
	}
	return nil, invalid(field, "must be one of "+strings.Join(names, ", "))
}

// fare is what the shop would ask now. The kind is nil for the full fare.
func (a *routes) fare(ride timetable.Ride, class *fleet.Class, kind *fleet.PassengerType) money.Value {
	_, left := a.Engine.Remaining(ride, class)
	fare := class.Fare(class.Price(ride), class.Step(left), kind)
	return money.Value{Amount: fare.Amount, Currency: fare.Currency}
}

// showOffer tells a channel what it could sell on a ride.
func (a *routes) showOffer(w http.ResponseWriter, r *http.Request, channel string) error {
	ride, err := a.findRide(r.PathValue("run"), r.URL.Query().Get("from"), r.URL.Query().Get("to"))
	if err != nil {
		return err
	}
	type offer struct {
		Class string      `json:"class"`
		Price money.Value `json:"price"`
		// Remaining includes what is left InQuota.
		Remaining int `json:"remaining"`
		InQuota   int `json:"in_quota"`
	}
	var offers []offer
	for _, class := range a.Fleet.For(ride.Run).Classes {
		forAll, _ := a.Engine.Remaining(ride, class)
		inQuota := a.Engine.QuotaLeft(ride, channel, class.Name)
		offers = append(offers, offer{class.Name, a.fare(ride, class, nil), forAll + inQuota, inQuota})
	}
	opens, closes := a.Engine.Terms().Period(ride.Departs())
	return httpapi.Answer(w, http.StatusOK, map[string]any{
		"run": ride.Key(), "from": ride.Origin().ID, "to": ride.Destination().ID,
		"departs": ride.Departs(), "arrives": ride.Arrives(), "opens_at": opens, "closes_at": closes, "classes": offers,
	})
}

type quotaForm struct {
	Channel       string `json:"channel"`
	Class         string `json:"class"`
	Places        *int   `json:"places"`
	ReturnsBefore string `json:"returns_before"`
}

func (a *routes) setQuota(w http.ResponseWriter, r *http.Request) error {
	run, err := a.findRun(r.PathValue("run"))
	if err != nil {
		return err
	}
	var form quotaForm
	if err := bodies.Read(w, r, &form); err != nil {
		return err
	}
	quota, err := a.checkQuota(run, form)
	if err != nil {
		return err
	}
	detail := fmt.Sprintf("%s: %d in %s", quota.Channel, *form.Places, quota.Class)
	if *form.Places > 0 {
		detail += ", until " + quota.Returns(run).Format("2006-01-02 15:04")
	}
	staff.Describe(r, run.Key(), detail)
	if err := a.Engine.SetQuota(r.Context(), run, quota, *form.Places); errors.Is(err, order.SoldOut) {
		return conflict("sold_out", "Nothing was changed: too few seats of this class are on sale for the whole run.")
	} else if err != nil {
		return err
	}
	return httpapi.Answer(w, http.StatusNoContent, nil)
}

func (a *routes) checkQuota(run timetable.Run, form quotaForm) (quota ledger.Quota, err error) {
	if quota.Channel, err = role.Name(form.Channel); err != nil {
		return quota, invalid("channel", err.Error())
	}
	class, err := a.findClass(run, "class", form.Class)
	if err != nil {
		return quota, err
	}
	quota.Class = class.Name
	switch {
	case len(class.Seats) == 0:
		return quota, invalid("class", "must have seats: standing places cannot be set aside")
	case form.Places == nil || *form.Places < 0 || *form.Places > class.Places:
		return quota, invalid("places", fmt.Sprintf("must be from 0, which ends the quota, to %d", class.Places))
	case *form.Places == 0:
		return quota, nil
	}
	quota.ReturnsBefore, err = time.ParseDuration(strings.Join(strings.Fields(form.ReturnsBefore), ""))
	if err != nil || quota.ReturnsBefore < 0 {
		return quota, invalid("returns_before", "must be a time before departure, such as 2h or 90m")
	}
	if !a.Now().Before(quota.Returns(run)) {
		leaves := run.Whole().Departs().Format(time.RFC3339)
		return quota, invalid("returns_before", "has passed: the run leaves at "+leaves)
	}
	return quota, nil
}
