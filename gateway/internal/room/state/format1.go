package state

import (
	"cmp"
	"encoding/gob"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/stanchion/stanchion/queue"
	"github.com/stanchion/stanchion/session"
)

// This file reads format 1, which release 0.1.0 wrote. Its records all have the same fields, whose meaning depends on
// the kind. Whatever was not the line or a session it kept as notes: values under text keys.

func init() { register(33, &HandedOver{}) }

// HandedOver forgets the Leftovers. Those are the notes that belong to other logs: the history, and used login links.
type HandedOver struct{}

func (*HandedOver) apply(s *Room) Result {
	clear(s.Leftovers)
	return Result{}
}

// upgrade ends the rules of format 1, which each guard that has changed keeps for as long as Upgraded is false.
// In that format a sale's limits were set by a record of their own, a moment late.
func (s *Room) upgrade() {
	if s.Upgraded = true; s.Sale != nil {
		s.setSaleLimits(s.Sale)
	}
}

// readFormat1 returns the record that means the same, or nil.
func readFormat1(kind byte, c *codec) Record {
	var place session.Place
	var value int64
	var id uuid.UUID
	number(c, &place.Line)
	number(c, &place.Number)
	number(c, &value)
	c.id(&id)
	data := c.bytes(nil)
	place.Tag = uint32(value)
	decode := func(into any) { c.failed = json.Unmarshal(data, into) != nil || c.failed }

	switch {
	case kind == 0:
		return &Ticked{}
	case kind == 1 && len(data) == 0:
		return &Joined{Tag: place.Tag}
	case kind == 1:
		joined := &JoinedWith{Tag: place.Tag}
		decode(&joined.Joiner)
		return joined
	case kind == 2:
		return &Called{Line: place.Line, Mark: place.Number}
	case kind == 3:
		return &Claimed{Place: place, Session: id}
	case kind == 4:
		return &WalkedIn{Session: id, StaffLink: string(data)}
	case kind == 5:
		return &Touched{Session: id, At: value}
	case kind == 6:
		return &Extended{Session: id, Until: value}
	case kind == 7 && id == uuid.Nil:
		return &EndedAll{}
	case kind == 7:
		return &Ended{Session: id, Why: Reason(data), LastUse: value}
	case kind == 8 && len(data) == 1:
		return &Dropped{Place: place, To: queue.State(data[0])}
	case kind == 9:
		return &Expired{Line: place.Line, steps: data}
	case kind == 10:
		configured := &Configured{OnlyIfNone: value != 0}
		decode(&configured.Limits)
		return configured
	case kind == 11:
		patched := &Patched{}
		decode(patched)
		_ = json.Unmarshal(data, &patched.Limits) // It passes over the mode and the message, which are not numbers.
		return patched
	case kind == 12:
		return &Cleared{Line: place.Line}
	case kind == 13:
		var plan plan1
		decode(&plan)
		upgraded, err := plan.upgrade()
		c.failed = c.failed || err != nil
		return &Scheduled{upgraded}
	case kind == 14:
		return &Cancelled{Sale: string(data)}
	case kind == 15 && len(data) == len(Drawn{}.Seed):
		return &Drawn{Line: place.Line, Seed: [32]byte(data)}
	case kind == 16:
		sale, identity, _ := strings.Cut(string(data), "\n")
		return &Voided{Sale: sale, Identity: identity}
	case kind == 17:
		note := &note1{operation: value}
		decode(note)
		return note
	case kind == 18:
		return &Held{Millis: value}
	}
	return nil
}

type plan1 struct {
	ID            string    `json:"id"`
	EntriesOpen   time.Time `json:"entries_open"`
	EntriesClose  time.Time `json:"entries_close"`
	Opens         time.Time `json:"opens"`
	Ends          time.Time `json:"ends"`
	Draws         bool      `json:"draws"`
	NeedsIdentity bool      `json:"needs_identity"`
	SetsMode      bool      `json:"sets_mode"`
	Data          []byte    `json:"data"`
}

func (p plan1) upgrade() (Plan, error) {
	var terms struct {
		Commitment
		Name          string
		WorkBits      int `json:"work_bits"`
		Windows, Rate *int64
	}
	err := json.Unmarshal(p.Data, &terms)
	limits := SomeLimits{}
	for key, value := range map[string]*int64{"windows": terms.Windows, "rate": terms.Rate} {
		if value != nil {
			limits[key] = *value
		}
	}
	return Plan{
		ID: p.ID, EntriesOpen: p.EntriesOpen, EntriesClose: p.EntriesClose, Opens: p.Opens, Ends: p.Ends,
		Draws: p.Draws, NeedsIdentity: p.NeedsIdentity, SetsMode: p.SetsMode,
		Name: terms.Name, WorkBits: terms.WorkBits, Commitment: terms.Commitment, Limits: limits,
	}, err
}

