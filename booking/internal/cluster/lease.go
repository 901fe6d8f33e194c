package cluster

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

const (
	// leaseTime is how long a writer may be silent before another node takes over.
	leaseTime = 2500 * time.Millisecond

	// claimSQL also frees a lease from the future, since PostgreSQL's clock may be set back. It waits for no disk or
	// replica: a claim that is lost in a crash has led to no takeover, whose commit would have flushed it.
	claimSQL = `
		UPDATE writer_lease SET holder = $1, renewed = now()
		WHERE holder = $1 OR abs(extract(epoch FROM now() - renewed)) > $2
		RETURNING set_config('synchronous_commit', 'off', true)`
	releaseSQL = `UPDATE writer_lease SET holder = '', renewed = 'epoch' WHERE holder = $1`
)

// lease chooses the node that is to write. It goes by PostgreSQL's clock alone, and belongs to no connection.
type lease struct {
	db     *sql.DB
	holder string
}

// claim takes a lease that has lapsed, or renews this node's.
// It returns when the lease ends, or zero if another node has it.
func (l lease) claim(ctx context.Context, deadline time.Time) (ends time.Time, err error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	asked := time.Now()
	claimed := l.db.QueryRowContext(ctx, claimSQL, l.holder, leaseTime.Seconds())
	if err := claimed.Scan(new(string)); errors.Is(err, sql.ErrNoRows) {
		return time.Time{}, nil
	} else if err != nil {
		return time.Time{}, err
	}
	return asked.Add(leaseTime), nil
}

// release lets another node take over at once.
func (l lease) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseTime)
	defer cancel()
	_, _ = l.db.ExecContext(ctx, releaseSQL, l.holder) // Otherwise it lapses.
}
