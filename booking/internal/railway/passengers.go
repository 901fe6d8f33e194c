package railway

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/internal/sheet"
)

var passengerColumns = []string{
	"car", "seat", "class", "from", "to", "departs", "name", "document_type", "document", "order",
}

// listPassengers writes a row for each seat of each paid ticket, in the order in which a conductor meets them.
// A ticket that has lost its seat has one row, with none.
func (a *routes) listPassengers(w http.ResponseWriter, _ *http.Request, run *soldRun) error {
	type row struct {
		car, place int
		departs    time.Time
		cells      []string
	}
	var rows []row
	for _, t := range run.tickets {
		if t.Order.TicketState(t.Index) != order.Paid {
			continue
		}
		party, err := t.Order.Party(a.Vault.Unseal)
		if err != nil {
			return err
		}
		ticket, ride := &t.Order.Tickets[t.Index], t.Order.RideOf(t.Index)
		who, seats := party.Passengers[ticket.Passenger], ticket.UsableSeats()
		if seats == nil {
			seats = []order.Seat{{From: ride.From.Station, To: ride.To.Station}}
		}
		for _, seat := range seats {
			_, place, _ := run.formation.Find(seat.Car, seat.Label)
			car := ""
			if seat.Label != "" {
				car = strconv.Itoa(seat.Car)
			}
			rows = append(rows, row{seat.Car, place, ride.From.Time, []string{
				car, seat.Label, ticket.Class,
				sheet.Text(a.stationName(ride, seat.From)), sheet.Text(a.stationName(ride, seat.To)),
				ride.From.Time.Format(time.RFC3339),
				sheet.Text(who.Name), who.DocumentType, sheet.Text(who.Document), sheet.Text(t.Order.Number.String()),
			}})
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Or(a.car-b.car, a.place-b.place, a.departs.Compare(b.departs))
	})
	table := [][]string{passengerColumns}
	for _, row := range rows {
		table = append(table, row.cells)
	}
	a.Log.Info("the railway read a passenger list", "run", run.key, "rows", len(rows))
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="`+run.key+`.csv"`)
	_ = sheet.Write(w, table) // It fails only when the client has gone.
	return nil
}

func (a *routes) stationName(ride *order.Ride, id string) string {
	for _, call := range []order.Call{ride.From, ride.To} {
		if call.Station == id {
			return call.Name
		}
	}
	if station, ok := a.Timetable.Station(id); ok {
		return station.Name
	}
	return id
}
