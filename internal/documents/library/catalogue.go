package library

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"

	"assay/internal/platform/store"
)

// cachedViews bounds the views that are kept of one catalogue.
const cachedViews = 32

// catalogue is all that a workspace holds at its latest generation, apart from facts and text.
type catalogue struct {
	head int64
	// documents are in the order of their Seq.
	documents   []*Document
	bySeq       map[int64]*Document
	generations []*Generation
	views       *lru.Cache[string, *View]
}

func (l *Library) catalogue(ctx context.Context, workspace string) (*catalogue, error) {
	var head int64
	err := l.db.QueryRow(ctx, `SELECT COALESCE(MAX(seq), 0) FROM document_generations WHERE workspace_id = $1`, workspace).Scan(&head)
	if err != nil {
		return nil, store.Unavailable(err)
	}
	old, cached := l.catalogues.Get(workspace)
	if cached && old.head == head {
		return old, nil
	}
	if !cached || old.head > head {
		old = &catalogue{}
	}
	c := &catalogue{head: head, bySeq: map[int64]*Document{}}
	c.views, _ = lru.New[string, *View](cachedViews) // It refuses only a size below 1.
	newer, err := readGenerations(ctx, l.db, workspace, `seq > $2 AND seq <= $3`, old.head, head)
	if err != nil {
		return nil, err
	}
	c.generations = slices.Concat(old.generations, newer)
	// A document's detail never changes until it is erased, so only those of new ones are read.
	c.documents, err = readDocuments(ctx, l.db, `CASE WHEN added > $3 THEN detail END`, `workspace_id = $1 AND added BETWEEN 1 AND $2`, workspace, head, old.head)
	if err != nil {
		return nil, err
	}
	for _, d := range c.documents {
		if known := old.bySeq[d.Seq]; known != nil && d.Erased == 0 {
			d.Detail = known.Detail
		}
		c.bySeq[d.Seq] = d
	}
	l.catalogues.Add(workspace, c)
	return c, nil
}

func readDocuments(ctx context.Context, r store.Reader, detailColumn, condition string, args ...any) ([]*Document, error) {
	rows, err := r.Query(ctx, `SELECT seq, id, org, content, external_id, principals, bytes, created_at, added, replaced, erased, `+
		detailColumn+` FROM documents WHERE `+condition+` ORDER BY seq`, args...)
	if err != nil {
		return nil, fmt.Errorf("read documents: %w", err)
	}
	defer rows.Close()
	var all []*Document
	for rows.Next() {
		d := &Document{Detail: new(Detail)}
		var principals string
		var detail []byte
		err := rows.Scan(&d.Seq, &d.ID, &d.Org, &d.Content, &d.ExternalID, &principals, &d.Bytes, &d.CreatedAt, &d.Added, &d.Replaced, &d.Erased, &detail)
		if err == nil && detail != nil {
			err = json.Unmarshal(detail, d.Detail)
		}
		if err != nil {
			return nil, fmt.Errorf("read a document: %w", err)
		}
		d.Principals = splitList(principals)
		all = append(all, d)
	}
	return all, rows.Err()
}
