package app

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"assay/internal/documents/library"
	"assay/internal/platform/blob"
	"assay/internal/platform/store"
)

// This file knows every row that names a blob. A space is an organisation's
// name, or that and a "+" and the id of the one thing whose blobs it holds.

// orgBlobs selects the blobs that rows name in their organisation's own space. A new kind of row must be added here.
const orgBlobs = `SELECT org, hash FROM (
	SELECT org, hash FROM series_versions
	UNION ALL SELECT org, inputs_hash FROM backtests WHERE inputs IS NULL
	UNION ALL SELECT org, orders_hash FROM backtests WHERE orders IS NULL
	UNION ALL SELECT org, facts_hash FROM backtests WHERE facts_hash <> ''
	UNION ALL SELECT org, facts_hash FROM sweeps WHERE facts_hash <> ''
	UNION ALL SELECT org, cells_hash FROM sweeps WHERE cells IS NULL
	UNION ALL SELECT org, hash FROM skill_results WHERE hash <> '') named`

type orgBlob struct{ Org, Hash string }

// blobNames says which blobs a database's rows name. A space of a kind that it does not know is kept whole.
func blobNames(r store.Reader) blob.Names {
	return func(ctx context.Context, space string) (func(string) bool, error) {
		org, id, _ := strings.Cut(space, "+")
		kind, _, _ := strings.Cut(id, "_")
		kept, err := true, error(nil)
		switch kind {
		case "":
			return namedByOrg(ctx, r, org)
		case "upl":
			kept, err = store.Get[bool](ctx, r, `SELECT EXISTS (SELECT 1 FROM uploads WHERE org = $1 AND files LIKE $2)`, org, "%"+id+"%")
		case "doc":
			kept, err = documentIsKept(ctx, r, org, id)
		case "shr":
			kept, err = store.Get[bool](ctx, r, `SELECT EXISTS (SELECT 1 FROM run_shares WHERE id = $1)`, id)
		}
		return func(string) bool { return kept }, err
	}
}

func namedByOrg(ctx context.Context, r store.Reader, org string) (func(string) bool, error) {
	known, err := store.Get[bool](ctx, r, `SELECT EXISTS (SELECT 1 FROM organisations WHERE name = $1)`, org)
	if err != nil {
		return nil, err
	}
	// These come first, since a run that finishes meanwhile is then among the rows.
	awaited, err := awaitedInputs(ctx, r, org)
	if err != nil {
		return nil, err
	}
	blobs, err := store.Select[orgBlob](ctx, r, orgBlobs+` WHERE org = $1`, org)
	named := make(map[string]bool, len(blobs))
	for _, b := range blobs {
		named[b.Hash] = true
	}
	return func(hash string) bool { return !known || named[hash] || strings.Contains(awaited, hash) }, err
}

// awaitedInputs returns the inputs of an organisation's unfinished runs, which name the files and facts that those are still to read.
func awaitedInputs(ctx context.Context, r store.Reader, org string) (string, error) {
	inputs, err := store.Select[string](ctx, r, `SELECT input FROM runs WHERE org = $1 AND finished_at = 0`, org)
	return strings.Join(inputs, " "), err
}

// documentIsKept reports whether a document is stored, or is a file that an unfinished run is still to read.
func documentIsKept(ctx context.Context, r store.Reader, org, id string) (bool, error) {
	erased, err := store.Select[int64](ctx, r, `SELECT erased FROM documents WHERE id = $1`, id)
	if err != nil || len(erased) > 0 {
		return err != nil || erased[0] == 0, err
	}
	awaited, err := awaitedInputs(ctx, r, org)
	return strings.Contains(awaited, id), err
}

// neededBlobs visits the blobs without which a stored series, result or document could not be read.
func neededBlobs(ctx context.Context, r store.Reader, visit func(space, hash string)) error {
	blobs, err := store.Select[orgBlob](ctx, r, orgBlobs)
	if err != nil {
		return fmt.Errorf("list blobs: %w", err)
	}
	for _, b := range blobs {
		visit(b.Org, b.Hash)
	}
	rows, err := r.Query(ctx, `SELECT org, id, detail FROM documents WHERE added > 0 AND erased = 0`)
	if err != nil {
		return fmt.Errorf("list documents: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		var org, id string
		var encoded []byte
		var detail library.Detail
		if err := rows.Scan(&org, &id, &encoded); err != nil {
			return fmt.Errorf("list documents: %w", err)
		}
		if err := json.Unmarshal(encoded, &detail); err != nil {
			return fmt.Errorf("read the document %s: %w", id, err)
		}
		for _, hash := range []string{detail.SHA256, detail.Text, detail.Passages} {
			visit(library.Space(org, id), hash)
		}
	}
	return rows.Err()
}

// collectEvery is how often one of an install's processes looks for unnamed blobs.
const collectEvery = 24 * time.Hour

// CollectBlobs removes blobs that no row names, unless a process has done so lately.
func (a *App) CollectBlobs(ctx context.Context, now time.Time) error {
	// The organisations' age spares a new install the write.
	const due = ` WHERE collected_at <= $1 AND EXISTS (SELECT 1 FROM organisations WHERE created_at <= $1)`
	before := store.At(now.Add(-collectEvery))
	if isDue, err := store.Get[bool](ctx, a.db, `SELECT EXISTS (SELECT 1 FROM install`+due+`)`, before); err != nil || !isDue {
		return err
	}
	if claimed, err := a.db.Exec(ctx, `UPDATE install SET collected_at = $2`+due, before, store.At(now)); err != nil || claimed == 0 {
		return err
	}
	return a.blobs.Collect(ctx, blobNames(a.db), now)
}
