package database

import (
	"context"
	"database/sql"
)

// Table is one of the product's tables. Its partitions, if it has any, are not listed apart.
type Table struct {
	Name    string
	Columns []string
	Key     []string // The columns of its primary key.
}

const (
	sqliteColumns = `
		SELECT t.name, c.name, c.pk > 0 FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND t.name <> $1 ORDER BY t.name, c.cid`
	postgresColumns = `
		SELECT t.relname, c.attname, coalesce(c.attnum = ANY(i.indkey), false)
		FROM pg_class v
		JOIN pg_class t ON t.relnamespace = v.relnamespace AND t.oid <> v.oid
		JOIN pg_attribute c ON c.attrelid = t.oid AND c.attnum > 0 AND NOT c.attisdropped
		LEFT JOIN pg_index i ON i.indrelid = t.oid AND i.indisprimary
		WHERE v.oid = to_regclass($1) AND t.relkind IN ('r', 'p') AND NOT t.relispartition ORDER BY t.relname, c.attnum`
)

// Tables asks the database itself, so that work on every table cannot miss one that a later migration adds.
func (db *DB) Tables(ctx context.Context) (tables []Table, err error) {
	query := sqliteColumns
	if db.Postgres {
		query = postgresColumns
	}
	err = db.Each(ctx, func(rows *sql.Rows) error {
		var name, column string
		var key bool
		if err := rows.Scan(&name, &column, &key); err != nil {
			return err
		}
		if len(tables) == 0 || tables[len(tables)-1].Name != name {
			tables = append(tables, Table{Name: name})
		}
		table := &tables[len(tables)-1]
		table.Columns = append(table.Columns, column)
		if key {
			table.Key = append(table.Key, column)
		}
		return nil
	}, query, versionTable)
	return tables, err
}
