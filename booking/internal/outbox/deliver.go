package outbox

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"
)

const (
	batchSize    = 8 // Messages in flight at once.
	sendTimeout  = 20 * time.Second
	lease        = 30 * time.Second // After which a message claimed by a node that died is due again.
	firstRetry   = 2 * time.Second
	longestRetry = 15 * time.Minute
	giveUpAfter  = 3 * 24 * time.Hour
	remember     = 30 * 24 * time.Hour
)

// errRefused marks a failure that trying again cannot mend.
var errRefused = errors.New("refused for good")

// claim is a waiting message that this node is to send.
type claim struct {
	id       string
	account  int64
	sealed   []byte
	added    int64
	attempts int
	err      error
}

// Run delivers messages until ctx ends. Every node may run it.
func (o *Outbox) Run(ctx context.Context) {
	poll, sweep := time.NewTicker(time.Second), time.NewTicker(time.Hour)
	defer poll.Stop()
	defer sweep.Stop()
	for o.Enabled() {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-o.nudged:
			err = o.deliverDue(ctx)
		case <-poll.C:
			err = o.deliverDue(ctx)
		case <-sweep.C:
			err = o.sweep(ctx)
		}
		if err != nil && ctx.Err() == nil {
			slog.Error("the outbox cannot use the database", "error", err)
		}
	}
}

func (o *Outbox) sweep(ctx context.Context) error {
	const query = `DELETE FROM outbox WHERE added < $1 AND personal IS NULL`
	_, err := o.db.ExecContext(ctx, query, o.now().Add(-remember).UnixMilli())
	return err
}

func (o *Outbox) deliverDue(ctx context.Context) error {
	for {
		claims, err := o.claim(ctx)
		if err != nil || len(claims) == 0 {
			return err
		}
		var sending sync.WaitGroup
		for _, c := range claims {
			sending.Go(func() { c.err = o.send(ctx, c) })
		}
		sending.Wait()
		if err := o.settle(ctx, claims); err != nil {
			return err
		}
	}
}

func (o *Outbox) claim(ctx context.Context) (claims []*claim, err error) {
	// The conditions are repeated because PostgreSQL checks only the outer ones again after waiting for another node.
	rows, err := o.db.QueryContext(ctx, `
		UPDATE outbox SET due = $1, attempts = attempts + 1
		WHERE personal IS NOT NULL AND due <= $2
		AND id IN (SELECT id FROM outbox WHERE personal IS NOT NULL AND due <= $2 ORDER BY due LIMIT $3)
		RETURNING id, account, personal, added, attempts`,
		o.now().Add(lease).UnixMilli(), o.now().UnixMilli(), batchSize)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		c := &claim{}
		if err := rows.Scan(&c.id, &c.account, &c.sealed, &c.added, &c.attempts); err != nil {
			return nil, err
		}
		claims = append(claims, c)
	}
	return claims, rows.Err()
}

func (o *Outbox) send(ctx context.Context, c *claim) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	plain, err := o.vault.Unseal(c.sealed)
	if err != nil {
		return err
	}
	var message Message
	if err := json.Unmarshal(plain, &message); err != nil {
		return err
	}
	if c.account != 0 && o.readdress != nil {
		current, err := o.readdress(ctx, c.account, message.To)
		if err != nil || current == "" || current != message.To && message.Kind.carriesToken() {
			return err
		}
		message.To = current
	}
	if !o.Reaches(message.To) {
		return errors.New("a message to a phone needs --webhook")
	}
	return o.senderFor(message.To).send(ctx, message)
}

// settle records each outcome, also during a shutdown, so that what has left is not sent again.
func (o *Outbox) settle(ctx context.Context, claims []*claim) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sendTimeout)
	defer cancel()
	return o.db.Transact(ctx, func(tx *sql.Tx) (err error) {
		for _, c := range claims {
			if c.err != nil && !errors.Is(c.err, errRefused) && o.now().Sub(time.UnixMilli(c.added)) < giveUpAfter {
				wait := min(firstRetry<<min(c.attempts-1, 16), longestRetry)
				slog.Warn("a message was not delivered", "id", c.id, "retry_in", wait, "error", c.err)
				due := o.now().Add(wait).UnixMilli()
				_, err = tx.ExecContext(ctx, `UPDATE outbox SET due = $1 WHERE id = $2`, due, c.id)
			} else {
				if c.err != nil {
					slog.Error("a message is given up", "id", c.id, "attempts", c.attempts, "error", c.err)
				}
				_, err = tx.ExecContext(ctx, `UPDATE outbox SET personal = NULL, account = 0 WHERE id = $1`, c.id)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
