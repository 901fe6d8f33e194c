package fleet

import (
	"fmt"

	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// maxSteps keeps a step to one digit.
const maxSteps = 9

// stepEntry raises a class's price to Percent of its base, once Sold percent of its places have gone.
type stepEntry struct {
	Sold    int   `toml:"sold"`
	Percent int64 `toml:"percent"`
}

func checkSteps(path string, steps []stepEntry) *fault {
	if len(steps) > maxSteps {
		return faultf(path, "a class has at most %d steps", maxSteps)
	}
	last := stepEntry{Percent: 100}
	for i, step := range steps {
		switch path := fmt.Sprint(path, ".", i); {
		case step.Sold <= last.Sold || step.Sold > 99:
			return faultf(path+".sold", "sold is a percentage of the places; steps must rise, "+
				"so this one must be from %d to 99", last.Sold+1)
		case step.Percent <= last.Percent || step.Percent > maxFarePercent:
			return faultf(path+".percent", "percent is of the base price, so 120 adds a fifth; steps must rise, "+
				"so this one must be from %d to %d", last.Percent+1, maxFarePercent)
		}
		last = step
	}
	return nil
}

// Price is the base price of the full fare: from the fare table; else from the feed's fare, which may be in another
// currency; else by distance.
func (c *Class) Price(ride timetable.Ride) timetable.Money {
	if amount, ok := c.fares.between(ride.Origin(), ride.Destination(), c.tariff.name); ok {
		return timetable.Money{Amount: amount, Currency: c.currency}
	}
	if fare, ok := ride.Fare(); ok {
		fare.Amount = (fare.Amount*c.tariff.farePercent + 50) / 100
		return fare
	}
	kilometres := max((ride.Metres()+500)/1000, 1)
	amount := rounded(kilometres*c.tariff.perKM, c.tariff.roundTo)
	return timetable.Money{Amount: max(amount, c.tariff.minimum), Currency: c.currency}
}

// Stepped reports whether the price depends on how full the class is.
func (c *Class) Stepped() bool { return len(c.tariff.steps) > 0 }

// Step counts the steps that the price has risen when a ride's fullest leg has some places left.
func (c *Class) Step(left int) (step int) {
	for step < len(c.tariff.steps) && 100*(c.Places-left) >= c.tariff.steps[step].Sold*c.Places {
		step++
	}
	return step
}

// Fare is what a base price comes to at a step, for a passenger of a type, which is nil for the full fare.
// Rounding never turns a step into a discount, nor a discount into a surcharge.
func (c *Class) Fare(price timetable.Money, step int, passenger *PassengerType) timetable.Money {
	roundTo := c.tariff.roundTo
	if price.Currency != c.currency {
		roundTo = 1
	}
	share := func(percent int64) int64 { return rounded((price.Amount*percent+50)/100, roundTo) }
	if step > 0 {
		price.Amount = max(share(c.tariff.steps[step-1].Percent), price.Amount)
	}
	if passenger != nil && passenger.Discount > 0 {
		price.Amount = min(share(100-passenger.Discount), price.Amount)
	}
	return price
}

// rounded is the nearest multiple of step, but never makes a ride free.
func rounded(amount, step int64) int64 {
	if amount == 0 {
		return 0
	}
	return max((amount+step/2)/step, 1) * step
}
