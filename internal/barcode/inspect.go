package barcode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// leeway is how long before and after its ride a ticket raises no doubt. Trains run late.
const leeway = 2 * time.Hour

// Verdict is what a conductor is to do.
type Verdict string

// The verdicts. With Check the ticket is genuine and not void, but the conductor must look into something.
const (
	Valid  Verdict = "VALID"
	Check  Verdict = "CHECK"
	Refuse Verdict = "REFUSE"
)

// Finding is the outcome of one scan.
type Finding struct {
	Verdict Verdict
	// Ticket is zero unless the signature is good.
	Ticket Ticket
	Notes  []string
}

// Inspector judges the tickets that one conductor is shown.
type Inspector struct {
	list   *List
	maxAge time.Duration
	// aboard has the key of every run whose tickets are accepted.
	aboard map[string]bool
	seen   map[string]time.Time
}

// NewInspector accepts tickets for the train with a number or a run's key or, if that is empty, for any of the list.
func NewInspector(list *List, train string, maxAge time.Duration) (*Inspector, error) {
	in := &Inspector{list: list, maxAge: maxAge, aboard: map[string]bool{}, seen: map[string]time.Time{}}
	train = strings.TrimSpace(train)
	for _, listed := range list.Trains {
		if train == "" || strings.EqualFold(listed.Number, train) || slices.Contains(listed.Runs, train) {
			for _, run := range listed.Runs {
				in.aboard[run] = true
			}
		}
	}
	if train != "" && len(in.aboard) == 0 {
		return nil, fmt.Errorf("the list of %s has no train %q", list.Date, train)
	}
	return in, nil
}

// Inspect judges one scan, and remembers the ticket unless it is refused.
func (in *Inspector) Inspect(text string, now time.Time) Finding {
	ticket, err := Verify(text, in.list.Keys)
	if err != nil {
		return Finding{Verdict: Refuse, Notes: []string{err.Error()}}
	}
	if reason := in.refusal(ticket); reason != "" {
		return Finding{Refuse, ticket, []string{reason}}
	}
	finding := Finding{Verdict: Valid, Ticket: ticket}
	if place, changed := in.list.Changed[ticket.ID]; changed && place.timesAndSeats() != ticket.timesAndSeats() {
		finding.Ticket.Place = place
		const note = "the times and seats above are the list's; the barcode has "
		finding.Notes = []string{note + ticket.timesAndSeats()}
	}
	if doubts := in.doubts(finding.Ticket, now); len(doubts) > 0 {
		finding.Verdict, finding.Notes = Check, append(doubts, finding.Notes...)
	}
	in.seen[ticket.ID] = now
	return finding
}

func (in *Inspector) refusal(ticket Ticket) string {
	date, _, _ := strings.Cut(ticket.Run, "_")
	switch why, void := in.list.Void[ticket.ID]; {
	case date != in.list.Date:
		return fmt.Sprintf("wrong day: the ticket's service date is %s, and the list's is %s", date, in.list.Date)
	case void:
		return "void: " + strings.ReplaceAll(why, "_", " ")
	case !in.aboard[ticket.Run]:
		return "wrong train"
	}
	return ""
}

func (in *Inspector) doubts(ticket Ticket, now time.Time) (doubts []string) {
	if at, seen := in.seen[ticket.ID]; seen {
		doubts = append(doubts, "already shown at "+clock(at.In(ticket.Departs.Location())))
	}
	if now.Before(ticket.Departs.Add(-leeway)) {
		doubts = append(doubts, "the ride is not due to start yet")
	}
	if now.After(ticket.Arrives.Add(leeway)) {
		doubts = append(doubts, "the ride was due to be over")
	}
	if now.Sub(in.list.MadeAt) > in.maxAge {
		made := clock(in.list.MadeAt.In(ticket.Departs.Location()))
		doubts = append(doubts, "the list is stale: it knows of no refund or exchange after "+made)
	}
	return doubts
}

func clock(t time.Time) string { return t.Format("2006-01-02 15:04") }

func (p Place) timesAndSeats() string {
	return strings.TrimSpace(clock(p.Departs) + " to " + clock(p.Arrives) + "  " + p.Seats)
}

// String gives the verdict at the start of the first line, and indents the rest.
func (f Finding) String() string {
	lines := f.Notes
	if t := f.Ticket; t.ID != "" {
		who := []string{t.ID, cmp.Or(t.Passenger, "(no name)"), t.Document, t.Type}
		who = slices.DeleteFunc(who, func(s string) bool { return s == "" })
		ride := fmt.Sprintf("%s  %s → %s  %s", t.Train, t.From, t.To, t.Class)
		lines = append([]string{strings.Join(who, "  "), ride, t.timesAndSeats()}, lines...)
	}
	return fmt.Sprintf("%-8s%s\n", f.Verdict, strings.Join(lines, "\n        "))
}
