package api

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/problem"
)

func (a *api) findRides(p *purchase, request *engine.Request) error {
	for i, id := range p.Rides {
		ride, ok := a.Timetable.Ride(id)
		if !ok || a.Fleet.For(ride.Run) == nil {
			return invalidOrder(fmt.Sprintf("rides[%d]", i), "give a ride from a recent search")
		}
		if i > 0 && !a.Timetable.Connects(request.Rides[i-1], ride, a.MinConnection) {
			const rule = "this must be another train, from where the first ride ends, " +
				"leaving at least %.0f minutes after it arrives"
			return invalidOrder(fmt.Sprintf("rides[%d]", i), fmt.Sprintf(rule, a.MinConnection.Minutes()))
		}
		request.Rides = append(request.Rides, ride)
		request.Order.Rides = append(request.Order.Rides, &order.Ride{
			ID: ride.ID(), Number: ride.Number(),
			From: order.Call{Station: ride.Origin().ID, Name: ride.Origin().Name, Time: ride.Departs()},
			To:   order.Call{Station: ride.Destination().ID, Name: ride.Destination().Name, Time: ride.Arrives()},
		})
	}
	return nil
}

func (a *api) priceTickets(p *purchase, request *engine.Request) error {
	o := request.Order
	for r, ride := range request.Rides {
		formation := a.Fleet.For(ride.Run)
		for i, passenger := range p.Passengers {
			field, name := "class", passenger.Class
			if r > 0 && passenger.ConnectionClass != "" {
				field, name = "connection_class", passenger.ConnectionClass
			}
			named := func(class *fleet.Class) bool { return strings.EqualFold(class.Name, name) }
			at := slices.IndexFunc(formation.Classes, named)
			if at < 0 {
				return invalidOrder(passengerField(i, field), "train "+ride.Number()+" has "+classNames(formation))
			}
			letter := passenger.SeatLetter
			if letter != "" && (len(letter) > 1 || letter[0] < 'A' || letter[0] > 'Z') {
				return invalidOrder(passengerField(i, "seat_letter"), "give one letter, such as A")
			}
			if passenger.Berth != "" && !slices.Contains(a.Fleet.Levels, passenger.Berth) {
				return invalidOrder(passengerField(i, "berth"), "leave this out, or give one of a search's berths")
			}
			class := formation.Classes[at]
			price := class.Price(ride)
			if o.Currency != "" && o.Currency != price.Currency {
				return invalidOrder("rides", "these are priced in different currencies, so order them one at a time")
			}
			o.Currency = price.Currency
			o.Tickets = append(o.Tickets, order.Ticket{
				Ride: r, Passenger: i, Class: class.Name, Letter: letter, Berth: passenger.Berth, Price: price.Amount,
			})
		}
	}
	return nil
}

func classNames(formation *fleet.Formation) string {
	var names []string
	for _, class := range formation.Classes {
		names = append(names, class.Name)
	}
	return strings.Join(names, ", ")
}

// checkSale lets a sale that is yet to open pass if the order is only being prepared.
func (a *api) checkSale(rides []timetable.Ride, preparing bool) error {
	for _, ride := range rides {
		sale, opens := a.sale(ride.Run, ride.Departs(), a.Now())
		refuse := func(why string) *problem.Problem {
			return conflict(string(order.NotOnSale), "Train "+ride.Number()+" "+why+".").With("sale", sale)
		}
		switch {
		case sale == saleNotYet && !preparing:
			return refuse("goes on sale at "+opens.Format(time.RFC3339)).With("opens_at", opens)
		case sale == saleClosed:
			return refuse("has left, or leaves too soon to be sold")
		case sale == saleCancelled:
			return refuse("is cancelled")
		}
	}
	return nil
}
