package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Tx is a write transaction.
type Tx struct {
	tx       *sql.Tx
	postgres bool
}

// Query runs a query that returns rows. Close them before the next statement.
func (t *Tx) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return t.tx.QueryContext(context.WithoutCancel(ctx), query, storable(args)...)
}

// QueryRow runs a query that returns at most one row.
func (t *Tx) QueryRow(ctx context.Context, query string, args ...any) *sql.Row {
	return t.tx.QueryRowContext(context.WithoutCancel(ctx), query, storable(args)...)
}

// Exec runs a statement and returns the number of rows it changed.
func (t *Tx) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	result, err := t.tx.ExecContext(context.WithoutCancel(ctx), query, storable(args)...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Lock holds a named lock until the transaction ends. Take it before reading
// what a write depends on: PostgreSQL runs writers side by side. On SQLite
// every transaction already excludes all others.
func (t *Tx) Lock(ctx context.Context, name string) error {
	return t.advisory(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, name)
}

// LockShared is like Lock, but excludes only holders of Lock.
func (t *Tx) LockShared(ctx context.Context, name string) error {
	return t.advisory(ctx, `SELECT pg_advisory_xact_lock_shared(hashtextextended($1, 0))`, name)
}

func (t *Tx) advisory(ctx context.Context, query, name string) error {
	if !t.postgres {
		return nil
	}
	_, err := t.Exec(ctx, query, name)
	return err
}

// maxInsertRows bounds the rows of one statement.
const maxInsertRows = 64

// Insert adds rows to a table given as "name (column, …)". It writes them in runs of
// 1, 2, 4 and up to 64, so that it takes few round trips and few statements are ever prepared.
func (t *Tx) Insert(ctx context.Context, into string, rows [][]any) error {
	var statement string
	for size := 0; len(rows) > 0; rows = rows[size:] {
		if fits := min(maxInsertRows, 1<<(bits.Len(uint(len(rows)))-1)); fits != size {
			var args Args
			lists := make([]string, fits)
			for i := range lists {
				lists[i] = args.List(rows[i]...)
			}
			size, statement = fits, "INSERT INTO "+into+" VALUES "+strings.Join(lists, ", ")
		}
		if _, err := t.Exec(ctx, statement, slices.Concat(rows[:size]...)...); err != nil {
			return err
		}
	}
	return nil
}

// Args collects the arguments of a query that is built up in parts.
type Args []any

// Add appends a value and returns its placeholder.
func (a *Args) Add(value any) string {
	*a = append(*a, value)
	return "$" + strconv.Itoa(len(*a))
}

// List appends values and returns their placeholders in brackets, for IN or VALUES.
func (a *Args) List(values ...any) string {
	marks := make([]string, len(values))
	for i, value := range values {
		marks[i] = a.Add(value)
	}
	return "(" + strings.Join(marks, ", ") + ")"
}

// Among returns the condition that a column is one of some values. They take one argument, however many they are.
func Among[T int64 | string](db *DB, args *Args, column string, values []T) string {
	if len(values) == 1 {
		return column + " = " + args.Add(values[0])
	}
	if db.postgres {
		return column + " = ANY(" + args.Add(values) + ")"
	}
	list, _ := json.Marshal(append([]T{}, values...)) // Numbers and strings always encode.
	return column + " IN (SELECT value FROM json_each(" + args.Add(string(list)) + "))"
}
