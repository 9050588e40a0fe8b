// Package store opens the database and runs one set of SQL on SQLite and PostgreSQL.
//
// Queries number their arguments $1, $2 and so on. Times are stored as integer
// microseconds, and JSON as text or bytes, never as jsonb, which rewrites it.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/georgysavva/scany/v2/sqlscan"

	"assay/internal/platform/fault"
)

// DB is the database. Its own methods only read; Write opens a transaction.
type DB struct {
	read, write *sql.DB
	// spare serves urgent writes on PostgreSQL while every writing connection is busy.
	spare    *sql.DB
	postgres bool
	reserve  reserve
	// generations lets calls that arrive at once share a reading of the Generation.
	generations Together[struct{}, Generation]
}

// Reader runs queries, on the DB or inside a Tx.
type Reader interface {
	Query(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRow(ctx context.Context, query string, args ...any) *sql.Row
}

// Open connects to a postgres:// URL, or else to the SQLite file of that name,
// and brings its schema up to date.
func Open(ctx context.Context, target string) (*DB, error) { return connect(ctx, target, Format()) }

func connect(ctx context.Context, target string, format int64) (*DB, error) {
	if IsPostgres(target) {
		return openPostgres(ctx, target, format)
	}
	return openSQLite(ctx, target, format)
}

// InstallID returns the random id that tells this database from any other, a restored copy too.
func InstallID(ctx context.Context, r Reader) (string, error) {
	return Get[string](ctx, r, `SELECT id FROM install`)
}

// Close closes every connection.
func (db *DB) Close() (err error) {
	if db.spare != nil {
		err = db.spare.Close()
	}
	return errors.Join(err, db.read.Close(), db.write.Close())
}

// Postgres reports whether the database is PostgreSQL.
func (db *DB) Postgres() bool { return db.postgres }

// Pool returns the writing connections, for a statement that no transaction may hold.
func (db *DB) Pool() *sql.DB { return db.write }

// Query runs a query that returns rows.
func (db *DB) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	rows, err := db.read.QueryContext(ctx, query, storable(args)...)
	return rows, Outage(err)
}

// QueryRow runs a query that returns at most one row.
func (db *DB) QueryRow(ctx context.Context, query string, args ...any) *sql.Row {
	if !db.postgres {
		// Watching for cancellation costs a goroutine, which is more than a local look-up does.
		ctx = context.WithoutCancel(ctx)
	}
	return db.read.QueryRowContext(ctx, query, storable(args)...)
}

// Write runs fn in a transaction that is durable when Write returns nil.
// Inside fn, use only tx: SQLite has one writing connection.
func (db *DB) Write(ctx context.Context, fn func(tx *Tx) error) error {
	if err := cmp.Or(ctx.Err(), db.CheckRoom(ctx)); err != nil {
		return err
	}
	err := db.transact(ctx, fn)
	if !db.reserve.spendIfFull(err) {
		return err
	}
	if err := db.CheckRoom(ctx); err != nil {
		return err
	}
	return db.transact(ctx, fn)
}

func (db *DB) transact(ctx context.Context, fn func(tx *Tx) error) error {
	pool := db.write
	if db.spare != nil && ctx.Value(urgentKey{}) != nil && pool.Stats().InUse == postgresConnections {
		pool = db.spare
	}
	// A commit that cancellation could interrupt would leave its outcome unknown.
	inner, err := pool.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return Unavailable(err)
	}
	defer inner.Rollback() //nolint:errcheck // After a commit there is nothing to undo.
	if err := fn(&Tx{tx: inner, postgres: db.postgres}); err != nil {
		return Outage(err)
	}
	if err := inner.Commit(); err != nil {
		return Unavailable(err)
	}
	return nil
}

// Exec runs one statement in a transaction of its own and returns the rows it changed.
func (db *DB) Exec(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = db.Write(ctx, func(tx *Tx) error {
		changed, err = tx.Exec(ctx, query, args...)
		return err
	})
	return changed, err
}

// Get scans one row into a struct, by snake_case column names, or one column
// into a value. With no row it returns an error that IsNoRows recognises.
func Get[T any](ctx context.Context, r Reader, query string, args ...any) (T, error) {
	var out T
	rows, err := r.Query(ctx, query, args...) //nolint:rowserrcheck // ScanOne checks and closes.
	if err != nil {
		return out, err
	}
	err = sqlscan.ScanOne(&out, rows)
	return out, err
}

// Select scans every row as Get does. The slice is never nil, so it encodes as [].
func Select[T any](ctx context.Context, r Reader, query string, args ...any) ([]T, error) {
	out := []T{}
	rows, err := r.Query(ctx, query, args...) //nolint:rowserrcheck // ScanAll checks and closes.
	if err != nil {
		return nil, err
	}
	err = sqlscan.ScanAll(&out, rows)
	return out, err
}

// IsNoRows reports whether a query found nothing.
func IsNoRows(err error) bool { return errors.Is(err, sql.ErrNoRows) }

// Unavailable reports that the database could not be reached or written.
func Unavailable(cause error) error {
	refusal := fault.Unavailable("database_unavailable", "The database is unavailable; try again shortly.").Because(fmt.Errorf("database: %w", cause))
	refusal.RetryAfter = 2 * time.Second
	return refusal
}

// storable replaces what PostgreSQL refuses in text, so that both databases
// store and match the same thing. Data that must stay exact is passed as bytes.
func storable(args []any) []any {
	for i, arg := range args {
		if s, ok := arg.(string); ok && (strings.IndexByte(s, 0) >= 0 || !utf8.ValidString(s)) {
			args[i] = strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
		}
	}
	return args
}
