package api

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// The states of a ride's sale.
const (
	saleOpen      = "open"
	saleNotYet    = "not_yet"
	saleClosed    = "closed"
	saleCancelled = "cancelled"
)

func (a *api) trains(w http.ResponseWriter, r *http.Request) error {
	from, to, date, err := a.journey(r.URL.Query())
	if err != nil {
		return err
	}
	return writeAppended(w, http.StatusOK, func(b []byte) ([]byte, error) { return a.appendTrains(b, a.Timetable.Search(from, to, date)), nil })
}

func (a *api) transfers(w http.ResponseWriter, r *http.Request) error {
	from, to, date, err := a.journey(r.URL.Query())
	if err != nil {
		return err
	}
	return writeAppended(w, http.StatusOK, func(b []byte) ([]byte, error) {
		b = append(b, `{"transfers":[`...)
		for _, rides := range a.Timetable.Connections(from, to, date, timetable.ConnectionOptions{MinChange: a.MinConnection}) {
			if a.Fleet.Formation(rides[0].Number()) != nil && a.Fleet.Formation(rides[1].Number()) != nil {
				b = a.appendTrains(separate(b), rides[:])
			}
		}
		return append(b, "]}"...), nil
	})
}

func (a *api) journey(query url.Values) (from, to *timetable.Station, date timetable.Date, err error) {
	const unknown = "give the id of a station, from /api/stations"
	from, ok := a.Timetable.Station(strings.TrimSpace(query.Get("from")))
	if !ok {
		return nil, nil, 0, invalidQuery("from", unknown)
	}
	if to, ok = a.Timetable.Station(strings.TrimSpace(query.Get("to"))); !ok {
		return nil, nil, 0, invalidQuery("to", unknown)
	}
	if date, err = timetable.ParseDate(strings.TrimSpace(query.Get("date"))); err != nil {
		return nil, nil, 0, invalidQuery("date", "give the day of departure as YYYY-MM-DD")
	}
	return from, to, date, nil
}

func (a *api) appendTrains(b []byte, rides []timetable.Ride) []byte {
	now := a.Now()
	b = append(b, `{"trains":[`...)
	for _, ride := range rides {
		formation := a.Fleet.Formation(ride.Number())
		if formation == nil {
			continue
		}
		b = ride.AppendID(append(separate(b), `{"ride":"`...))
		departs := ride.Departs()
		b = a.appendCalls(appendText(b, `","number":`, ride.Number()), ride, departs)
		sale, opens := a.sale(ride.Run, departs, now)
		if b = appendText(b, `,"sale":`, sale); sale == saleNotYet {
			b = appendTime(b, `,"opens_at":`, opens)
		}
		b = append(b, `,"classes":[`...)
		for _, class := range formation.Classes {
			b = a.appendClass(separate(b), ride, formation, class)
		}
		b = append(b, "]}"...)
	}
	return append(b, "]}"...)
}

func (a *api) appendClass(b []byte, ride timetable.Ride, formation *fleet.Formation, class *fleet.Class) []byte {
	whole, withChange := a.Engine.Remaining(ride, class)
	price := class.Price(ride)
	b = appendText(b, `{"class":`, class.Name)
	if len(class.Seats) > 0 {
		car := findCar(formation, class.Seats[0].Car)
		if b = appendText(b, `,"letters":`, car.Layout); len(car.Levels) > 0 {
			b = append(b, `,"berths":[`...)
			for _, level := range car.Levels {
				b = appendText(separate(b), "", level)
			}
			b = append(b, ']')
		}
	}
	b = appendInt(appendInt(b, `,"remaining":`, whole), `,"remaining_with_seat_change":`, withChange)
	return append(appendMoney(b, `,"price":`, price.Amount, price.Currency), '}')
}

func (a *api) sale(run timetable.Run, departs, now time.Time) (state string, opens time.Time) {
	opens, closes := a.Engine.Terms().Period(departs)
	switch {
	case a.Engine.Status(run).Cancelled:
		return saleCancelled, opens
	case !now.Before(closes):
		return saleClosed, opens
	case now.Before(opens):
		return saleNotYet, opens
	}
	return saleOpen, opens
}
