package store

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"regexp"
	"slices"
)

// Snapshot reads the database as it stood at one instant, while others go on writing.
type Snapshot struct{ tx Tx }

// Snapshot calls read with the database as it stands now.
func (db *DB) Snapshot(ctx context.Context, read func(*Snapshot) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if db.postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	tx, err := db.read.BeginTx(ctx, options)
	if err != nil {
		return Unavailable(err)
	}
	defer tx.Rollback() //nolint:errcheck // It has written nothing.
	s := &Snapshot{Tx{tx: tx, postgres: db.postgres}}
	// The instant is that of the first read.
	if _, err := Get[int64](ctx, s, `SELECT changes FROM generation`); err != nil {
		return Unavailable(err)
	}
	return read(s)
}

// Query runs a query that returns rows. Close them before the next.
func (s *Snapshot) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return s.tx.Query(ctx, query, args...)
}

// QueryRow runs a query that returns at most one row.
func (s *Snapshot) QueryRow(ctx context.Context, query string, args ...any) *sql.Row {
	return s.tx.QueryRow(ctx, query, args...)
}

// Table is one that a backup holds.
type Table struct {
	Name string
	// words marks a WordIndex.
	words bool
}

var (
	createdTable = regexp.MustCompile(`CREATE TABLE (\w+)|\$\{WORDS (\w+)\}`)
	// ownTables are about one database and its processes, and not about what it stores.
	ownTables = []string{"generation", "install", "run_shares", "run_parts"}
)

// Tables lists the tables of a format in the order of their making, so that each follows those it refers to.
// The job queue's are left out: every job is made again from its run's row.
func Tables(format int64) (tables []Table) {
	for _, m := range migrations() {
		for _, found := range createdTable.FindAllStringSubmatch(m.script, -1) {
			if m.format <= format && !slices.Contains(ownTables, found[1]) {
				tables = append(tables, Table{Name: found[1] + found[2], words: found[2] != ""})
			}
		}
	}
	return tables
}

// Dump writes a table's rows in a form that either database can load, and counts them.
func (s *Snapshot) Dump(ctx context.Context, table Table, w io.Writer) (count int64, err error) {
	query := `SELECT * FROM ` + table.Name
	if table.words {
		query = WordIndex(table.Name).contents(s.tx.postgres)
	}
	rows, err := s.Query(ctx, query)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := columnsOf(rows, table)
	if err != nil {
		return 0, err
	}
	out, err := newRowWriter(w, columns)
	for ; err == nil && rows.Next(); count++ {
		if err = ctx.Err(); err == nil {
			err = out.copy(rows)
		}
	}
	if err != nil {
		return 0, err
	}
	return count, rows.Err()
}

// kinds gives the kind of each type that the migrations use, as either database names it.
var kinds = map[string]kind{
	"TEXT": textKind, "BLOB": bytesKind, "BYTEA": bytesKind, "BOOLEAN": boolKind, "BOOL": boolKind,
	"INTEGER": intKind, "BIGINT": intKind, "INT4": intKind, "INT8": intKind, "DOUBLE PRECISION": floatKind, "FLOAT8": floatKind,
}

func columnsOf(rows *sql.Rows, table Table) ([]column, error) {
	if table.words {
		return []column{{"rowid", intKind}, {"words", textKind}}, nil
	}
	types, err := rows.ColumnTypes()
	columns := make([]column, len(types))
	for i, t := range types {
		if columns[i] = (column{t.Name(), kinds[t.DatabaseTypeName()]}); columns[i].Kind == "" {
			return nil, fmt.Errorf("the column %s has the unknown type %q", t.Name(), t.DatabaseTypeName())
		}
	}
	return columns, err
}
