package store

import (
	"context"
	"database/sql"
	"strconv"
	"strings"
)

// Tx is a write transaction.
type Tx struct {
	tx       *sql.Tx
	postgres bool
}

// SQL returns the transaction itself, for a library that runs its own SQL in it.
func (t *Tx) SQL() *sql.Tx { return t.tx }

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
