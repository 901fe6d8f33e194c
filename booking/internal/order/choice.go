package order

import "slices"

// Choice is one of the journeys that a buyer would take.
type Choice struct {
	// Rank is 0 for the buyer's first choice, and counts their alternatives from 1.
	Rank    int
	Rides   []*Ride
	Tickets []Ticket
}

// Choices returns the order as it would be for each of its choices alone, the best first.
// With no alternatives that is o itself.
func (o *Order) Choices() []*Order {
	if o.Alternatives == nil {
		return []*Order{o}
	}
	choices := make([]*Order, 0, 1+len(o.Alternatives))
	for _, choice := range slices.Concat([]Choice{{o.Rank, o.Rides, o.Tickets}}, o.Alternatives) {
		alone := *o
		alone.Rank, alone.Rides, alone.Tickets, alone.Alternatives = choice.Rank, choice.Rides, choice.Tickets, nil
		choices = append(choices, &alone)
	}
	return choices
}

// AnyOf makes one order again of one or more of its Choices.
func AnyOf(choices []*Order) *Order {
	o := *choices[0]
	for _, other := range choices[1:] {
		o.Alternatives = append(o.Alternatives, Choice{other.Rank, other.Rides, other.Tickets})
	}
	return &o
}

// AllRides lists the rides of all the order's choices.
func (o *Order) AllRides() []*Ride {
	rides := slices.Clip(o.Rides)
	for _, choice := range o.Alternatives {
		rides = append(rides, choice.Rides...)
	}
	return rides
}
