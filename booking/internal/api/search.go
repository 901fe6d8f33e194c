package api

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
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

// Searches are the busiest route, so their JSON is appended by hand, from fragments that are encoded once.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// fragments holds JSON for things of which the timetable and fleet have a fixed number.
type fragments struct{ encoded sync.Map }

func (f *fragments) append(b []byte, key any, value func() any) []byte {
	encoded, ok := f.encoded.Load(key)
	if !ok {
		text, _ := json.Marshal(value()) // Strings and structs of strings cannot fail.
		encoded, _ = f.encoded.LoadOrStore(key, text)
	}
	return append(b, encoded.([]byte)...)
}

type (
	className    struct{ *fleet.Class }
	classLetters struct{ *fleet.Class }
	classBerths  struct{ *fleet.Class }
)

func (a *api) trains(w http.ResponseWriter, r *http.Request) error {
	from, to, date, err := a.journey(r.URL.Query())
	if err != nil {
		return err
	}
	return writeAppended(w, func(b []byte) []byte { return a.appendTrains(b, a.Timetable.Search(from, to, date)) })
}

func (a *api) transfers(w http.ResponseWriter, r *http.Request) error {
	from, to, date, err := a.journey(r.URL.Query())
	if err != nil {
		return err
	}
	return writeAppended(w, func(b []byte) []byte {
		b = append(b, `{"transfers":[`...)
		for _, rides := range a.Timetable.Connections(from, to, date, timetable.ConnectionOptions{MinChange: a.MinConnection}) {
			if a.Fleet.Formation(rides[0].Number()) != nil && a.Fleet.Formation(rides[1].Number()) != nil {
				b = a.appendTrains(separate(b), rides[:])
			}
		}
		return append(b, "]}"...)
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

func writeAppended(w http.ResponseWriter, build func([]byte) []byte) error {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = append(build((*buffer)[:0]), '\n')
	header := w.Header()
	header["Content-Type"], header["Cache-Control"], header["Content-Length"] = jsonType, noStore, []string{strconv.Itoa(len(*buffer))}
	_, _ = w.Write(*buffer) // It fails only when the client has gone.
	return nil
}

// separate adds the comma that every element of an array but the first needs.
func separate(b []byte) []byte {
	if b[len(b)-1] == '[' {
		return b
	}
	return append(b, ',')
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
		b = a.fragments.append(append(b, `","number":`...), ride.Trip, func() any { return ride.Number() })
		b = a.fragments.append(append(b, `,"from":`...), ride.Origin(), func() any { return ride.Origin() })
		b = a.fragments.append(append(b, `,"to":`...), ride.Destination(), func() any { return ride.Destination() })
		b = ride.Departs().AppendFormat(append(b, `,"departs":"`...), time.RFC3339)
		b = ride.Arrives().AppendFormat(append(b, `","arrives":"`...), time.RFC3339)
		sale, opens := a.sale(ride, now)
		b = append(append(b, `","sale":"`...), sale...)
		if sale == saleNotYet {
			b = opens.AppendFormat(append(b, `","opens_at":"`...), time.RFC3339)
		}
		b = append(b, `","classes":[`...)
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
	b = a.fragments.append(append(b, `{"class":`...), className{class}, func() any { return class.Name })
	if len(class.Seats) > 0 {
		b = a.fragments.append(append(b, `,"letters":`...), classLetters{class}, func() any { return findCar(formation, class.Seats[0].Car).Layout })
		if class.Seats[0].Level != "" {
			b = a.fragments.append(append(b, `,"berths":`...), classBerths{class}, func() any { return findCar(formation, class.Seats[0].Car).Levels })
		}
	}
	b = strconv.AppendInt(append(b, `,"remaining":`...), int64(whole), 10)
	b = strconv.AppendInt(append(b, `,"remaining_with_seat_change":`...), int64(withChange), 10)
	b = strconv.AppendInt(append(b, `,"price":{"amount":`...), price.Amount, 10)
	b = append(append(b, `,"currency":"`...), price.Currency...) // Feeds and fleets are checked for ISO 4217 codes.
	return append(b, `"}}`...)
}

func (a *api) sale(ride timetable.Ride, now time.Time) (state string, opens time.Time) {
	opens, closes := a.Engine.Terms().Period(ride)
	switch {
	case a.Engine.Status(ride.Run).Cancelled:
		return saleCancelled, opens
	case !now.Before(closes):
		return saleClosed, opens
	case now.Before(opens):
		return saleNotYet, opens
	}
	return saleOpen, opens
}
