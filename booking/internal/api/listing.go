package api

import (
	"bytes"
	"sync"
	"time"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// maxListings bounds what searched keeps, to some tens of megabytes.
const maxListings = 20_000

// listing is all of a train in a search that only the timetable and the fleet decide, so it never goes stale.
type listing struct {
	ride    timetable.Ride
	departs time.Time
	start   []byte // Of its JSON object.
	offers  []offer
}

type offer struct {
	class *fleet.Class
	start []byte
}

// searched keeps the listings of recent searches, since a sale's visitors ask for the same few. When full it starts again.
type searched struct {
	mutex    sync.RWMutex
	listings map[query][]listing
	size     int
}

type query struct {
	from, to *timetable.Station
	date     timetable.Date
}

func (s *searched) get(q query, find func() []listing) []listing {
	s.mutex.RLock()
	trains, known := s.listings[q]
	s.mutex.RUnlock()
	if known {
		return trains
	}
	trains = find()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.listings == nil || s.size > maxListings {
		s.listings, s.size = map[query][]listing{}, 0
	}
	s.listings[q], s.size = trains, s.size+1+len(trains)
	return trains
}

func (a *api) direct(from, to *timetable.Station, date timetable.Date) []listing {
	return a.searched.get(query{from, to, date}, func() []listing { return a.list(a.Timetable.Search(from, to, date)) })
}

// list leaves out the trains that the fleet has no cars for.
func (a *api) list(rides []timetable.Ride) []listing {
	trains, b := make([]listing, 0, len(rides)), make([]byte, 0, 1024)
	for _, ride := range rides {
		formation := a.Fleet.Formation(ride.Number())
		if formation == nil {
			continue
		}
		train := listing{ride: ride, departs: ride.Departs(), offers: make([]offer, len(formation.Classes))}
		b = ride.AppendID(append(b[:0], `{"ride":"`...))
		train.start = bytes.Clone(a.appendCalls(appendText(b, `","number":`, ride.Number()), ride, train.departs))
		for i, class := range formation.Classes {
			train.offers[i] = offer{class, bytes.Clone(appendOffer(b[:0], ride, formation, class))}
		}
		trains = append(trains, train)
	}
	return trains
}

func appendOffer(b []byte, ride timetable.Ride, formation *fleet.Formation, class *fleet.Class) []byte {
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
	price := class.Price(ride)
	return appendMoney(b, `,"price":`, price.Amount, price.Currency)
}
