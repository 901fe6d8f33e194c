package api

import (
	"net/http"
	"strconv"
	"time"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/document"
	"github.com/stanchion/stanchion/internal/httpapi"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	maxStations   = 20
	maxQueryBytes = 200
)

var errUnknownRide = problem.New(http.StatusNotFound, "unknown_ride", "The timetable has no such ride. Search again.")

func (a *api) terms(w http.ResponseWriter, _ *http.Request) error {
	now := a.Now().In(a.Timetable.Zone)
	terms, today := a.Engine.Terms(), timetable.DateOf(now)
	last := today + timetable.Date(terms.PresaleDays)
	if now.Before(today.At(terms.ReleaseAt, a.Timetable.Zone)) {
		last = max(last-1, today)
	}
	answer := map[string]any{
		"now": now.Truncate(time.Millisecond), "first_date": today.String(), "last_date": last.String(),
		"classes": a.Fleet.Classes, "max_party": a.MaxParty, "payments": a.ProviderName,
		"messages": append([]string{}, a.Outbox.Channels()...), "illustrative_fares": a.illustrative,
		"document_types":   []string{document.Passport, document.ResidentID, document.TravelPermit, document.Other},
		"passenger_types":  append([]*fleet.PassengerType{}, a.Fleet.Types...),
		"max_alternatives": maxAlternatives, "max_exchanges": terms.MaxExchanges,
	}
	if a.Guard != nil {
		answer["room"] = a.Room
	}
	return httpapi.Answer(w, http.StatusOK, answer)
}

func (a *api) stations(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query().Get("q")
	if len(query) > maxQueryBytes {
		return invalidQuery("q", "give at most "+strconv.Itoa(maxQueryBytes)+" bytes of a name")
	}
	found := append([]*timetable.Station{}, a.Timetable.FindStations(query, maxStations)...)
	return httpapi.Answer(w, http.StatusOK, map[string]any{"stations": found})
}

func (a *api) stops(w http.ResponseWriter, r *http.Request) error {
	ride, _, found := a.Timetable.Locate(r.URL.Query().Get("ride"))
	if !found {
		return errUnknownRide
	}
	type stopView struct {
		*timetable.Station
		Arrives time.Time `json:"arrives,omitzero"`
		Departs time.Time `json:"departs,omitzero"`
		OnRide  bool      `json:"on_ride"`
	}
	var stops []stopView
	for i, stop := range ride.Stops() {
		stops = append(stops, stopView{stop.Station, stop.Arrives, stop.Departs, ride.From <= i && i <= ride.To})
	}
	stops[0].Arrives, stops[len(stops)-1].Departs = time.Time{}, time.Time{}
	return httpapi.Answer(w, http.StatusOK, map[string]any{"stops": stops})
}

func (a *api) car(w http.ResponseWriter, r *http.Request) error {
	ride, _, found := a.Timetable.Locate(r.URL.Query().Get("ride"))
	formation := (*fleet.Formation)(nil)
	if found {
		formation = a.Fleet.For(ride.Run)
	}
	if formation == nil {
		return errUnknownRide
	}
	number, err := strconv.Atoi(r.PathValue("car"))
	car := findCar(formation, number)
	if err != nil || car == nil {
		return problem.New(http.StatusNotFound, "unknown_car", "This train has no such car.")
	}
	type seatView struct {
		Seat   string `json:"seat"`
		Row    int    `json:"row"`
		Letter string `json:"letter"`
		Berth  string `json:"berth,omitempty"`
	}
	var seats []seatView
	for _, seat := range formation.Class(car.Class).Seats {
		if seat.Car == number {
			seats = append(seats, seatView{seat.Label, seat.Row, seat.Letter, seat.Level})
		}
	}
	answer := map[string]any{"car": number, "class": car.Class, "layout": car.Layout, "seats": seats}
	return httpapi.Answer(w, http.StatusOK, answer)
}

func findCar(formation *fleet.Formation, number int) *fleet.Car {
	for i := range formation.Cars {
		if formation.Cars[i].Number == number {
			return &formation.Cars[i]
		}
	}
	return nil
}
