package fleet

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"strings"
)

//go:embed builtin.toml
var builtin string

// Querier is the booking database.
type Querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Builtin is the built-in fleet of one installation. It rounds fares to whole yuan, unless the installation began
// with unrounded ones: an upgrade changes no price.
func Builtin(ctx context.Context, db Querier) (*Fleet, error) {
	const query = `SELECT EXISTS (SELECT 1 FROM kept_defaults WHERE name = 'unrounded_fares')`
	var unrounded bool
	if err := db.QueryRowContext(ctx, query).Scan(&unrounded); err != nil {
		return nil, fmt.Errorf("cannot read how this installation rounds its fares: %w", err)
	}
	if unrounded {
		return readBuiltin("")
	}
	return readBuiltin("round_to = 100\n")
}

func readBuiltin(settings string) (*Fleet, error) {
	f, err := Read(strings.NewReader(settings + builtin))
	if err == nil {
		f.builtin = true
	}
	return f, err
}
