package library

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"assay/internal/extract"
	"assay/internal/platform/blob"
	"assay/internal/platform/store"
)

// These bound the facts and the pages of one transaction, so that a large document holds no other call up.
const stagedRows, stagedPages = 8192, 512

// lenient replaces bytes that are not UTF-8, which a document may hold.
var lenient = jsontext.AllowInvalidUTF8(true)

// Draft is a document that has been read, and is not yet stored.
type Draft struct {
	*Document
	Read *extract.Document
	// Fact returns one of Read's facts as it is stored. They are made as they are written, since a large table has millions.
	Fact func(i int) Fact
	// Words holds each page's words for the index, with spaces between them, and WordCounts how many it has.
	Words      []string
	WordCounts []int
}

// Stage writes a draft's blobs and rows, which nobody sees until Publish. Its file
// as sent must be in its space already. Whatever an earlier attempt left is replaced.
func (l *Library) Stage(ctx context.Context, workspace string, draft *Draft) error {
	// The facts are encoded a batch ahead of the database, and the first batch while the pages are written.
	batches := make(chan [][]any, 1)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(batches)
		return draft.encodeFacts(groupCtx, batches)
	})
	blobs := l.blobs.Batch(draft.space())
	putErr := draft.putBlobs(ctx, blobs)
	group.Go(blobs.Sync)
	group.Go(func() error {
		if putErr != nil {
			return putErr
		}
		if err := l.stagePages(groupCtx, workspace, draft); err != nil {
			return err
		}
		return l.stageFacts(groupCtx, draft, batches)
	})
	return group.Wait()
}

func (d *Draft) putBlobs(ctx context.Context, batch *blob.Batch) (err error) {
	if d.SHA256 != d.Sent {
		if _, err := batch.Put(ctx, d.Read.Original); err != nil {
			return err
		}
	}
	d.Text, d.TextBytes = d.SHA256, len(d.Read.Original)
	if d.Read.Stored != nil {
		if d.Text, err = batch.Put(ctx, d.Read.Stored); err != nil {
			return err
		}
		d.TextBytes = len(d.Read.Stored)
	}
	var records bytes.Buffer
	size := 0
	for _, page := range d.Read.Pages {
		for _, p := range page.Passages {
			size += len(p.Text) + len(`{"o":123456789,"z":1234,"t":"","g":12},`)
		}
	}
	records.Grow(size)
	for i, page := range d.Read.Pages {
		passages := make([]Passage, len(page.Passages))
		for j, p := range page.Passages {
			passages[j] = Passage{p.Offset, p.Length, p.Text, p.Heading, p.Table}
		}
		if err := json.MarshalWrite(&records, passages, lenient); err != nil {
			return fmt.Errorf("encode passages: %w", err)
		}
		d.Pages[i].End = int64(records.Len())
	}
	d.Bytes = int64(len(d.Read.Original) + len(d.Read.Stored) + records.Len())
	d.Passages, err = batch.Put(ctx, records.Bytes())
	return err
}

// stagePages writes the document's own row and its pages' words.
func (l *Library) stagePages(ctx context.Context, workspace string, d *Draft) error {
	detail, err := json.Marshal(d.Detail, lenient)
	if err != nil {
		return fmt.Errorf("encode a document: %w", err)
	}
	for from := 0; err == nil && from < max(len(d.Words), 1); from += stagedPages {
		err = l.db.Write(ctx, func(tx *store.Tx) error {
			if from == 0 {
				if err := d.insert(ctx, tx, workspace, detail); err != nil {
					return err
				}
			}
			var rows [][]any
			for page := from; page < min(from+stagedPages, len(d.Words)); page++ {
				rows = append(rows, []any{d.Key(page + 1), d.Words[page]})
			}
			return pageWords.Put(ctx, tx, rows)
		})
	}
	return err
}

