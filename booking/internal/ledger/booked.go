package ledger

import (
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// Booked is a row's part in the books.
type Booked struct {
	// Day is the railway's date at which the row was decided, and never before that of an earlier row.
	// It is zero in a takeover, and in the rows of release 0.1.0.
	Day timetable.Date
	// Movements are the money that an order's row moves. At is when, in Unix seconds, and is stored only with them.
	Movements []order.Movement
	At        int64
}

// Time is At as a time.
func (b Booked) Time() time.Time { return time.Unix(b.At, 0) }

func (w *writer) booked(booked *Booked) {
	w.int(int64(booked.Day))
	w.count(len(booked.Movements))
	for _, movement := range booked.Movements {
		w.text(string(movement.Kind))
		w.count(movement.Index)
		w.int(movement.Amount)
	}
	if len(booked.Movements) > 0 {
		w.int(booked.At)
	}
}

func (d *Decoder) booked(r *reader) (booked Booked) {
	if d.version < 2 {
		return booked
	}
	booked.Day = timetable.Date(r.int())
	booked.Movements = list(r, nil, func(movement *order.Movement) {
		*movement = order.Movement{Kind: order.MovementKind(d.word(r)), Index: int(r.uint()), Amount: r.int()}
	})
	if len(booked.Movements) > 0 {
		booked.At = r.int()
	}
	return booked
}
