package library

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

const inForce = `workspace_id = $1 AND added > 0 AND replaced = 0 AND erased = 0 AND `

// Twin returns the document in force that has the same content and principals as another, or nil.
// One under another external id is another document, since each is kept in step with its own source.
func Twin(ctx context.Context, r store.Reader, workspace string, d *Document) (*Document, error) {
	twins, err := readDocuments(ctx, r, `detail`, inForce+`content = $2 AND principals = $3 AND $4 IN ('', external_id)`,
		workspace, d.Content, strings.Join(d.Principals, ","), d.ExternalID)
	if len(twins) == 0 {
		return nil, err
	}
	return twins[0], err
}

// Predecessors returns the documents that a caller would replace by using an external id.
// One that the caller may not read is left alone, as if it were not there.
func Predecessors(ctx context.Context, r store.Reader, caller *access.Caller, workspace, externalID string) ([]*Document, error) {
	if externalID == "" {
		return nil, nil
	}
	all, err := readDocuments(ctx, r, `detail`, inForce+`external_id = $2`, workspace, externalID)
	return slices.DeleteFunc(all, func(d *Document) bool { return !d.OpenTo(caller) }), err
}

// Publish makes a staged document part of a new generation, in place of any earlier version, and returns those.
func Publish(ctx context.Context, tx *store.Tx, call *verb.Call, d *Document) (generation string, replaced []*Document, err error) {
	g, err := Record(ctx, tx, call, Ingested, Change{Documents: []int64{d.Seq}})
	if err != nil {
		return "", nil, err
	}
	if replaced, err = Predecessors(ctx, tx, call.Caller, call.Workspace, d.ExternalID); err != nil {
		return "", nil, err
	}
	if _, err := tx.Exec(ctx, `UPDATE documents SET added = $1 WHERE seq = $2`, g.Seq, d.Seq); err != nil {
		return "", nil, fmt.Errorf("publish a document: %w", err)
	}
	for _, old := range replaced {
		if _, err := tx.Exec(ctx, `UPDATE documents SET replaced = $1 WHERE seq = $2`, g.Seq, old.Seq); err != nil {
			return "", nil, fmt.Errorf("replace a document: %w", err)
		}
		// Today's access governs every generation, so whoever the new version leaves out loses the old ones too.
		if _, err := tx.Exec(ctx, `UPDATE documents SET principals = $1 WHERE workspace_id = $2 AND external_id = $3 AND principals = $4 AND replaced > 0`,
			strings.Join(d.Principals, ","), call.Workspace, d.ExternalID, strings.Join(old.Principals, ",")); err != nil {
			return "", nil, fmt.Errorf("pass access on: %w", err)
		}
		if g, err = carryCorrections(ctx, tx, call, old, d, g); err != nil {
			return "", nil, err
		}
	}
	return g.ID, replaced, nil
}

// carryCorrections corrects a new version's facts as the old one's were, wherever it still prints
// the same value at the same address. It returns the latest generation.
func carryCorrections(ctx context.Context, tx *store.Tx, call *verb.Call, old, next *Document, latest *Generation) (*Generation, error) {
	corrections, err := readGenerations(ctx, tx, call.Workspace, `kind = $2 AND seq > $3`, Corrected, old.Added)
	if err != nil {
		return nil, err
	}
	for _, g := range corrections {
		if g.Documents[0] != old.Seq {
			continue
		}
		was, err := readFacts(ctx, tx, `id = $1`, g.Fact)
		if err != nil || len(was) == 0 {
			return nil, fmt.Errorf("read corrected fact %d: %w", g.Fact, err)
		}
		subject := slices.Index(next.Subjects, old.Subjects[was[0].Subject])
		if len(old.Subjects) == 1 && len(next.Subjects) == 1 {
			subject = 0
		} else if subject < 0 {
			continue
		}
		candidates, err := readFacts(ctx, tx, `subject = $1 AND term = $2`, next.Key(subject), was[0].Term)
		if err != nil {
			return nil, err
		}
		for _, f := range candidates {
			if f.Period != was[0].Period || f.Value != was[0].Value || !slices.Equal(f.Qualifiers, was[0].Qualifiers) {
				continue
			}
			carried := *g
			carried.ID, carried.Documents, carried.Fact = store.NewID("gen", call.Now), []int64{next.Seq}, f.Key
			if latest, err = &carried, carried.insert(ctx, tx, call.Workspace); err != nil {
				return nil, err
			}
		}
	}
	return latest, nil
}

// SetPrincipals changes who may read a document, in every generation.
func SetPrincipals(ctx context.Context, tx *store.Tx, call *verb.Call, d *Document, principals []string) (*Generation, error) {
	g, err := Record(ctx, tx, call, AccessChanged, Change{Documents: []int64{d.Seq}})
	if err == nil {
		_, err = tx.Exec(ctx, `UPDATE documents SET principals = $1 WHERE seq = $2`, strings.Join(principals, ","), d.Seq)
	}
	return g, err
}
