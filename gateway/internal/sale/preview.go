package sale

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/room/state"
)

// shortNotice is how near a sale's opening or end must be for an operator to be warned of it.
const shortNotice = 30 * time.Minute

// Preview says what a request would do to those who are in the room now.
type Preview struct {
	Warning  string `json:"warning"` // Empty if there is no cause to ask first.
	Places   int    `json:"places"`
	Sessions int    `json:"sessions"`
}

// PreviewSchedule checks a plan as Schedule does, and stores nothing.
func (ss *Sales) PreviewSchedule(p Plan) (Preview, error) {
	plan, err := ss.resolve(p, state.Plan{}, false)
	if err == nil {
		err = room.Read(ss.room, func(s *state.Room) error { return s.CheckOverlap(plan) })
	}
	return ss.previewStart(p, plan), err
}

// PreviewChange checks an edit as Change does, and stores nothing.
func (ss *Sales) PreviewChange(id string, edit Edit) (Preview, error) {
	r, err := ss.revise(id, edit)
	if err == nil {
		err = room.Read(ss.room, func(s *state.Room) error { return s.CheckOverlap(r.Plan) })
	}
	is, was := r.Plan, r.Was
	sameStart := is.EntriesOpen.Equal(was.EntriesOpen) && is.Opens.Equal(was.Opens) &&
		is.Draws == was.Draws && is.NeedsCredentials() == was.NeedsCredentials()
	switch left := is.Ends.Sub(ss.room.Now()); {
	case err != nil:
		return Preview{}, err
	case !sameStart:
		return ss.previewStart(r.asked, is), nil
	case r.Begun && is.Ends.Before(was.Ends) && left < shortNotice:
		waiting := ss.room.Counts().Waiting
		warning := fmt.Sprintf("The sale would end %s, and with it every place still in its line. It has %s now.",
			after(left), several(waiting, "place"))
		return Preview{Warning: warning, Places: waiting}, nil
	}
	return Preview{}, nil
}

func (ss *Sales) previewStart(asked Plan, plan state.Plan) Preview {
	now, counts := ss.room.Now(), ss.room.Counts()
	if plan.Opens.Sub(now) >= shortNotice && plan.EntriesOpen.After(now) {
		return Preview{}
	}
	var sentences []string
	say := func(format string, values ...any) { sentences = append(sentences, fmt.Sprintf(format, values...)) }
	if asked.OpensAt.Before(now.Add(-time.Minute)) {
		say("The opening is %s in the past.", minutesOrMore(now.Sub(asked.OpensAt)))
	}
	say("Entries would open %s, and admission would start %s.",
		after(plan.EntriesOpen.Sub(now)), after(plan.Opens.Sub(now)))
	switch places, current := several(counts.Waiting, "place"), Current(ss.room).ID; {
	case counts.Waiting == 0:
		say("Nobody is waiting now.")
	case current != "":
		say("%s in the sale %q would have ended with that sale.", places, current)
	case plan.NeedsCredentials():
		say("%s now in line would end, because the sale needs an invite or a proof of work.", places)
	case plan.Draws:
		say("%s now in line would be carried into the draw, and shuffled with all who enter.", places)
	default:
		say("%s now in line would be carried into the sale, in order.", places)
	}
	if counts.Active > 0 {
		say("%s now on the site would end when admission starts, unless extended for a payment.",
			several(counts.Active, "session"))
	}
	if counts.Active > 0 && !plan.NeedsCredentials() {
		say("Whoever is on the site when entries open would be entered in the sale too.")
	}
	return Preview{Warning: strings.Join(sentences, " "), Places: counts.Waiting, Sessions: counts.Active}
}

func after(wait time.Duration) string {
	if wait <= 0 {
		return "at once"
	}
	return "in " + minutesOrMore(wait)
}

func minutesOrMore(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return several(int(math.Round(d.Hours()/24)), "day")
	case d >= 2*time.Hour:
		return several(int(math.Round(d.Hours())), "hour")
	}
	return several(max(1, int(math.Round(d.Minutes()))), "minute")
}

func several(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
