package seats

import (
	"cmp"
	"slices"
)

// seating is a seat for each of a party, with its merits.
type seating struct {
	seats      []int
	met, slack int
}

// party is a search for the seats of passengers of one class.
type party struct {
	*inventory
	wants       []Want
	order       []int // the passengers, those with the most wishes first
	hasWishes   bool
	trial, best seating
}

// together returns a seat for each passenger. There must be enough that are free throughout.
func (c *inventory) together(from, to int, wants []Want) []int {
	p := party{inventory: c, wants: wants}
	for i := range wants {
		p.order = append(p.order, i)
		p.hasWishes = p.hasWishes || wants[i].wishes() > 0
	}
	if len(wants) == 1 && !p.hasWishes {
		return []int{c.tightest(from, to)}
	}
	slices.SortStableFunc(p.order, func(a, b int) int { return cmp.Compare(wants[b].wishes(), wants[a].wishes()) })

	list := candidateLists.Get().(*[]candidate)
	defer candidateLists.Put(list)
	free := (*list)[:0]
	for word := range c.open {
		free = c.appendCandidates(free, word, from, to)
	}
	*list = free

	// No part of the train meets more wishes than the whole of it does.
	var anywhere seating
	if p.hasWishes {
		p.fill(&anywhere, free)
	}
	for _, tier := range []func([]candidate, int){p.sideBySide, p.acrossAisle, p.inOneRow, p.inOneCar} {
		if tier(free, anywhere.met); p.best.seats != nil {
			return p.best.seats
		}
	}
	p.fill(&anywhere, free)
	return anywhere.seats
}

func (w *Want) wishes() int { return min(len(w.Letter), 1) + min(len(w.Level), 1) }

func (p *party) sideBySide(free []candidate, met int)  { p.inLine(free, met, false) }
func (p *party) acrossAisle(free []candidate, met int) { p.inLine(free, met, true) }
func (p *party) inOneRow(free []candidate, met int)    { p.inGroups(free, met, true) }
func (p *party) inOneCar(free []candidate, met int)    { p.inGroups(free, met, false) }

// inLine tries every unbroken line of seats within a row.
func (p *party) inLine(free []candidate, met int, overAisle bool) {
	size, slack := len(p.wants), 0
	for end, last := range free {
		slack += int(last.slack)
		if end < size-1 {
			continue
		}
		line := free[end+1-size : end+1]
		if (p.best.seats == nil || slack < p.best.slack) && int(last.seat-line[0].seat) == size-1 {
			a, b := &p.Seats[line[0].seat], &p.Seats[last.seat]
			if a.Car == b.Car && a.Row == b.Row && (overAisle || a.Side == b.Side) {
				p.try(line, met)
			}
		}
		slack -= int(line[0].slack)
	}
}

// inGroups tries every car, or every row.
func (p *party) inGroups(free []candidate, met int, byRow bool) {
	for len(free) > 0 {
		first := &p.Seats[free[0].seat]
		size := slices.IndexFunc(free, func(c candidate) bool {
			return p.Seats[c.seat].Car != first.Car || byRow && p.Seats[c.seat].Row != first.Row
		})
		if size < 0 {
			size = len(free)
		}
		if size >= len(p.wants) {
			p.try(free[:size], met)
		}
		free = free[size:]
	}
}

// try keeps the best seating among some seats if it meets enough wishes and is the tightest so far.
func (p *party) try(among []candidate, met int) {
	p.fill(&p.trial, among)
	if p.trial.met >= met && (p.best.seats == nil || p.trial.slack < p.best.slack) {
		p.best, p.trial = p.trial, p.best
	}
}

// fill seats each passenger in the tightest of the seats that meet most of their wishes. It takes three rounds, for
// those who get two wishes, one and none, so that nobody whose wish has failed takes a seat that another wished for.
func (p *party) fill(s *seating, among []candidate) {
	*s = seating{seats: s.seats[:0]}
	for range p.wants {
		s.seats = append(s.seats, -1)
	}
	for met := 2; met >= 0; met-- {
		for _, passenger := range p.order {
			want := &p.wants[passenger]
			if s.seats[passenger] >= 0 || want.wishes() < met {
				continue
			}
			best := candidate{seat: -1}
			for _, next := range among {
				tighter := best.seat < 0 || next.slack < best.slack
				if tighter && want.met(&p.Seats[next.seat]) >= met && !slices.Contains(s.seats, int(next.seat)) {
					best = next
				}
			}
			if best.seat >= 0 {
				s.seats[passenger], s.met, s.slack = int(best.seat), s.met+met, s.slack+int(best.slack)
			}
		}
	}
}
