package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// WordIndex is the name of an index that finds rows by their words, which are lower-case letters and digits.
//
// On SQLite it is FTS5. On PostgreSQL it is a table with a row for each word and block of ids, which
// holds the last byte of each id that has the word. Its text search visits every row that it finds, and is nine times slower.
type WordIndex string

// blockBits is how many of an id's bits are its place in its block.
const blockBits = 8

var wordIndexes = regexp.MustCompile(`\$\{WORDS (\w+)\}`)

func (db *DB) withWordIndexes(script string) string {
	if db.postgres {
		// The sum keeps a search from being planned on the second index.
		return wordIndexes.ReplaceAllString(script, `CREATE TABLE $1 (word TEXT NOT NULL, block BIGINT NOT NULL, places BYTEA NOT NULL);
			CREATE INDEX ${1}_by_word ON $1 (word, block) INCLUDE (places);
			CREATE INDEX ${1}_by_block ON $1 ((block + 0));`)
	}
	return wordIndexes.ReplaceAllString(script,
		`CREATE VIRTUAL TABLE $1 USING fts5(words, content='', contentless_delete=1, detail=none, tokenize=ascii);
		CREATE VIRTUAL TABLE ${1}_listed USING fts5vocab($1, instance);`)
}

// Put indexes rows, each an int64 id and its distinct words with spaces between them.
func (x WordIndex) Put(ctx context.Context, tx *Tx, rows [][]any) error {
	if len(rows) == 0 {
		return nil
	}
	if !tx.postgres {
		// FTS5 writes a segment for each statement, and must merge them later, so all go in one.
		list, err := json.Marshal(rows)
		if err == nil {
			_, err = tx.Exec(ctx, `INSERT INTO `+string(x)+` (rowid, words) SELECT value ->> 0, value ->> 1 FROM json_each($1)`, string(list))
		}
		return err
	}
	type key struct {
		word  string
		block int64
	}
	var (
		words  []string
		blocks []int64
		places [][]byte
	)
	at := map[key]int{}
	for _, row := range rows {
		id, isID := row[0].(int64)
		text, isText := row[len(row)-1].(string)
		if !isID || !isText {
			return fmt.Errorf("a row of %s is not an id and its words", x)
		}
		for word := range strings.FieldsSeq(text) {
			k := key{word, id >> blockBits}
			i, met := at[k]
			if !met {
				i, at[k] = len(words), len(words)
				words, blocks, places = append(words, word), append(blocks, k.block), append(places, nil)
			}
			places[i] = append(places[i], byte(id))
		}
	}
	_, err := tx.Exec(ctx, `INSERT INTO `+string(x)+` SELECT * FROM unnest($1::text[], $2::bigint[], $3::bytea[])`, words, blocks, places)
	return err
}

// Delete removes the rows from one id to another, which must be the first and last of blocks of 256.
func (x WordIndex) Delete(ctx context.Context, tx *Tx, first, last int64) (err error) {
	switch {
	case byte(first) != 0 || byte(last+1) != 0:
		err = fmt.Errorf("the ids from %d to %d are not whole blocks", first, last)
	case tx.postgres:
		_, err = tx.Exec(ctx, `DELETE FROM `+string(x)+` WHERE block + 0 BETWEEN $1 AND $2`, first>>blockBits, last>>blockBits)
	default:
		_, err = tx.Exec(ctx, `DELETE FROM `+string(x)+` WHERE rowid BETWEEN $1 AND $2`, first, last)
	}
	return err
}

// Find returns, for each of some words, the ids of the rows that have it, in no order. They lie between two ids, both included.
func (x WordIndex) Find(ctx context.Context, db *DB, words []string, first, last int64) (ids [][]int64, err error) {
	ids = make([][]int64, len(words))
	if db.postgres {
		return ids, x.findInBlocks(ctx, db, words, first, last, ids)
	}
	for i := 0; i < len(words) && err == nil; i++ {
		ids[i], err = x.match(ctx, db, words[i], first, last)
	}
	return ids, err
}

func (x WordIndex) match(ctx context.Context, db *DB, word string, first, last int64) ([]int64, error) {
	// One row of text comes back many times faster than a row for each id.
	query := `SELECT group_concat(rowid) FROM ` + string(x) + ` WHERE ` + string(x) + ` MATCH $1 AND rowid BETWEEN $2 AND $3`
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

func (x WordIndex) findInBlocks(ctx context.Context, db *DB, words []string, first, last int64, ids [][]int64) error {
	// Each word comes back as one row. It has for each block its number, a count of places, and those places.
	const countAt, placesAt = 8, 12
	found, err := Select[struct {
		Word   string
		Blocks []byte
	}](ctx, db, `SELECT word, string_agg(int8send(block) || int4send(length(places)) || places, '') AS blocks FROM `+string(x)+`
		WHERE word = ANY($1) AND block BETWEEN $2 AND $3 GROUP BY word`, words, first>>blockBits, last>>blockBits)
	for _, f := range found {
		list := &ids[slices.Index(words, f.Word)]
		for rest := f.Blocks; len(rest) > 0; {
			base, end := int64(binary.BigEndian.Uint64(rest))<<blockBits, placesAt+binary.BigEndian.Uint32(rest[countAt:])
			for _, place := range rest[placesAt:end] {
				if id := base | int64(place); id >= first && id <= last {
					*list = append(*list, id)
				}
			}
			rest = rest[end:]
		}
	}
	return err
}

// contents returns the query of every row's id and words. Neither database keeps the text, so that is read back from the index.
func (x WordIndex) contents(postgres bool) string {
	if postgres {
		return `SELECT rowid, words FROM (SELECT DISTINCT block + 0 AS wanted FROM ` + string(x) + `) blocks, LATERAL (
			SELECT (wanted << ` + strconv.Itoa(blockBits) + `) + get_byte(places, i) AS rowid, string_agg(word, ' ') AS words
			FROM ` + string(x) + `, generate_series(0, length(places) - 1) i WHERE block + 0 = wanted GROUP BY 1) listed`
	}
	return `SELECT doc AS rowid, group_concat(term, ' ') AS words FROM ` + string(x) + `_listed GROUP BY doc`
}
