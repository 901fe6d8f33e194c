package timetable

import "strconv"

// Mode is the kind of vehicle that makes a run.
type Mode string

// The modes.
const (
	Train     Mode = "train"
	Bus       Mode = "bus"
	Tram      Mode = "tram"
	Metro     Mode = "metro"
	Ferry     Mode = "ferry"
	CableCar  Mode = "cable_car"
	OtherMode Mode = "other"
)

// Modes lists them all.
var Modes = []Mode{Train, Bus, Tram, Metro, Ferry, CableCar, OtherMode}

var (
	basicModes = map[int]Mode{
		0: Tram, 1: Metro, 2: Train, 3: Bus, 4: Ferry, 5: Tram, 6: CableCar, 7: CableCar, 11: Bus, 12: Metro,
	}
	// extendedModes goes by the hundreds of an extended route type.
	extendedModes = map[int]Mode{
		1: Train, 2: Bus, 3: Train, 4: Metro, 5: Metro, 6: Metro, 7: Bus, 8: Bus, 9: Tram,
		10: Ferry, 12: Ferry, 13: CableCar, 14: CableCar,
	}
)

// modeOf reads a route_type. A route without one is a train.
func modeOf(routeType string) Mode {
	number, err := strconv.ParseFloat(routeType, 64)
	if err != nil {
		return Train
	}
	if mode, ok := basicModes[int(number)]; ok {
		return mode
	}
	if mode, ok := extendedModes[int(number)/100]; ok {
		return mode
	}
	return OtherMode
}
