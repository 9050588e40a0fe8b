package library

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"assay/internal/platform/audit"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// SentKey is what a call quotes when its arguments hold a file's content, before that is a document.
func SentKey(workspace, sha256 string) string { return workspace + ":" + sha256 }

// Erase removes a document's facts, index entries and corrections, the attestations' copies of them,
// and every stored reply that quotes it. Only its id and who could read it remain. Call DropErased after the commit.
func Erase(ctx context.Context, tx *store.Tx, call *verb.Call, d *Document) (*Generation, error) {
	g, err := Record(ctx, tx, call, Deleted, Change{Documents: []int64{d.Seq}})
	if err != nil {
		return nil, err
	}
	if _, err := tx.Exec(ctx, `UPDATE documents SET erased = $1, detail = NULL, content = '' WHERE seq = $2`, g.Seq, d.Seq); err != nil {
		return nil, fmt.Errorf("erase a document: %w", err)
	}
	if err := d.deleteRows(ctx, tx); err != nil {
		return nil, err
	}
	rulings, err := readGenerations(ctx, tx, call.Workspace, `kind IN ($2, $3, $4) AND seq > $5`, Corrected, Resolved, Merged, d.Added)
	if err != nil {
		return nil, err
	}
	for _, ruling := range rulings {
		if slices.Contains(ruling.Documents, d.Seq) {
			bare, _ := json.Marshal(Change{Documents: ruling.Documents, Entities: ruling.Entities}) // Numbers and hashes always encode.
			if _, err := tx.Exec(ctx, `UPDATE document_generations SET detail = $1 WHERE seq = $2`, bare, ruling.Seq); err != nil {
				return nil, fmt.Errorf("erase a correction: %w", err)
			}
		}
	}
	_, err = tx.Exec(ctx, `UPDATE fact_attestations SET signed = NULL WHERE workspace_id = $1 AND documents LIKE $2`, call.Workspace, "%,"+d.ID+",%")
	if err != nil {
		return nil, fmt.Errorf("erase attestations: %w", err)
	}
	for _, quoted := range []string{d.ID, SentKey(call.Workspace, d.Sent)} {
		if err := audit.EraseQuoting(ctx, tx, call.Org, quoted); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// DropErased removes the blobs of erased documents, which count no bytes once it has.
func (l *Library) DropErased(ctx context.Context) error {
	erased, err := readDocuments(ctx, l.db, `NULL`, `erased > 0 AND bytes > 0`)
	if err != nil || len(erased) == 0 {
		return err
	}
	for _, d := range erased {
		if err := l.blobs.Drop(ctx, d.space()); err != nil {
			return fmt.Errorf("remove a document's blobs: %w", err)
		}
		if _, err := l.db.Exec(ctx, `UPDATE documents SET bytes = 0 WHERE seq = $1`, d.Seq); err != nil {
			return err
		}
	}
	return l.db.Scrub(ctx)
}
