package databasetest

import (
	"database/sql"
	"regexp"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/booking/internal/database"
)

var (
	partitionScan = regexp.MustCompile(`Scan (?:Backward )?(?:using \S+ )?on \w+_\d+\b(?: \w+)?$`)
	indexSearch   = regexp.MustCompile(`^SEARCH \w+ USING `)
)

// Touches counts, by EXPLAIN, the partitions that a query reads on PostgreSQL, or its searches of an index on SQLite.
func Touches(t *testing.T, db *database.DB, query string, args ...any) (count int) {
	t.Helper()
	var line string
	explain, pattern, columns := "EXPLAIN QUERY PLAN ", indexSearch, []any{new(int), new(int), new(int), &line}
	if db.Postgres {
		explain, pattern, columns = "EXPLAIN (COSTS OFF) ", partitionScan, []any{&line}
	}
	err := db.Each(t.Context(), func(rows *sql.Rows) error {
		err := rows.Scan(columns...)
		if pattern.MatchString(line) && !strings.Contains(line, "Bitmap Index Scan") {
			count++
		}
		return err
	}, explain+query, args...)
	if err != nil {
		t.Fatal(err)
	}
	return count
}
