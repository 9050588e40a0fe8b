package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// WordIndex is the name of a full-text index: FTS5 on SQLite, and text search on
// PostgreSQL. It only finds rows. Words are lower-case letters and digits, taken as they are.
type WordIndex string

var wordIndexes = regexp.MustCompile(`\$\{WORDS (\w+)\}`)

func (db *DB) withWordIndexes(script string) string {
	if db.postgres {
		return wordIndexes.ReplaceAllString(script, `CREATE TABLE $1 (rowid BIGINT PRIMARY KEY, words TSVECTOR NOT NULL);
			ALTER TABLE $1 ALTER words SET STORAGE MAIN;
			CREATE INDEX ${1}_by_word ON $1 USING GIN (words);`)
	}
	return wordIndexes.ReplaceAllString(script,
		`CREATE VIRTUAL TABLE $1 USING fts5(words, content='', contentless_delete=1, detail=none, tokenize=ascii);
		CREATE VIRTUAL TABLE ${1}_listed USING fts5vocab($1, instance);`)
}

// Put indexes rows, each an id and its words with spaces between them.
func (x WordIndex) Put(ctx context.Context, tx *Tx, rows [][]any) error {
	return tx.Insert(ctx, string(x)+" (rowid, words)", rows)
}

// Delete removes the rows between two ids, both included.
func (x WordIndex) Delete(ctx context.Context, tx *Tx, first, last int64) error {
	_, err := tx.Exec(ctx, `DELETE FROM `+string(x)+` WHERE rowid BETWEEN $1 AND $2`, first, last)
	return err
}

// Find returns the ids of the rows that have a word, between two ids that are both included.
func (x WordIndex) Find(ctx context.Context, db *DB, word string, first, last int64) ([]int64, error) {
	// One row of text comes back many times faster than a row for each id.
	query := `SELECT group_concat(rowid) FROM ` + string(x) + ` WHERE ` + string(x) + ` MATCH $1 AND rowid BETWEEN $2 AND $3`
	if db.postgres {
		query = `SELECT string_agg(rowid::text, ',') FROM ` + string(x) + ` WHERE words @@ $1::text::tsquery AND rowid + 0 BETWEEN $2 AND $3`
	}
	var list sql.NullString
	if err := db.QueryRow(ctx, query, word, first, last).Scan(&list); err != nil || !list.Valid {
		return nil, err
	}
	ids := make([]int64, 0, strings.Count(list.String, ",")+1)
	for text := range strings.SplitSeq(list.String, ",") {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("read a row's id: %w", err)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// contents returns the query of every row's id and words. SQLite keeps no text, so that is read back from the index.
func (x WordIndex) contents(postgres bool) string {
	if postgres {
		return `SELECT rowid, array_to_string(tsvector_to_array(words), ' ') AS words FROM ` + string(x)
	}
	return `SELECT doc AS rowid, group_concat(term, ' ') AS words FROM ` + string(x) + `_listed GROUP BY doc`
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