func (l *Library) stageFacts(ctx context.Context, d *Draft, batches <-chan [][]any) error {
	written := 0
	for rows := range batches {
		for i, row := range rows {
			row[0], row[1] = d.Key(written+i), d.Key(row[1].(int))
		}
		written += len(rows)
		if err := l.db.Write(ctx, func(tx *store.Tx) error {
			return tx.Insert(ctx, `facts (id, subject, term, place, period, period_start, period_end, qualifiers, available_on, detail)`, rows)
		}); err != nil {
			return err
		}
	}
	return nil
}

// encodeFacts sends the facts as batches of rows, whose first two values are yet to be made keys.
func (d *Draft) encodeFacts(ctx context.Context, batches chan<- [][]any) (err error) {
	defer func() {
		// No caller's recover reaches this goroutine, and no document may stop the server.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	for from := 0; from < len(d.Read.Facts); from += stagedRows {
		rows := make([][]any, min(stagedRows, len(d.Read.Facts)-from))
		for i := range rows {
			f := d.Fact(from + i)
			detail, err := json.Marshal(&f.Printed, lenient)
			if err != nil {
				return fmt.Errorf("encode a fact: %w", err)
			}
			rows[i] = []any{nil, f.Subject, f.Term, f.place(), f.Period.Label, f.Period.Start, f.Period.End, qualifierText(f.Qualifiers...), string(f.AvailableOn), detail}
		}
		select {
		case batches <- rows:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (d *Draft) insert(ctx context.Context, tx *store.Tx, workspace string, detail []byte) error {
	if err := unstage(ctx, tx, d.ID); err != nil {
		return err
	}
	return tx.QueryRow(ctx, `INSERT INTO documents (id, org, workspace_id, content, external_id, principals, bytes, created_at, detail)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING seq`,
		d.ID, d.Org, workspace, d.Content, d.ExternalID, strings.Join(d.Principals, ","), d.Bytes, d.CreatedAt, detail).Scan(&d.Seq)
}

func unstage(ctx context.Context, tx *store.Tx, id string) error {
	var d Document
	err := tx.QueryRow(ctx, `DELETE FROM documents WHERE id = $1 AND added = 0 RETURNING seq`, id).Scan(&d.Seq)
	if store.IsNoRows(err) {
		return nil
	} else if err != nil {
		return err
	}
	return d.deleteRows(ctx, tx)
}

func (d *Document) deleteRows(ctx context.Context, tx *store.Tx) error {
	if _, err := tx.Exec(ctx, `DELETE FROM facts WHERE id BETWEEN $1 AND $2`, d.Key(0), d.LastKey()); err != nil {
		return fmt.Errorf("delete facts: %w", err)
	}
	return pageWords.Delete(ctx, tx, d.Key(0), d.LastKey())
}

// Discard removes all that is stored of documents that were never published, and leaves any other alone.
func (l *Library) Discard(ctx context.Context, org string, ids ...string) error {
	for _, id := range ids {
		added, err := store.Select[int64](ctx, l.db, `SELECT added FROM documents WHERE id = $1`, id)
		if err == nil && slices.Equal(added, []int64{0}) {
			// Once the row has gone the document cannot be published, so its blobs are free to go.
			err = l.db.Write(ctx, func(tx *store.Tx) error {
				if err := unstage(ctx, tx, id); err != nil {
					return err
				}
				added, err = store.Select[int64](ctx, tx, `SELECT added FROM documents WHERE id = $1`, id)
				return err
			})
		}
		if err == nil && len(added) == 0 {
			err = l.blobs.Drop(ctx, Space(org, id))
		}
		if err != nil {
			return fmt.Errorf("discard a document: %w", err)
		}
	}
	return nil
}

// stagedFor is how long a document may stay unpublished: longer than any run works.
const stagedFor = 24 * time.Hour

// Tidy removes what crashes have left: documents that were never published, and the blobs of erased ones.
func (l *Library) Tidy(ctx context.Context, now time.Time) error {
	left, err := readDocuments(ctx, l.db, `NULL`, `added = 0 AND created_at < $1`, store.At(now.Add(-stagedFor)))
	for _, d := range left {
		err = errors.Join(err, l.Discard(ctx, d.Org, d.ID))
	}
	return errors.Join(err, l.DropErased(ctx))
}
