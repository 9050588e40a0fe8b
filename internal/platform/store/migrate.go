package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// A migration is a file NNNNN_name.sql of plain SQL that only goes forward.
// ${BYTES} is the type of binary data, and ${SERIAL} a rising primary key.
// ${KEY} is a primary key that the writer numbers. ${WATCH table} makes changes
// to a table raise the Generation, and ${WORDS table} makes a WordIndex.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

var (
	sqliteTypes   = strings.NewReplacer("${BYTES}", "BLOB", "${SERIAL}", "INTEGER PRIMARY KEY AUTOINCREMENT", "${KEY}", "INTEGER PRIMARY KEY")
	postgresTypes = strings.NewReplacer("${BYTES}", "BYTEA", "${SERIAL}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "${KEY}", "BIGINT PRIMARY KEY")
	textType      = regexp.MustCompile(`\bTEXT\b`)
	watch         = regexp.MustCompile(`\$\{WATCH (\w+)\}`)
)

const watchTriggers = `
CREATE TRIGGER ${1}_inserted AFTER INSERT ON $1 BEGIN UPDATE generation SET changes = changes + 1; END;
CREATE TRIGGER ${1}_updated AFTER UPDATE ON $1 BEGIN UPDATE generation SET changes = changes + 1; END;
CREATE TRIGGER ${1}_deleted AFTER DELETE ON $1 BEGIN UPDATE generation SET changes = changes + 1; END;`

func (db *DB) migrate(ctx context.Context) error {
	migrations, err := db.migrations()
	if err != nil {
		return err
	}
	latest := migrations[len(migrations)-1].Version

	// A new database has no version table; goose then makes it, or reports what is really wrong.
	var stored int64
	_ = db.write.QueryRowContext(ctx, `SELECT MAX(version_id) FROM goose_db_version`).Scan(&stored)
	if stored == latest {
		return nil
	}
	if stored > latest {
		return fmt.Errorf("the database has format %d, and this Assay reads up to %d: upgrade Assay", stored, latest)
	}

	dialect, options := goose.DialectSQLite3, []goose.ProviderOption{goose.WithGoMigrations(migrations...)}
	if db.postgres {
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
		if err != nil {
			return fmt.Errorf("prepare migrations: %w", err)
		}
		dialect, options = goose.DialectPostgres, append(options, goose.WithSessionLocker(locker))
	}
	provider, err := goose.NewProvider(dialect, db.write, nil, options...)
	if err != nil {
		return fmt.Errorf("prepare migrations: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

func (db *DB) migrations() ([]*goose.Migration, error) {
	files, err := migrationFiles.ReadDir("migrations")
	if err != nil {
		return nil, err
	}
	var migrations []*goose.Migration
	for _, file := range files {
		version, err := goose.NumericComponent(file.Name())
		if err != nil {
			return nil, err
		}
		up := func(ctx context.Context, tx *sql.Tx) error {
			script, err := migrationFiles.ReadFile("migrations/" + file.Name())
			if err != nil {
				return err
			}
			_, err = tx.ExecContext(ctx, db.dialect(string(script)))
			return err
		}
		migrations = append(migrations, goose.NewGoMigration(version, &goose.GoFunc{RunTx: up}, nil))
	}
	return migrations, nil
}

func (db *DB) dialect(script string) string {
	script = db.withWordIndexes(script)
	if !db.postgres {
		return sqliteTypes.Replace(watch.ReplaceAllString(script, watchTriggers))
	}
	// Text sorts by its bytes, as in SQLite, whatever the server's locale.
	return textType.ReplaceAllString(postgresTypes.Replace(watch.ReplaceAllString(script, "")), `TEXT COLLATE "C"`)
}
