package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// loadedBytes is about the most that one statement of a load carries.
const loadedBytes = 4 << 20

// Loader fills a new database from a backup.
type Loader struct {
	db     *DB
	format int64
}

// ErrNotEmpty refuses to load into a database that has been used.
var ErrNotEmpty = errors.New("the database is in use already; restore into a new data directory or an empty PostgreSQL database")

// OpenEmpty opens a database that holds nothing, for the tables of a format.
func OpenEmpty(ctx context.Context, target string, format int64) (*Loader, error) {
	// Looking first, at no format, leaves a database that is in use as it was.
	db, err := connect(ctx, target, 0)
	if err != nil {
		return nil, err
	}
	if stored := db.format(ctx); stored > format {
		err = ErrNotEmpty
	} else if stored > 0 {
		err = checkEmpty(ctx, db)
	}
	if err == nil {
		err = db.migrate(ctx, format)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Loader{db: db, format: format}, nil
}

func checkEmpty(ctx context.Context, r Reader) error {
	used, err := Get[bool](ctx, r, `SELECT EXISTS (SELECT 1 FROM organisations) OR EXISTS (SELECT 1 FROM signing_keys)`)
	if err == nil && used {
		return ErrNotEmpty
	}
	return err
}

// Close closes the database.
func (l *Loader) Close() error { return l.db.Close() }

// InstallID returns the new database's id.
func (l *Loader) InstallID(ctx context.Context) (string, error) { return InstallID(ctx, l.db) }

// Load fills every table from what Dump wrote, upgrades the database to this program's
// format, and calls finish. It is one transaction, so a failure leaves the database empty.
func (l *Loader) Load(ctx context.Context, dumped func(Table) (io.ReadCloser, error), finish func(*Tx) error) error {
	return l.db.Write(ctx, func(tx *Tx) error {
		if err := checkEmpty(ctx, tx); err != nil {
			return err
		}
		for _, table := range Tables(l.format) {
			content, err := dumped(table)
			if err == nil {
				err = errors.Join(tx.load(ctx, table, content), content.Close())
			}
			if err != nil {
				return fmt.Errorf("load the table %s: %w", table.Name, err)
			}
		}
		if err := tx.advanceSerials(ctx); err != nil {
			return err
		}
		for _, m := range migrations() {
			if m.format <= l.format {
				continue
			}
			script := fmt.Sprintf("%s;\nINSERT INTO goose_db_version (version_id, is_applied) VALUES (%d, TRUE);", l.db.dialect(m.script), m.format)
			if _, err := tx.Exec(ctx, script); err != nil {
				return fmt.Errorf("upgrade to format %d: %w", m.format, err)
			}
		}
		return finish(tx)
	})
}

func (t *Tx) load(ctx context.Context, table Table, content io.Reader) error {
	in, err := newRowReader(content)
	if err != nil {
		return err
	}
	names := make([]string, len(in.columns))
	for i, c := range in.columns {
		names[i] = c.Name
	}
	into := table.Name + " (" + strings.Join(names, ", ") + ")"
	if t.postgres {
		into += " OVERRIDING SYSTEM VALUE"
	}
	insert := func(rows [][]any) error {
		if table.words {
			return WordIndex(table.Name).Put(ctx, t, rows)
		}
		return t.Insert(ctx, into, rows)
	}
	var rows [][]any
	for bytes := 0; ctx.Err() == nil; {
		row, size, err := in.next()
		if err != nil {
			return err
		}
		if row == nil {
			return insert(rows)
		}
		if rows, bytes = append(rows, row), bytes+size; len(rows) == 16*maxInsertRows || bytes >= loadedBytes {
			if err := insert(rows); err != nil {
				return err
			}
			rows, bytes = rows[:0], 0
		}
	}
	return ctx.Err()
}

// advanceSerials moves PostgreSQL's counters past the numbers that were loaded, as SQLite does by itself.
func (t *Tx) advanceSerials(ctx context.Context) error {
	if !t.postgres {
		return nil
	}
	statements, err := Select[string](ctx, t, `SELECT format('SELECT setval(pg_get_serial_sequence(%L, %L), MAX(%I)) FROM %I', table_name, column_name, column_name, table_name)
		FROM information_schema.columns WHERE table_schema = current_schema() AND identity_generation = 'ALWAYS'`)
	for i := 0; i < len(statements) && err == nil; i++ {
		_, err = t.Exec(ctx, statements[i])
	}
	return err
}
