package api

import (
	"net/http"
	"net/url"
	"strings"
	"time"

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
	q := query{from: from, to: to, date: date}
	if after := r.URL.Query().Get("after"); after != "" {
		var ok bool
		if q.after, ok = a.Timetable.Ride(after); !ok {
			return invalidQuery("after", "give the next of the page before")
		}
	}
	found := a.find(q)
	return writeAppended(w, http.StatusOK, func(b []byte) ([]byte, error) {
		if b = a.appendTrains(b, found.trains); found.next != "" {
			b = appendText(b, `,"next":`, found.next)
		}
		if a.soldOut(q, found) {
			b = a.appendNearbyDays(b, q)
		}
		return append(b, '}'), nil
	})
}

func (a *api) transfers(w http.ResponseWriter, r *http.Request) error {
	from, to, date, err := a.journey(r.URL.Query())
	if err != nil {
		return err
	}
	return writeAppended(w, http.StatusOK, func(b []byte) ([]byte, error) {
		b = append(b, `{"transfers":[`...)
		options := timetable.ConnectionOptions{MinChange: a.MinConnection}
		for _, rides := range a.Timetable.Connections(from, to, date, options) {
			if trains := a.list(rides[:]); len(trains) == len(rides) {
				b = append(a.appendTrains(separate(b), trains), '}')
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

// appendTrains adds what changes to each listing: the state of its sale, its seat counts, and prices that follow them.
// It leaves the object open.
func (a *api) appendTrains(b []byte, trains []listing) []byte {
	now, steps := a.Now(), make([]byte, 0, 16)
	b = append(b, `{"trains":[`...)
	for i := range trains {
		train := &trains[i]
		sale, opens := a.sale(train.ride.Run, train.departs, now)
		if b = appendText(append(separate(b), train.start...), `,"sale":`, sale); sale == saleNotYet {
			b = appendTime(b, `,"opens_at":`, opens)
		}
		b, steps = append(b, `,"classes":[`...), steps[:0]
		for j := range train.offers {
			offer := &train.offers[j]
			whole, withChange := a.Engine.Remaining(train.ride, offer.class)
			step := offer.class.Step(withChange)
			b, steps = append(separate(b), offer.start...), append(steps, '0'+byte(step))
			if step == 0 {
				b = append(b, offer.prices...)
			} else {
				b = a.appendPrices(b, offer, step)
			}
			b = appendInt(b, `,"remaining":`, whole)
			b = append(appendInt(b, `,"remaining_with_seat_change":`, withChange), '}')
		}
		b = append(append(b, `],"ride":"`...), train.id...)
		b = append(appendSteps(b, steps), `"}`...)
	}
	return append(b, ']')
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
