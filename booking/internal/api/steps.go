package api

import (
	"bytes"
	"strings"

	"github.com/stanchion/stanchion/booking/internal/fleet"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// A client that sends no max_total still sends back the ride that a search gave it. So the ride carries a note of the
// steps that were shown: a digit for each class of the train, without zeros at the end. The note only limits the
// price, which is always that of the moment, so nothing is gained by forging one.

// step is how far the price of a class has risen by now.
func (a *api) step(ride timetable.Ride, class *fleet.Class) int {
	if !class.Stepped() {
		return 0
	}
	_, left := a.Engine.Remaining(ride, class)
	return class.Step(left)
}

// appendSteps takes a digit for each class.
func appendSteps(b, digits []byte) []byte {
	if digits = bytes.TrimRight(digits, "0"); len(digits) == 0 {
		return b
	}
	return append(append(b, timetable.NoteMark...), digits...)
}

// shownStep reads the step of the class at a position in its formation.
func shownStep(rideID string, class int) int {
	if _, digits, _ := strings.Cut(rideID, timetable.NoteMark); class < len(digits) {
		return int(digits[class]) - '0'
	}
	return 0
}
