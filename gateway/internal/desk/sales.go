package desk

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/history"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/gateway/internal/work"
	"github.com/stanchion/stanchion/internal/draw"
	"github.com/stanchion/stanchion/internal/invite"
	"github.com/stanchion/stanchion/internal/problem"
)

const (
	defaultEntriesLead = 30 * time.Minute
	// drawTime is allowed for hashing and shuffling the entries, and for fetching a beacon.
	drawTime = 10 * time.Second
	// witnessTime is how long the closed entries are public before the beacon is.
	witnessTime = 20 * time.Second
)

var errNoSale = problem.New(http.StatusNotFound, "no_sale", "The room has no such sale.")

// Plan is an operator's request for a sale.
type Plan struct {
	ID            string    `json:"id"`
	Name          string    `json:"name,omitempty"`
	EntriesOpenAt time.Time `json:"entries_open_at,omitzero"`
	OpensAt       time.Time `json:"opens_at"`
	EndsAt        time.Time `json:"ends_at"`
	Draw          *bool     `json:"draw,omitempty"` // Nil is true.
	Drand         bool      `json:"drand,omitempty"`
	InviteOnly    bool      `json:"invite_only,omitempty"`
	WorkBits      int       `json:"work_bits,omitempty"`
	SetsMode      bool      `json:"sets_mode,omitempty"`
	Windows       *int      `json:"windows,omitempty"`
	Rate          *int      `json:"rate,omitempty"`
}

// Announcement is what visitors are told of a sale.
type Announcement struct {
	ID             string    `json:"id"`
	Name           string    `json:"name"`
	State          string    `json:"state"`
	EntriesOpenAt  time.Time `json:"entries_open_at"`
	EntriesCloseAt time.Time `json:"entries_close_at,omitzero"`
	OpensAt        time.Time `json:"opens_at"` // Later than planned if the draw was.
	EndsAt         time.Time `json:"ends_at"`
	Draw           bool      `json:"draw"`
	InviteOnly     bool      `json:"invite_only"`
	WorkBits       int       `json:"work_bits"`
}

// Sale is what an operator is told of a sale.
type Sale struct {
	Announcement
	Drand         bool   `json:"drand"`
	DrandRound    uint64 `json:"drand_round,omitempty"`
	SetsMode      bool   `json:"sets_mode"`
	Windows       *int   `json:"windows,omitempty"`
	Rate          *int   `json:"rate,omitempty"`
	Entries       int    `json:"entries"`
	Waiting       int    `json:"waiting"`
	JoinedTotal   uint64 `json:"joined_total"`
	AdmittedTotal uint64 `json:"admitted_total"`
}

// terms are the part of a sale that the room keeps for the desk. They are stored.
type terms struct {
	Name     string      `json:"name"`
	WorkBits int         `json:"work_bits"`
	Windows  *int        `json:"windows"`
	Rate     *int        `json:"rate"`
	Secret   draw.Hash   `json:"secret"` // It must not leave the gateways before the draw.
	Record   draw.Record `json:"record"` // As committed.
	Round    *draw.Round `json:"round"`
}

var states = map[room.Phase]string{room.PhaseEntering: "entries", room.PhaseSealed: "drawing"}

func (d *Desk) termsOf(sale room.Sale) (t terms) {
	if err := json.Unmarshal(sale.Data, &t); err != nil {
		d.log.Error("cannot read the terms of a sale", "sale", sale.ID, "error", err)
	}
	return t
}

func (d *Desk) describe(stored room.Sale) Sale {
	t := d.termsOf(stored)
	sale := Sale{
		Announcement: Announcement{
			ID: stored.ID, Name: t.Name, State: cmp.Or(states[stored.Phase], string(stored.Phase)),
			EntriesOpenAt: stored.EntriesOpen, EntriesCloseAt: stored.EntriesClose, OpensAt: stored.Admits, EndsAt: stored.Ends,
			Draw: stored.Draws, InviteOnly: stored.NeedsIdentity, WorkBits: t.WorkBits,
		},
		SetsMode: stored.SetsMode, Windows: t.Windows, Rate: t.Rate,
		Entries: stored.Entries, JoinedTotal: stored.Joined, AdmittedTotal: stored.Admitted,
	}
	if t.Round != nil {
		sale.Drand, sale.DrandRound = true, t.Round.Number
	}
	if current, ok := d.room.Sale(); ok && current.ID == stored.ID {
		sale.Waiting = d.room.Counts().Waiting
	}
	return sale
}

// Sales returns the sales by time, including those that are over.
func (d *Desk) Sales() []Sale {
	sales := []Sale{}
	for _, stored := range d.room.Sales() {
		sales = append(sales, d.describe(stored))
	}
	return sales
}

