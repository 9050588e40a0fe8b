package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
	lru "github.com/hashicorp/golang-lru/v2"
	sqlite "github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"
)

// cachedStatements bounds the prepared statements that one connection keeps.
const cachedStatements = 128

func openSQLite(ctx context.Context, path string, format int64) (*DB, error) {
	// The lock covers the switch to WAL as well as migrations: two first starts collide on either.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("lock the database: %w", err)
	}
	defer lock.Close()

	// Deferred transactions fail on contention whatever the busy timeout, so the one writer locks at once.
	write, err := sqlitePool(path, 1, "_txlock=immediate&_pragma=journal_mode(wal)&_pragma=synchronous(full)"+
		"&_pragma=foreign_keys(on)&_pragma=journal_size_limit(67108864)&_pragma=wal_autocheckpoint(4000)&_pragma=secure_delete(on)")
	if err != nil {
		return nil, err
	}
	read, err := sqlitePool(path, max(4, runtime.GOMAXPROCS(0)), "_pragma=query_only(on)")
	if err != nil {
		return nil, errors.Join(err, write.Close())
	}
	db := &DB{read: read, write: write}
	db.reserve.open(path + ".reserve")
	if err := db.migrate(ctx, format); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func sqlitePool(path string, size int, options string) (*sql.DB, error) {
	// The database and its log take the lock file's mode, so they are private even in a folder that is not.
	options += "&modeof=" + strings.ReplaceAll(url.QueryEscape(path+".lock"), "+", "%20")
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: options}
	inner, err := (&sqlite.SQLite{}).OpenConnector(name.String())
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	pool := sql.OpenDB(sqliteConnector{inner})
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool, nil
}

type sqliteConnector struct{ driver.Connector }

func (c sqliteConnector) Connect(ctx context.Context) (driver.Conn, error) {
	inner, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := fts5.Register(inner.(driverConn).Raw()); err != nil {
		return nil, errors.Join(err, inner.Close())
	}
	idle, err := lru.NewWithEvict(cachedStatements, func(_ string, s *statement) { s.evict() })
	return &sqliteConn{driverConn: inner.(driverConn), statements: idle}, err
}

type driverConn interface {
	sqlite.Conn
	driver.ExecerContext
	driver.Validator
}

// sqliteConn adds two things that the PostgreSQL driver has by itself: $N
// placeholders, and statements that are prepared once.
type sqliteConn struct {
	driverConn
	statements *lru.Cache[string, *statement]
}

var placeholder = regexp.MustCompile(`\$(\d+)`)

// PrepareContext is also what database/sql calls for each query, closing the
// statement once its rows are closed.
func (c *sqliteConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	cached, known := c.statements.Get(query)
	if known && !cached.busy {
		cached.busy = true
		return cached, nil
	}
	// SQLite takes $2 for a name and binds it by order of appearance; ?2 is a number.
	inner, err := c.driverConn.PrepareContext(ctx, placeholder.ReplaceAllString(query, "?$1"))
	if err != nil || known {
		return inner, err
	}
	fresh := &statement{driverStmt: inner.(driverStmt), busy: true}
	c.statements.Add(query, fresh)
	return fresh, nil
}

// ExecContext runs scripts of several statements, which cannot be prepared.
func (c *sqliteConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if len(args) > 0 || !strings.Contains(query, ";") {
		return nil, driver.ErrSkip
	}
	return c.driverConn.ExecContext(ctx, query, nil)
}

func (c *sqliteConn) Close() error {
	c.statements.Purge()
	return c.driverConn.Close()
}

type driverStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
	driver.NamedValueChecker
}

// statement outlives Close until the cache evicts it.
type statement struct {
	driverStmt
	busy, evicted bool
}

func (s *statement) Close() error {
	s.busy = false
	if s.evicted {
		return s.driverStmt.Close()
	}
	return nil
}

func (s *statement) evict() {
	s.evicted = true
	if !s.busy {
		_ = s.driverStmt.Close() // It repeats only the last run's error, which was reported then.
	}
}

const scrubPatience = 500 * time.Millisecond

// Scrub makes SQLite's log give up its copies of what has been deleted. Readers in other
// processes can keep it from doing so; the log is then overwritten as it is reused.
func (db *DB) Scrub(ctx context.Context) error {
	if db.postgres {
		return nil
	}
	// Every writer waits while this waits for a reader, and a backup reads for minutes.
	ctx, cancel := context.WithTimeout(ctx, scrubPatience)
	defer cancel()
	if _, err := db.write.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE);`); ctx.Err() == nil {
		return err
	}
	return nil
}
