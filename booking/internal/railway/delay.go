package railway

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/stanchion/stanchion/booking/internal/engine"
	"github.com/stanchion/stanchion/booking/internal/staff"
)

const (
	maxDelayMinutes = 72 * 60
	maxNoteRunes    = 500
)

type delayView struct {
	Minutes *int   `json:"minutes"`
	Note    string `json:"note"`
}

// announceDelay tells those who hold or have paid for a ride that is not over. It changes no ticket and no sale.
func (a *routes) announceDelay(w http.ResponseWriter, r *http.Request, run *soldRun) error {
	var body delayView
	if err := readBody(w, r, &body, `{"minutes": 25, "note": "A signal has failed."}`); err != nil {
		return err
	}
	isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	note := strings.Join(strings.FieldsFunc(body.Note, isGap), " ")
	switch {
	case body.Minutes == nil || *body.Minutes < 0 || *body.Minutes > maxDelayMinutes:
		return invalid("minutes", fmt.Sprintf("Give from 0, which is on time, to %d.", maxDelayMinutes))
	case utf8.RuneCountInString(note) > maxNoteRunes:
		return invalid("note", fmt.Sprintf("Give at most %d characters.", maxNoteRunes))
	case !run.inTimetable() || run.status.Cancelled:
		return conflict("wrong_state", "This run is cancelled, or is no longer in the timetable.")
	}
	staff.Describe(r, run.key, strings.TrimSuffix(fmt.Sprintf("%d min: %s", *body.Minutes, note), ": "))
	delay, err := a.Engine.AnnounceDelay(r.Context(), run.Run, *body.Minutes, note)
	if err != nil {
		return err
	}
	concerned := slices.DeleteFunc(a.Engine.TicketsOfRun(run.Run), func(t engine.Ticket) bool {
		arrives := t.Order.RideOf(t.Index).To.Time.Add(time.Duration(delay.Minutes) * time.Minute)
		return !t.Order.Occupies(t.Index) || !t.Order.Tickets[t.Index].Change.Usable() || arrives.Before(a.Now())
	})
	told, unreachable, err := a.Followup.Announce(r.Context(), concerned, delay)
	if err != nil {
		return err
	}
	numbers := []string{}
	for _, number := range unreachable {
		numbers = append(numbers, number.String())
	}
	return answer(w, map[string]any{"orders_told": told, "unreachable": numbers})
}