// Sale returns one sale.
func (d *Desk) Sale(id string) (Sale, error) {
	stored, err := d.findSale(id)
	if err != nil {
		return Sale{}, err
	}
	return d.describe(stored), nil
}

func (d *Desk) findSale(id string) (room.Sale, error) {
	for _, sale := range d.room.Sales() {
		if sale.ID == id {
			return sale, nil
		}
	}
	return room.Sale{}, errNoSale
}

// Schedule stores a sale, together with the commitment to its draw.
func (d *Desk) Schedule(p Plan) error {
	if err := d.checkPlan(p); err != nil {
		return err
	}
	now := d.room.Now()
	plan := room.Plan{
		ID: p.ID, EntriesOpen: p.EntriesOpenAt.UTC(), Opens: p.OpensAt.UTC(), Ends: p.EndsAt.UTC(),
		Draws: p.Draw == nil || *p.Draw, NeedsIdentity: p.InviteOnly, NeedsKey: p.WorkBits > 0, SetsMode: p.SetsMode,
	}
	if plan.EntriesOpen.IsZero() {
		plan.EntriesOpen = plan.Opens.Add(-defaultEntriesLead)
	}
	if plan.EntriesOpen.Before(now) && !plan.EntriesOpen.After(plan.Opens) {
		plan.EntriesOpen = now
		if plan.Opens.Before(now) {
			plan.Opens = now
		}
	}
	t := terms{Name: cmp.Or(p.Name, p.ID), WorkBits: p.WorkBits, Windows: p.Windows, Rate: p.Rate}
	if plan.Draws {
		if err := d.commit(&plan, &t, p.Drand); err != nil {
			return err
		}
	}
	plan.Data = encode(t)
	return d.room.Schedule(plan)
}

func (d *Desk) checkPlan(p Plan) error {
	if invite.CheckSale(p.ID) != nil {
		return invalid("id", "must be 1 to 40 lower-case letters, digits and hyphens, such as members-presale")
	}
	switch {
	case p.OpensAt.IsZero() || p.OpensAt.Year() > 9000:
		return invalid("opens_at", "must be a time such as 2030-03-01T10:00:00+08:00")
	case p.WorkBits < 0 || p.WorkBits > work.MaxBits:
		return invalid("work_bits", fmt.Sprintf("must be from 0 to %d", work.MaxBits))
	case p.Drand && p.Draw != nil && !*p.Draw:
		return invalid("drand", "needs a draw")
	}
	limits := d.room.Settings().Limits
	limits.Windows, limits.Rate = *cmp.Or(p.Windows, &limits.Windows), *cmp.Or(p.Rate, &limits.Rate)
	return cmp.Or(checkLabel("name", cmp.Or(p.Name, p.ID)), limits.Validate())
}

// commit sets when entries close, counting back from the opening, and signs the commitment.
func (d *Desk) commit(plan *room.Plan, t *terms, drand bool) error {
	lead := room.DrawLead + drawTime
	if drand {
		lead += witnessTime + drawTime
	}
	plan.EntriesClose = plan.Opens.Add(-lead)
	if !plan.EntriesClose.After(plan.EntriesOpen) {
		return invalid("opens_at", fmt.Sprintf("must be more than %.0f seconds after now and after entries open, to leave time for the draw", lead.Seconds()))
	}
	if drand {
		t.Round = new(d.config.DrandChain.RoundAfter(plan.EntriesClose.Add(witnessTime)))
	}
	_, _ = rand.Read(t.Secret[:]) // It never fails.
	t.Record = d.signer.Commit(draw.Commitment{
		Room: d.room.Name(), Sale: plan.ID, EntriesOpenAt: plan.EntriesOpen, EntriesCloseAt: plan.EntriesClose, Drand: t.Round,
	}, t.Secret)
	return nil
}

// applySaleLimits sets a sale's limits once, so that the operator can change them afterwards.
func (d *Desk) applySaleLimits() error {
	sale := d.current().sale
	if sale == nil || sale.Windows == nil && sale.Rate == nil {
		return nil
	}
	done := saleKey(sale.ID, "limits")
	if _, has := d.room.Note(done); has {
		return nil
	}
	patch := room.Patch{Windows: sale.Windows, Rate: sale.Rate}
	if err := d.room.Update(patch); err != nil {
		return err
	}
	err := d.room.Add(done, nil)
	if err == nil {
		d.Record(history.Change{Sale: sale.ID, By: "schedule", Action: "set", Detail: string(encode(patch))})
	}
	return ignore(err, room.ErrConflict)
}

func saleKey(sale, part string) string { return "sale/" + sale + "/" + part }
