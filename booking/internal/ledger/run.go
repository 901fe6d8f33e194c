package ledger

import (
	"time"

	"github.com/stanchion/stanchion/booking/internal/seats"
	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// Quota is seats of one class that only one channel may sell.
type Quota struct {
	Channel, Class string
	Places         []seats.Place
	// ReturnsBefore is how long before the run's first departure they go on sale to everyone.
	ReturnsBefore time.Duration
}

// Returns is when that is on a run.
func (q Quota) Returns(run timetable.Run) time.Time {
	return run.Whole().Departs().Add(-q.ReturnsBefore)
}

// Delay is what staff last announced about a run's timekeeping.
type Delay struct {
	Minutes int
	Note    string
	// Row is the ledger row that announced it, or zero if none has.
	Row uint64
}

func (w *writer) run(status *RunStatus) {
	w.text(status.Run)
	w.flag(status.Cancelled)
	w.count(len(status.KeptCars))
	for _, car := range status.KeptCars {
		w.count(car)
	}
	w.count(len(status.Quotas))
	for _, quota := range status.Quotas {
		w.text(quota.Channel)
		w.text(quota.Class)
		w.int(int64(quota.ReturnsBefore))
		w.count(len(quota.Places))
		for _, place := range quota.Places {
			w.count(place.Car)
			w.text(place.Label)
		}
	}
	w.count(status.Delay.Minutes)
	w.text(status.Delay.Note)
	w.uint(status.Delay.Row)
}

func (d *Decoder) run(r *reader) *RunStatus {
	status := &RunStatus{Run: d.word(r), Cancelled: r.flag()}
	status.KeptCars = list(r, nil, func(car *int) { *car = int(r.uint()) })
	if d.version < 2 {
		return status
	}
	status.Quotas = list(r, nil, func(quota *Quota) {
		*quota = Quota{Channel: d.word(r), Class: d.word(r), ReturnsBefore: time.Duration(r.int())}
		quota.Places = list(r, nil, func(place *seats.Place) { place.Car, place.Label = int(r.uint()), d.word(r) })
	})
	status.Delay = Delay{Minutes: int(r.uint()), Note: r.text(), Row: r.uint()}
	return status
}
