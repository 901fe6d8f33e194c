package api

import (
	"slices"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/document"
)

// checkPassengers compares what the passengers ask for with the fleet, and finds their types.
func (a *api) checkPassengers(p *purchase) error {
	for i := range p.Passengers {
		if field, fault := a.checkPassenger(&p.Passengers[i]); field != "" {
			return invalidOrder(passengerField(i, field), fault)
		}
	}
	if slices.ContainsFunc(p.Passengers, func(p passengerForm) bool { return p.kind == nil || !p.kind.Accompanied }) {
		return nil
	}
	if p.Exchange != nil {
		return invalidOrder("exchange.tickets", "these passengers cannot travel alone, so exchange a companion's too")
	}
	return invalidOrder(passengerField(0, "type"), "this passenger cannot travel alone, so add a companion")
}

func (a *api) checkPassenger(p *passengerForm) (field, fault string) {
	switch letter := p.SeatLetter; {
	case letter != "" && (len(letter) > 1 || letter[0] < 'A' || letter[0] > 'Z'):
		return "seat_letter", "give one letter, such as A"
	case p.Berth != "" && !slices.Contains(a.Fleet.Levels, p.Berth):
		return "berth", "leave this out, or give one of a search's berths"
	case p.Type == "":
		return "", ""
	}
	if p.kind = a.Fleet.Type(p.Type); p.kind == nil {
		choices := []string{"leave this out for the full fare"}
		for _, t := range a.Fleet.Types {
			choices = append(choices, t.Name)
		}
		return "type", strings.Join(choices, ", or give ")
	}
	if !p.kind.HasAges() {
		return "", ""
	}
	if p.DocumentType == document.ResidentID {
		stated := p.Document[6:10] + "-" + p.Document[10:12] + "-" + p.Document[12:14]
		if p.Born != "" && p.Born != stated {
			return "born", "this is not the date of birth in the resident id"
		}
		p.Born = stated
	}
	if p.Born == "" || p.Born > a.Now().In(a.Timetable.Zone).Format(time.DateOnly) {
		return "born", "this fare depends on age, so give the date of birth as YYYY-MM-DD"
	}
	return "", ""
}

// neededBirth is the date of birth if the passenger's type calls for it. Otherwise it is not kept.
func (p *passengerForm) neededBirth() string {
	if p.kind == nil || !p.kind.HasAges() {
		return ""
	}
	return p.Born
}

// fitsType reports whether the passenger is of the age for their type when a journey starts.
func (p *passengerForm) fitsType(first timetable.Ride) bool {
	if p.kind == nil || !p.kind.HasAges() {
		return true
	}
	born, err := time.Parse(time.DateOnly, p.Born)
	return err == nil && p.kind.Admits(born, first.Departs())
}

func (p *purchase) checkAges(first timetable.Ride) error {
	for i := range p.Passengers {
		if passenger := &p.Passengers[i]; !passenger.fitsType(first) {
			day := first.Departs().Format(time.DateOnly)
			return invalidOrder(passengerField(i, "born"),
				"the "+passenger.kind.Name+" fare is for those aged "+passenger.kind.AgeRule()+" on "+day)
		}
	}
	return nil
}
