package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"assay/internal/platform/fault"
)

// postgresConnections is the size of each of a process's two pools. Readers
// and writers are apart so that neither can starve the other.
const postgresConnections = 8

// spareConnections are opened only for halts and cancels that would otherwise wait for one of those.
const spareConnections = 2

// Outage returns an error as Unavailable if it says that PostgreSQL has gone or is restarting, and any other as it is.
func Outage(err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil {
		return err
	}
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	_, broken := errors.AsType[*net.OpError](err)
	told, _ := errors.AsType[*pgconn.PgError](err)
	// The classes are those of connections, of resources that have run out, and of shutdowns.
	if unreachable || broken || errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed) ||
		told != nil && (strings.HasPrefix(told.Code, "08") || strings.HasPrefix(told.Code, "53") || strings.HasPrefix(told.Code, "57P")) {
		return Unavailable(err)
	}
	return err
}

// IsPostgres reports whether a database setting names a PostgreSQL server.
func IsPostgres(target string) bool {
	return strings.HasPrefix(target, "postgres://") || strings.HasPrefix(target, "postgresql://")
}

func openPostgres(ctx context.Context, target string, format int64) (*DB, error) {
	config, err := pgx.ParseConfig(target)
	if err != nil {
		return nil, fmt.Errorf("read the database URL: %w", err)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	db := &DB{read: stdlib.OpenDB(*config), write: stdlib.OpenDB(*config), spare: stdlib.OpenDB(*config), postgres: true}
	db.spare.SetMaxOpenConns(spareConnections)
	db.read.SetMaxOpenConns(postgresConnections)
	db.read.SetMaxIdleConns(postgresConnections)
	db.write.SetMaxOpenConns(postgresConnections)
	db.write.SetMaxIdleConns(postgresConnections)
	if err := db.read.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("connect to PostgreSQL: %w", err), db.Close())
	}
	if err := db.migrate(ctx, format); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
