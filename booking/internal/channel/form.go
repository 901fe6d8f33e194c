package channel

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/seats"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/document"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	maxTickets = 50
	maxPrice   = 1_000_000_000_000
)

var validReference = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._/-]{0,63}$`)

// saleForm is the body of a sale, and of a report of one.
type saleForm struct {
	Reference  string          `json:"reference"`
	Run        string          `json:"run"`
	From       string          `json:"from"`
	To         string          `json:"to"`
	Passengers []passengerForm `json:"passengers"`
	Contact    string          `json:"contact"`
	Language   string          `json:"language"`
}

// passengerForm has a class in a sale. In a report it has a car and a seat, and may be nobody in particular.
type passengerForm struct {
	Name         string `json:"name"`
	Document     string `json:"document"`
	DocumentType string `json:"document_type"`
	Class        string `json:"class"`
	Type         string `json:"type"`
	Car          int    `json:"car"`
	Seat         string `json:"seat"`
	Price        *int64 `json:"price"`
}

func passengerField(i int, name string) string { return fmt.Sprintf("passengers[%d].%s", i, name) }

func refuse(field string, err error) *problem.Problem {
	return invalid(field, "is refused: "+err.Error())
}

// clean puts what was typed into its one form. Its checks need neither the timetable nor the clock.
func (f *saleForm) clean(reported bool) (err error) {
	if f.Reference = strings.TrimSpace(f.Reference); !validReference.MatchString(f.Reference) {
		return invalid("reference", "must be your own name for this sale: 1 to 64 letters, digits and . _ / -")
	}
	if len(f.Passengers) == 0 || len(f.Passengers) > maxTickets {
		return invalid("passengers", fmt.Sprintf("must list from 1 to %d", maxTickets))
	}
	for i := range f.Passengers {
		p := &f.Passengers[i]
		if err := p.clean(i, reported); err != nil {
			return err
		}
		same := func(earlier passengerForm) bool { return p.Document != "" && earlier.Document == p.Document }
		if slices.ContainsFunc(f.Passengers[:i], same) {
			return invalid(passengerField(i, "document"), "is also another passenger's")
		}
	}
	if f.Contact = strings.TrimSpace(f.Contact); f.Contact != "" {
		if f.Contact, err = document.Contact(f.Contact); err != nil {
			return refuse("contact", err)
		}
	}
	if f.Language != "" && !validReference.MatchString(f.Language) {
		return invalid("language", "must be a tag, such as zh-Hans")
	}
	return nil
}

func (p *passengerForm) clean(i int, reported bool) (err error) {
	switch {
	case p.Price != nil && (*p.Price < 0 || *p.Price > maxPrice):
		return invalid(passengerField(i, "price"), "must be what you took, in minor units such as cents")
	case !reported && (p.Car != 0 || p.Seat != ""):
		return invalid(passengerField(i, "seat"), "is chosen for you: to name one, report the sale")
	}
	if !reported || p.Name != "" {
		if p.Name, err = document.Name(p.Name); err != nil {
			return refuse(passengerField(i, "name"), err)
		}
	}
	if p.DocumentType, err = document.Type(p.DocumentType); err != nil {
		return refuse(passengerField(i, "document_type"), err)
	}
	if reported && p.Document == "" {
		p.DocumentType = ""
	} else if p.Document, err = document.Number(p.DocumentType, p.Document); err != nil {
		return refuse(passengerField(i, "document"), err)
	}
	return nil
}

// saleOf turns a clean form into what the engine takes.
func (a *routes) saleOf(channel string, f *saleForm, ride timetable.Ride, reported bool) (engine.Sale, error) {
	o := a.orderOf(channel, f, ride)
	sale := engine.Sale{Order: o, Channel: channel, Reference: f.Reference}
	for i, p := range f.Passengers {
		var class *fleet.Class
		var err error
		if reported {
			class, err = a.addSold(&sale, ride.Run, p)
		} else {
			class, err = a.findClass(ride.Run, passengerField(i, "class"), p.Class)
		}
		if err != nil {
			return sale, err
		}
		ticket, kind := order.Ticket{Passenger: i, Class: class.Name}, a.Fleet.Type(p.Type)
		if kind != nil {
			ticket.Type = kind.Name
		} else if p.Type != "" {
			return sale, invalid(passengerField(i, "type"), "must be one of the fleet's passenger types, or left out")
		}
		fare := a.fare(ride, class, kind)
		if o.Currency != "" && o.Currency != fare.Currency {
			return sale, invalid("passengers", "are priced in different currencies, so sell them one at a time")
		}
		if p.Price != nil {
			fare.Amount = *p.Price
		}
		o.Currency, ticket.Price = fare.Currency, fare.Amount
		o.Tickets = append(o.Tickets, ticket)
	}
	return sale, nil
}

// addSold adds the seat of a report's next passenger, and returns its class.
func (a *routes) addSold(sale *engine.Sale, run timetable.Run, p passengerForm) (*fleet.Class, error) {
	field, formation := passengerField(len(sale.Sold), "seat"), a.Fleet.For(run)
	place := seats.PlaceOf(p.Car, p.Seat)
	class, _, found := formation.Find(place.Car, place.Label)
	if !found {
		return nil, invalid(field, "must be one of its car's, such as 12A, or 3A-lower for a berth")
	} else if slices.Contains(sale.Sold, place) {
		return nil, invalid(field, "is also another passenger's")
	}
	sale.Sold = append(sale.Sold, place)
	return formation.Classes[class], nil
}

// orderOf returns an order that lacks only its tickets.
func (a *routes) orderOf(channel string, f *saleForm, ride timetable.Ride) *order.Order {
	charge := order.ChannelCharge(channel, f.Reference)
	asked, _ := json.Marshal(f) // It has just been parsed.
	key, digest := a.Vault.Hash("channel sale", charge), a.Vault.Hash("channel form", string(asked))
	o := &order.Order{
		Key: key, Digest: binary.BigEndian.Uint64(digest[:]), Buyer: binary.BigEndian.Uint64(key[:]),
		Notify: a.Outbox.Reaches(f.Contact), Personal: &order.Personal{},
		Rides: []*order.Ride{{
			ID: ride.ID(), Number: ride.Number(),
			From: order.Call{Station: ride.Origin().ID, Name: ride.Origin().Name, Time: ride.Departs()},
			To:   order.Call{Station: ride.Destination().ID, Name: ride.Destination().Name, Time: ride.Arrives()},
		}},
	}
	o.Number.Gene = uint32(o.Buyer % order.Genes)
	party := order.Party{Contact: f.Contact, Language: f.Language}
	for i, p := range f.Passengers {
		hash := a.Vault.Document(p.Document)
		if p.Document == "" {
			hash = a.Vault.Hash("unnamed passenger", fmt.Sprint(charge, " ", i))
		}
		o.Personal.Documents = append(o.Personal.Documents, order.Hash(hash))
		party.Passengers = append(party.Passengers,
			order.Passenger{Name: p.Name, DocumentType: p.DocumentType, Document: p.Document})
	}
	o.Personal.Sealed = party.Seal(a.Vault.Seal)
	return o
}
