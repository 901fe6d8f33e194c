package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/stanchion/stanchion/booking/internal/database"
)

const (
	statementTimeout = 10 * time.Second
	pageRows         = 4096
	uniqueViolation  = "23505"

	// appendSQL stores nothing unless the row before the batch is the one that this node knows.
	appendSQL = `
		WITH follows AS (
			SELECT WHERE $1::bigint = 0 OR EXISTS (SELECT FROM ledger WHERE seq = $1 AND body = coalesce($2, body))
		), erased AS (
			UPDATE ledger SET documents = NULL, personal = NULL FROM follows WHERE seq = ANY($3::bigint[])
		)
		INSERT INTO ledger (seq, body, documents, personal)
		SELECT batch.* FROM follows, unnest($4::bigint[], $5::bytea[], $6::bytea[], $7::bytea[]) batch`
)

var (
	// ErrPostgres marks a failure of the server or of the way to it, which may pass.
	ErrPostgres = errors.New("cannot use the ledger in PostgreSQL")
	// ErrRewound means that this node's memory no longer matches the database, and never will.
	ErrRewound = errors.New("PostgreSQL has lost ledger rows that this node has seen, " +
		"as after a restore or a failover to a replica that was behind: " +
		"compare the provider's charges with the orders, and start the node again")
)

// Postgres is the ledger that several nodes share. It takes one call at a time.
type Postgres struct {
	db *sql.DB
	// last is the newest row read or written. A database that no longer has it has gone back in time.
	last Row
	// unsettled is a batch whose answer was lost, and which may still be on its way to the server.
	unsettled []Row
}

// NewPostgres returns the ledger in db.
func NewPostgres(db *database.DB) *Postgres { return &Postgres{db: db.Reserved} }

// Append stores all of rows or none. It is one statement, so a node that freezes holds no lock.
func (l *Postgres) Append(ctx context.Context, rows []Row) error {
	if err := l.settle(ctx); err != nil {
		return err
	}
	err := l.insert(ctx, rows)
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
		l.remember(rows[len(rows)-1])
	case answered && refusal.SeverityUnlocalized == "ERROR", errors.Is(err, ErrRewound):
	default:
		l.unsettled = rows
	}
	return err
}

// settle sends the unsettled batch again.
// Once that is stored or its place is taken, a late first copy can change nothing.
func (l *Postgres) settle(ctx context.Context) error {
	if l.unsettled == nil {
		return nil
	}
	err := l.insert(ctx, l.unsettled)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == uniqueViolation {
		// An interrupted commit is visible before a synchronous replica has it. A later write waits until it does.
		_, err = l.exec(ctx, `UPDATE ledger SET body = body WHERE seq = $1`, int64(l.unsettled[0].Seq))
	}
	if err == nil {
		l.unsettled = nil
	}
	return err
}

func (l *Postgres) insert(ctx context.Context, rows []Row) error {
	seqs, erases := make([]int64, len(rows)), []int64{}
	bodies, documents, personal := make([][]byte, len(rows)), make([][]byte, len(rows)), make([][]byte, len(rows))
	first := rows[0].Seq
	for i, row := range rows {
		seqs[i], bodies[i], documents[i], personal[i] = int64(row.Seq), row.Body, row.Documents, row.Personal
		if row.Erases >= first { // A statement cannot update the rows that it inserts.
			documents[row.Erases-first], personal[row.Erases-first] = nil, nil
		} else if row.Erases != 0 {
			erases = append(erases, int64(row.Erases))
		}
	}
	stored, err := l.exec(ctx, appendSQL, int64(first-1), l.known(first-1), erases, seqs, bodies, documents, personal)
	if err == nil && stored == 0 {
		return ErrRewound
	}
	return err
}

func (l *Postgres) exec(ctx context.Context, statement string, args ...any) (rows int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	result, err := l.db.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, failure(err)
	}
	return result.RowsAffected()
}

// Read calls visit for each row past the sequence number after, in order. A row is valid only during its call.
func (l *Postgres) Read(ctx context.Context, after uint64, visit func(Row) error) error {
	err := l.settle(ctx)
	for more := true; more && err == nil; after = l.last.Seq {
		more, err = l.readPage(ctx, after, visit)
	}
	return err
}

func (l *Postgres) readPage(ctx context.Context, after uint64, visit func(Row) error) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	const query = `SELECT seq, body, documents, personal FROM ledger WHERE seq >= $1 ORDER BY seq LIMIT $2`
	rows, err := l.db.QueryContext(ctx, query, int64(after), pageRows+1)
	if err != nil {
		return false, failure(err)
	}
	defer rows.Close()
	var seq int64
	var body, documents, personal sql.RawBytes
	columns, expected := []any{&seq, &body, &documents, &personal}, l.known(after)
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return false, failure(err)
		}
		row := Row{Seq: uint64(seq), Body: body, Documents: documents, Personal: personal}
		if row.Seq == after && (expected == nil || bytes.Equal(body, expected)) {
			expected = nil
			l.remember(row)
			continue
		} else if expected != nil {
			return false, ErrRewound
		}
		if err := visit(row); err != nil {
			return false, err
		}
		l.remember(row)
	}
	if err := rows.Err(); err != nil {
		return false, failure(err)
	} else if expected != nil {
		return false, ErrRewound
	}
	return uint64(seq) >= after+pageRows, nil
}

func (l *Postgres) remember(row Row) {
	l.last.Seq, l.last.Body = row.Seq, append(l.last.Body[:0], row.Body...)
}

// known returns the body of row seq if that is the last one, and otherwise nil.
func (l *Postgres) known(seq uint64) []byte {
	if seq != l.last.Seq {
		return nil
	}
	return l.last.Body
}

func failure(err error) error { return fmt.Errorf("%w: %w", ErrPostgres, err) }
