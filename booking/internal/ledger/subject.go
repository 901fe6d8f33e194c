package ledger

import "github.com/stanchion/stanchion/booking/internal/order"

// Subject is what an entry states the whole of, so that only the last row about it counts.
type Subject struct {
	Kind, Name string
	// Day is the service date after which it goes to the archive. If it is empty, it never does.
	Day string
}

// Subject is zero for an order, whose subject is its number, and for an entry that a snapshot does not need.
func (e Entry) Subject() Subject {
	switch {
	case e.Run != nil:
		return Subject{Kind: "run", Name: e.Run.Run, Day: order.DayOf(e.Run.Run)}
	case e.Epoch != 0:
		return Subject{Kind: "writer"}
	case e.Edition != "":
		return Subject{Kind: "edition"}
	case e.Archived != nil:
		return Subject{Kind: "archive"}
	}
	return Subject{}
}