// note1 is a change to the notes.
type note1 struct {
	Key       string
	Value     []byte
	operation int64
}

const notePut, noteAdd, noteDelete, noteDeletePrefix = 0, 1, 2, 3

func (n *note1) apply(s *Room) Result {
	record, err := n.meaning(s)
	if record == nil || err != nil {
		return Result{Err: err}
	}
	return record.apply(s)
}

// meaning returns the record that the change stands for, or makes the change itself if there is no such record.
func (n *note1) meaning(s *Room) (Record, error) {
	area, name, _ := strings.Cut(n.Key, "/")
	sale, step, _ := strings.Cut(name, "/")
	switch {
	case n.Key == "room/secret":
		return &SecretUsed{Fingerprint: n.Value, OnlyIfNone: n.operation == noteAdd}, nil
	case n.Key == "board":
		set := &BoardSet{}
		return set, json.Unmarshal(n.Value, set)
	case n.Key == "adaptive/limits" && n.operation == noteDelete:
		return &AdaptiveSet{}, nil
	case n.Key == "adaptive/limits":
		set := &AdaptiveSet{}
		return set, json.Unmarshal(n.Value, &set.Bounds)
	case n.Key == "adaptive/changed": // It counted for five seconds.
	case area == "staff" && n.operation == noteDelete:
		id, err := uuid.Parse(name)
		return &LinkRevoked{ID: id}, err
	case area == "staff":
		added := &LinkAdded{}
		return added, json.Unmarshal(n.Value, added)
	case area == "sale" && step == "closing":
		signed := &EntriesSigned{Sale: sale}
		return signed, json.Unmarshal(n.Value, &signed.Closing)
	case area == "sale" && step == "beacon":
		return &BeaconFetched{Sale: sale, Beacon: n.Value}, nil
	case area == "sale":
		if found := s.FindSale(sale); found != nil {
			found.LimitsSet = true
		}
	default:
		n.keep(s.Leftovers)
	}
	return nil, nil
}

func (n *note1) keep(notes map[string][]byte) {
	switch _, has := notes[n.Key]; {
	case n.operation == notePut, n.operation == noteAdd && !has:
		notes[n.Key] = n.Value
	case n.operation == noteDelete:
		delete(notes, n.Key)
	case n.operation == noteDeletePrefix:
		maps.DeleteFunc(notes, func(key string, _ []byte) bool { return strings.HasPrefix(key, n.Key) })
	}
}

// loadFormat1 reads the first value of a snapshot. A sale's steps are among its notes.
func (s *Room) loadFormat1(decoder *gob.Decoder) error {
	var old struct {
		Now, HeldUntil             int64
		Settings                   Settings
		Flags                      Limits
		Rate                       session.Rate
		Line                       uint32
		JoinedTotal, AdmittedTotal uint64
		Holders                    map[string]*holder
		Served, Voided             map[string]bool
		Keys                       map[string]int64
		Notes                      map[string][]byte
		Sales                      []struct {
			Plan             plan1
			Phase            Phase
			Line             uint32
			Entries          int
			Seed             [32]byte
			DrawnAt, Admits  time.Time
			Joined, Admitted uint64
		}
	}
	old.Holders, old.Served, old.Voided, old.Keys = s.Holders, s.Served, s.Voided, s.Keys
	err := decoder.Decode(&old)
	s.Now, s.HeldUntil, s.Rate, s.LineID = old.Now, old.HeldUntil, old.Rate, old.Line
	s.Settings, s.Flags = old.Settings, old.Flags
	s.JoinedTotal, s.AdmittedTotal = old.JoinedTotal, old.AdmittedTotal
	for _, sale := range old.Sales {
		plan, planErr := sale.Plan.upgrade()
		err = cmp.Or(err, planErr)
		s.Sales = append(s.Sales, Sale{
			Plan: plan, Draw: Draw{Entries: sale.Entries, Seed: sale.Seed, DrawnAt: sale.DrawnAt},
			Phase: sale.Phase, Line: sale.Line, Admits: sale.Admits, Joined: sale.Joined, Admitted: sale.Admitted,
		})
	}
	for key, value := range old.Notes {
		// The only refusal is that of a step whose sale has made room for later ones.
		err = cmp.Or(err, Ignore((&note1{Key: key, Value: value}).apply(s).Err, ErrConflict))
	}
	return err
}
