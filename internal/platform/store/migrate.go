package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// A migration is a file NNNNN_name.sql of plain SQL that only goes forward.
// ${BYTES} is the type of binary data, and ${SERIAL} a rising primary key.
// ${KEY} is a primary key that the writer numbers. ${WATCH table} makes changes
// to a table raise the Generation, and ${WORDS table} makes a WordIndex.
// ${RANDOM} is random letters and digits.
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

// migration is one file of SQL. Its number is the format that it leads to.
type migration struct {
	format int64
	script string
}

var migrations = sync.OnceValue(func() (all []migration) {
	// The files are embedded and their names are tested, so none of this can fail.
	files, _ := migrationFiles.ReadDir("migrations")
	for _, file := range files {
		format, _ := goose.NumericComponent(file.Name())
		script, _ := migrationFiles.ReadFile("migrations/" + file.Name())
		all = append(all, migration{format, string(script)})
	}
	return all
})

// Format returns the format of the databases that this program writes.
func Format() int64 { return migrations()[len(migrations())-1].format }

// CheckFormat refuses a database or a backup that a later release has written.
func CheckFormat(what string, format int64) error {
	if format > Format() {
		return fmt.Errorf("the %s has format %d, and this Assay reads up to %d: upgrade Assay. Nothing was changed", what, format, Format())
	}
	return nil
}

// format returns the database's. A new one has no version table; goose then makes it, or reports what is really wrong.
func (db *DB) format(ctx context.Context) (stored int64) {
	_ = db.write.QueryRowContext(ctx, `SELECT MAX(version_id) FROM goose_db_version`).Scan(&stored)
	return stored
}

// migrate brings the database up to a format, unless it is there already.
func (db *DB) migrate(ctx context.Context, format int64) error {
	if stored := db.format(ctx); stored >= format {
		return CheckFormat("database", stored)
	}
	var steps []*goose.Migration
	for _, m := range migrations() {
		steps = append(steps, goose.NewGoMigration(m.format, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, db.dialect(m.script))
			return err
		}}, nil))
	}
	dialect, options := goose.DialectSQLite3, []goose.ProviderOption{goose.WithGoMigrations(steps...)}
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
	if _, err := provider.UpTo(ctx, format); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

func (db *DB) dialect(script string) string {
	script = strings.ReplaceAll(db.withWordIndexes(script), "${RANDOM}", rand.Text())
	if !db.postgres {
		return sqliteTypes.Replace(watch.ReplaceAllString(script, watchTriggers))
	}
	// Text sorts by its bytes, as in SQLite, whatever the server's locale.
	return textType.ReplaceAllString(postgresTypes.Replace(watch.ReplaceAllString(script, "")), `TEXT COLLATE "C"`)
}
