package room

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/room/state"
	"github.com/stanchion/stanchion/queue"
)

// simulation is a seeded run of one room through everything that can happen to it.
type simulation struct {
	*world
	random *rand.Rand
	people []*person
	outage time.Time // Nobody gets through before it.
}

type person struct {
	queue.Ticket
	due      time.Time
	ahead    int
	faithful bool
	inside   bool
	over     bool
}

func TestRandomRoomKeepsItsInvariants(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			l := state.Limits{
				Windows: 6, Rate: 60, SessionMax: time.Minute, SessionIdle: 20 * time.Second,
				KeepPlace: 45 * time.Second, Capacity: 250,
			}
			s := &simulation{world: newWorld(t, l), random: rand.New(rand.NewPCG(seed, 0))}
			for step := range 6000 {
				switch step {
				case 300:
					for range 300 { // A burst, past the capacity.
						s.arrive()
					}
				case 1200:
					s.outage = s.clock.Add(2 * time.Minute)
				}
				s.meddle()
				s.step()
			}
			s.setLimits(state.SomeLimits{"windows": 10, "rate": 0})
			s.setMode(state.ModeOpen)
			for limit := s.clock.Add(time.Hour); s.Counts().Waiting+s.Counts().Active > 0 && s.clock.Before(limit); {
				s.step()
			}
			c := s.Counts()
			left := c.Waiting + c.Present + c.Active + s.state.Line.Live()
			if left != 0 || c.JoinedTotal != uint64(len(s.people)) || c.AdmittedTotal < 100 {
				t.Fatalf("at the end: %+v", c)
			}
		})
	}
}

func (s *simulation) arrive() {
	if ticket, status, err := s.Join(state.Joiner{}, false); err == nil {
		s.people = append(s.people, &person{
			Ticket: ticket, due: s.clock.Add(time.Second), ahead: status.Ahead, faithful: s.random.IntN(2) == 0,
		})
	}
}

func (s *simulation) meddle() {
	switch n := s.random.IntN(1000); {
	case n < 40 && s.clock.After(s.outage):
		s.arrive()
	case n == 40:
		s.compact()
	case n == 41:
		before := s.Counts()
		if s.restart(); s.Counts().Waiting != before.Waiting || s.Counts().Active != before.Active {
			s.t.Fatalf("a restart turned %+v into %+v", before, s.Counts())
		}
	case n < 45:
		windows, rate := 1+s.random.IntN(12), 30*s.random.IntN(4)
		s.setLimits(state.SomeLimits{"windows": int64(windows), "rate": int64(rate)})
	case n < 48:
		modes := []state.Mode{state.ModeOpen, state.ModeOpen, state.ModeOpen, state.ModePaused, state.ModeClosed}
		s.setMode(modes[s.random.IntN(5)])
	}
}

func (s *simulation) step() {
	s.wait(TickEvery)
	waiting, admitted := 0, 0
	for _, p := range s.people {
		if p.over {
			continue
		}
		if s.clock.After(s.outage) && !s.clock.Before(p.due) {
			s.act(p)
		}
		place := s.state.Resolve(p.Ticket)
		standing, found := s.state.Line.Find(place)
		hasSession := s.state.Sessions.At(state.PlaceOf(place)) != nil
		if !found || hasSession != (standing.State == queue.Admitted) {
			s.t.Fatalf("number %d is %+v, and has a session: %v", p.Number, standing, hasSession)
		}
		switch standing.State {
		case queue.Waiting:
			if waiting++; standing.Ahead > p.ahead {
				s.t.Fatalf("number %d went from %d ahead to %d", p.Number, p.ahead, standing.Ahead)
			}
			p.ahead = standing.Ahead
		case queue.Admitted:
			admitted++
		default:
			if p.over = true; p.faithful && !p.inside {
				s.t.Fatalf("number %d kept polling, and is %v", p.Number, standing.State)
			}
		}
	}
	if c := s.Counts(); c.Waiting != waiting || c.Active != admitted || c.Present > waiting {
		s.t.Fatalf("%+v, but %d wait and %d are in", c, waiting, admitted)
	}
}

func (s *simulation) act(p *person) {
	before := s.Counts().Active
	status := s.Poll(p.Ticket)
	if active := s.Counts().Active; active > before && active > s.Settings().Windows {
		s.t.Fatalf("%d sessions in %d windows", active, s.Settings().Windows)
	}
	p.inside = p.inside || status.State == Admitted
	p.due = s.clock.Add(time.Duration(max(1000, status.PollAfterMillis)) * time.Millisecond)
	switch n := s.random.IntN(100); {
	case status.State == Admitted && n < 25:
		s.must(s.End("test", status.Session.ID, state.ReasonFinished))
	case p.faithful:
	case n < 2:
		s.must(s.Leave(p.Ticket))
	case n < 30:
		p.due = s.clock.Add(time.Duration(s.random.IntN(90)) * time.Second)
	case n < 32:
		p.due = s.clock.AddDate(1, 0, 0)
	}
}

// busyWorld has a little of everything that is stored.
func busyWorld(t testing.TB) *world {
	w := newWorld(t, limits(2))
	w.do(&state.Scheduled{Plan: state.Plan{
		ID: "a", Draws: true, EntriesOpen: w.clock, EntriesClose: w.clock.Add(time.Second),
		Opens: w.clock.Add(36 * time.Second), Ends: w.clock.Add(time.Hour),
	}})
	_, _, err := w.Join(state.Joiner{Identity: "someone", Key: "key", KeyExpires: w.clock.Add(time.Hour)}, true)
	w.must(err)
	w.poller()
	w.wait(time.Second)
	w.do(&state.Drawn{Line: w.state.LineID, Seed: [32]byte{1}})
	w.wait(40 * time.Second)
	w.do(&state.BoardSet{Board: state.Board{Items: []state.BoardItem{{Label: "G1", Remaining: new(0)}}}})
	w.do(&state.LinkAdded{StaffLink: state.StaffLink{Label: "Box office", ExpiresAt: w.clock.Add(time.Hour)}})
	return w
}

func FuzzEntry(f *testing.F) {
	for _, entry := range busyWorld(f).entries {
		f.Add(entry)
	}
	f.Fuzz(func(t *testing.T, entry []byte) {
		w := busyWorld(t)
		if w.Append(entry) != nil {
			return
		}
		before := w.Counts()
		w.compact()
		if s, err := state.Load(bytes.NewReader(w.snapshot)); err != nil || s.Line.Counts().Waiting != before.Waiting {
			t.Fatalf("the state does not survive a snapshot: %v", err)
		}
	})
}

func FuzzSnapshot(f *testing.F) {
	w := busyWorld(f)
	w.compact()
	f.Add(w.snapshot)
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		w := newWorld(t, limits(2))
		if w.machine.Restore(bytes.NewReader(snapshot)) != nil {
			w.inside() // The room is as it was.
			return
		}
		w.compact()
		w.must(w.machine.Restore(bytes.NewReader(w.snapshot)))
	})
}
