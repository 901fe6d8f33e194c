package desk

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/stanchion/stanchion/gateway/internal/history"
	"github.com/stanchion/stanchion/gateway/internal/room"
	"github.com/stanchion/stanchion/internal/draw"
	"github.com/stanchion/stanchion/internal/problem"
	"github.com/stanchion/stanchion/queue"
)

const refetchAfter = 2 * time.Second

var (
	errNoDraw    = problem.New(http.StatusNotFound, "no_draw", "The sale has no draw.")
	errNoReceipt = problem.New(http.StatusNotFound, "no_receipt", "This place is not in the draw of a sale in progress.")
)

// entriesCache holds the entries of the latest draw.
type entriesCache struct {
	lock sync.Mutex
	sale string
	root draw.Hash
	tags []uint32
	tree *draw.Tree
}

// entriesOf hashes a sealed sale's entries, once. If closed is not nil, a cached tree must have that root.
func (d *Desk) entriesOf(sale room.Sale, closed *draw.Hash) (*draw.Tree, []uint32, error) {
	c := &d.entries
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.sale != sale.ID || closed == nil || c.root != *closed { // A shared journal that lost its last writes can seal a sale twice.
		tags, err := d.room.Entries(sale)
		if err != nil {
			return nil, nil, err
		}
		c.sale, c.tags, c.tree = sale.ID, tags, draw.NewTree(tags)
		c.root = c.tree.Root()
	}
	return c.tree, c.tags, nil
}

// closing is stored.
type closing struct {
	Signed draw.Signed `json:"signed"`
	Root   draw.Hash   `json:"root"`
}

// advanceDraw signs the entries, gets the beacon and draws. Each step is durable before the next, and only its first result counts.
func (d *Desk) advanceDraw(ctx context.Context) error {
	sale, ok := d.room.Sale()
	if !ok || sale.Phase != room.PhaseSealed || !d.room.Ready() {
		return nil
	}
	t := d.termsOf(sale)
	if t.Record.Version != draw.Version {
		return fmt.Errorf("sale %s has a draw of version %d, and this release makes version %d", sale.ID, t.Record.Version, draw.Version)
	}
	closed, err := d.closeEntries(sale, t)
	if err != nil {
		return ignore(err, room.ErrConflict)
	}
	record := t.Record
	record.Secret = &t.Secret
	if t.Round != nil {
		if record.Beacon, err = d.beacon(ctx, sale.ID, *t.Round); record.Beacon == nil {
			return ignore(err, room.ErrConflict)
		}
	}
	if err := d.room.Draw(sale, record.Seed(closed.Root)); err != nil {
		return ignore(err, room.ErrConflict)
	}
	d.Record(history.Change{Sale: sale.ID, By: "schedule", Action: "draw", Detail: fmt.Sprintf("%d entries, root %s", sale.Entries, closed.Root)})
	return nil
}

func (d *Desk) closeEntries(sale room.Sale, t terms) (closing, error) {
	key := saleKey(sale.ID, "closing")
	if closed := note[closing](d, key); closed != nil {
		return *closed, nil
	}
	tree, _, err := d.entriesOf(sale, nil)
	if err != nil {
		return closing{}, err
	}
	closed := closing{*d.signer.Close(t.Record, tree, d.room.Now()).Closing, tree.Root()}
	return closed, d.room.Add(key, encode(closed))
}

// beacon returns nil until the round's beacon is stored.
func (d *Desk) beacon(ctx context.Context, sale string, round draw.Round) (draw.Bytes, error) {
	key := saleKey(sale, "beacon")
	if beacon, has := d.room.Note(key); has {
		return beacon, nil
	}
	now := d.room.Now()
	if now.Before(round.Time()) || now.Before(d.nextFetch) {
		return nil, nil
	}
	d.nextFetch = now.Add(refetchAfter)
	beacon, err := round.Fetch(ctx, http.DefaultClient, d.config.DrandURL)
	if err != nil {
		d.log.Warn("the draw is waiting for its drand beacon", "sale", sale, "round", round.Number, "error", err)
		return nil, nil
	}
	if err := d.room.Add(key, beacon); err != nil {
		return nil, err
	}
	return beacon, nil
}

// record returns what is public of a draw, and its root once closed.
func (d *Desk) record(sale room.Sale) (record draw.Record, root *draw.Hash) {
	t := d.termsOf(sale)
	record = t.Record
	if closed := note[closing](d, saleKey(sale.ID, "closing")); closed != nil {
		record.Closing, root = &closed.Signed, &closed.Root
	}
	if !sale.DrawnAt.IsZero() {
		record.Secret = &t.Secret
		record.Beacon, _ = d.room.Note(saleKey(sale.ID, "beacon"))
	}
	return record, root
}

// Draw returns the public record of a sale's draw, as JSON.
func (d *Desk) Draw(id string) ([]byte, error) {
	sale, err := d.findSale(id)
	if err != nil {
		return nil, err
	}
	if !sale.Draws {
		return nil, errNoDraw
	}
	record, _ := d.record(sale)
	return encode(record), nil
}

// Receipt returns, as JSON, the receipt for a ticket whose signature has been checked. It works until the sale ends.
func (d *Desk) Receipt(ticket queue.Ticket) ([]byte, error) {
	sale, ok := d.room.Sale()
	if !ok || !sale.Draws || sale.Line != ticket.Line || ticket.Joined >= sale.EntriesClose.UnixMilli() {
		return nil, errNoReceipt
	}
	record, root := d.record(sale)
	if root == nil || sale.Phase == room.PhaseEntering {
		record.Closing = nil
		return encode(d.signer.Receipt(record, nil, int(ticket.Number), ticket.Tag)), nil
	}
	tree, tags, err := d.entriesOf(sale, root)
	if err != nil || ticket.Number >= uint64(len(tags)) || tags[ticket.Number] != ticket.Tag {
		return nil, errNoReceipt
	}
	return encode(d.signer.Receipt(record, tree, int(ticket.Number), ticket.Tag)), nil
}
