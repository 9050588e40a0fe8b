package library

import (
	"context"
	"encoding/json"
	"fmt"

	"assay/internal/documents/vocabulary"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Kind is what a generation changed.
type Kind string

// The kinds.
const (
	Ingested      Kind = "ingested"
	Deleted       Kind = "deleted"
	AccessChanged Kind = "access_changed"
	Corrected     Kind = "corrected"
	Resolved      Kind = "resolved"
	Merged        Kind = "entities_merged"
	PackApplied   Kind = "pack_applied"
)

// Generation is one change to a workspace's documents.
type Generation struct {
	Seq    int64
	ID     string
	At     store.Time
	Caller string
	Kind   Kind
	Change
}

// Change is what a generation did.
type Change struct {
	// Documents are those that it touched. A caller sees the generation only if it may read them all.
	Documents []int64 `json:"documents,omitempty"`
	// Fact is the one that was corrected to Value, or that won over those Overruled.
	Fact      int64   `json:"fact,omitempty"`
	Value     string  `json:"value,omitempty"`
	Overruled []int64 `json:"overruled,omitempty"`
	Reason    string  `json:"reason,omitempty"`
	// Entities holds one key of each of two entities that are the same.
	Entities []string         `json:"entities,omitempty"`
	Pack     *vocabulary.Pack `json:"pack,omitempty"`
}

// Lock makes a transaction the only one that changes a workspace's documents, so that generations commit in order.
func Lock(ctx context.Context, tx *store.Tx, workspace string) error {
	return tx.Lock(ctx, "documents "+workspace)
}

// Hold takes the Lock, and refuses if one of some documents has been erased since the call read it.
func Hold(ctx context.Context, tx *store.Tx, workspace string, documents []int64) error {
	if err := Lock(ctx, tx, workspace); err != nil {
		return err
	}
	for _, seq := range documents {
		var id string
		var erased int64
		if err := tx.QueryRow(ctx, `SELECT id, erased FROM documents WHERE seq = $1`, seq).Scan(&id, &erased); err != nil {
			return fmt.Errorf("read a document: %w", err)
		}
		if erased != 0 {
			return noDocument(id)
		}
	}
	return nil
}

// Record adds a generation, holding the documents that it is about.
func Record(ctx context.Context, tx *store.Tx, call *verb.Call, kind Kind, change Change) (*Generation, error) {
	if err := Hold(ctx, tx, call.Workspace, change.Documents); err != nil {
		return nil, err
	}
	g := &Generation{ID: store.NewID("gen", call.Now), At: store.At(call.Now), Caller: call.Caller.KeyID, Kind: kind, Change: change}
	return g, g.insert(ctx, tx, call.Workspace)
}

// RecordPack adds a pack that has been checked against a view's. It refuses if another has been applied since.
func RecordPack(ctx context.Context, tx *store.Tx, call *verb.Call, checked *View, pack *vocabulary.Pack) (*Generation, error) {
	g, err := Record(ctx, tx, call, PackApplied, Change{Pack: pack})
	if err != nil {
		return nil, err
	}
	var since int64
	if n := len(checked.Generations); n > 0 {
		since = checked.Generations[n-1].Seq
	}
	packs, err := readGenerations(ctx, tx, call.Workspace, `kind = $2 AND seq > $3`, PackApplied, since)
	if len(packs) > 1 {
		err = fault.Conflict("vocabulary_changed", "Another pack was applied meanwhile; send this one again.")
	}
	return g, err
}

func (g *Generation) insert(ctx context.Context, tx *store.Tx, workspace string) error {
	detail, err := json.Marshal(g.Change)
	if err == nil {
		err = tx.QueryRow(ctx, `INSERT INTO document_generations (id, workspace_id, at, caller, kind, detail)
			VALUES ($1, $2, $3, $4, $5, $6) RETURNING seq`, g.ID, workspace, g.At, g.Caller, g.Kind, detail).Scan(&g.Seq)
	}
	if err != nil {
		return fmt.Errorf("record a generation: %w", err)
	}
	return nil
}

// readGenerations returns a workspace's generations that meet a condition on the arguments from $2, oldest first.
func readGenerations(ctx context.Context, r store.Reader, workspace, condition string, args ...any) ([]*Generation, error) {
	rows, err := r.Query(ctx, `SELECT seq, id, at, caller, kind, detail FROM document_generations
		WHERE workspace_id = $1 AND `+condition+` ORDER BY seq`, append([]any{workspace}, args...)...)
	if err != nil {
		return nil, fmt.Errorf("read generations: %w", err)
	}
	defer rows.Close()
	var all []*Generation
	for rows.Next() {
		g, detail := new(Generation), []byte(nil)
		if err = rows.Scan(&g.Seq, &g.ID, &g.At, &g.Caller, &g.Kind, &detail); err == nil {
			err = json.Unmarshal(detail, &g.Change)
		}
		if err != nil {
			return nil, fmt.Errorf("read a generation: %w", err)
		}
		all = append(all, g)
	}
	return all, rows.Err()
}
