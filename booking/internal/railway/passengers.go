package railway

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/stanchion/stanchion/booking/internal/order"
	"github.com/stanchion/stanchion/booking/internal/timetable"
	"github.com/stanchion/stanchion/internal/sheet"
)

var passengerColumns = []string{"car", "seat", "class", "from", "to", "departs", "name", "document_type", "document", "order"}

// listPassengers writes a row for each seat of each paid ticket, in the order in which a conductor meets them.
func (a *routes) listPassengers(w http.ResponseWriter, _ *http.Request, run timetable.Run) error {
	type row struct {
		car, place int
		departs    time.Time
		cells      []string
	}
	var rows []row
	for _, t := range a.Engine.TicketsOfRun(run) {
		if t.Order.TicketState(t.Index) != order.Paid {
			continue
		}
		party, err := t.Order.Party(a.Vault.Unseal)
		if err != nil {
			return err
		}
		ticket := &t.Order.Tickets[t.Index]
		who, departs := party.Passengers[ticket.Passenger], t.Order.Rides[ticket.Ride].From.Time
		for _, seat := range ticket.Seats {
			_, place, _ := a.formation(run).Find(seat.Car, seat.Label)
			car := ""
			if seat.Label != "" {
				car = strconv.Itoa(seat.Car)
			}
			rows = append(rows, row{seat.Car, place, departs, []string{
				car, seat.Label, ticket.Class, asText(a.stationName(seat.From)), asText(a.stationName(seat.To)), departs.Format(time.RFC3339),
				asText(who.Name), who.DocumentType, asText(who.Document), asText(t.Order.Number.String()),
			}})
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Or(a.car-b.car, a.place-b.place, a.departs.Compare(b.departs)) })
	table := [][]string{passengerColumns}
	for _, row := range rows {
		table = append(table, row.cells)
	}
	a.Log.Info("the railway read a passenger list", "run", run.Key(), "rows", len(rows))
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="`+run.Key()+`.csv"`)
	_ = sheet.Write(w, table) // It fails only when the client has gone.
	return nil
}

// asText marks a cell that a spreadsheet could read as a number, which would cost an order or a document its last digits
// or its leading zeros.
func asText(cell string) string {
	if cell != "" && cell[0] >= '0' && cell[0] <= '9' {
		return "'" + cell
	}
	return cell
}

func (a *routes) stationName(id string) string {
	if station, ok := a.Timetable.Station(id); ok {
		return station.Name
	}
	return id
}
