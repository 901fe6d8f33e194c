package railway

import (
	"net/http"

	"github.com/stanchion/stanchion/booking/internal/timetable"
)

// listForConductors answers with the file that `stanchion inspect` reads.
func (a *routes) listForConductors(w http.ResponseWriter, r *http.Request) (err error) {
	now := a.Now().In(a.Timetable.Zone)
	date := timetable.DateOf(now)
	if text := r.URL.Query().Get("date"); text != "" {
		if date, err = timetable.ParseDate(text); err != nil {
			return invalid("date", err.Error()+".")
		}
	}
	source, err := a.Engine.On(r.Context(), date)
	if err != nil {
		return err
	}
	return answer(w, a.Tickets.List(source, a.Timetable, date, now))
}
