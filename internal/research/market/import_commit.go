package market

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"assay/internal/platform/quota"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// commit stores every change in one transaction.
//
// The series are worked out and made durable first, with no lock held. Any that
// another call changed meanwhile is worked out again under the lock, so neither
// call's bars are lost.
func (j *job) commit(ctx context.Context, reply func() ImportOutput) (ImportOutput, error) {
	if err := j.prepare(ctx, j.db); err != nil && !mayBeSwept(err) {
		return ImportOutput{}, err
	}
	out, err := verb.Commit(ctx, j.call, func(tx *store.Tx) (out ImportOutput, err error) {
		if err := lock(ctx, tx, j.call.Org); err != nil {
			return out, err
		}
		if err := j.prepare(ctx, tx); err != nil {
			return out, err
		}
		return reply(), j.write(ctx, tx)
	})
	if err == nil && j.displaces() {
		j.sweep(ctx, j.call.Org)
	}
	return out, err
}

// write makes the symbols stand for their new versions. The caller holds the lock.
func (j *job) write(ctx context.Context, tx *store.Tx) error {
	err := j.restore(ctx)
	if err == nil {
		err = j.insert(ctx, tx)
	}
	if err == nil && j.displaces() {
		err = release(ctx, tx, j.call.Workspace)
	}
	return err
}

// displaces reports whether the import puts a new version in the place of a stored one.
func (j *job) displaces() bool {
	return slices.ContainsFunc(j.changes, func(c *change) bool { return c.before.Hash != "" && c.before.Hash != c.after.Hash })
}

// prepare plans each change that is not yet planned on what is now stored, and makes its blob durable.
func (j *job) prepare(ctx context.Context, db store.Reader) error {
	symbols := make([]string, len(j.changes))
	for i, c := range j.changes {
		symbols[i] = c.symbol
	}
	stored, err := selectRefs(ctx, db, j.call.Workspace, symbols)
	if err != nil {
		return err
	}
	if err := j.checkIntervals(stored); err != nil {
		return err
	}
	due := slices.DeleteFunc(slices.Clone(j.changes), func(c *change) bool { return c.outcome != "" && c.before == stored[c.key] })
	size := func(i int) int64 { return due[i].size() }
	if err := each(ctx, len(due), size, func(i int) error { return j.plan(ctx, due[i], stored[due[i].key]) }); err != nil {
		return err
	}
	var adding int64
	for _, c := range j.changes {
		if c.after.Hash == "" || c.after.Hash != c.before.Hash {
			adding += int64(len(c.data))
		}
	}
	if err := j.quotas.Check(ctx, db, j.call, quota.StoredBytes, adding); err != nil || len(due) == 0 {
		return err
	}
	batch := j.blobs.Batch(j.call.Org)
	err = each(ctx, len(due), size, func(i int) (err error) {
		c := due[i]
		switch c.after.Hash, err = batch.Put(ctx, c.data); {
		case c.before.Hash == "":
			c.outcome = "created"
		case c.before == c.after:
			c.outcome = "unchanged"
		case j.replace:
			c.outcome = "replaced"
		default:
			c.outcome = "extended"
		}
		return err
	})
	return errors.Join(err, batch.Sync())
}

func (j *job) insert(ctx context.Context, tx *store.Tx) error {
	for changes := range slices.Chunk(j.changes, insertedRows) {
		var refArgs, versionArgs store.Args
		refs, versions := make([]string, len(changes)), make([]string, len(changes))
		for i, c := range changes {
			r := c.after
			refs[i] = refArgs.List(j.call.Workspace, r.Symbol, string(r.Interval), r.Hash, r.Source, string(r.Adjustment),
				r.Currency, r.Count, r.First, r.Last, j.fetched)
			versions[i] = versionArgs.List(j.call.Workspace, r.Hash, j.call.Org, len(c.data), store.At(j.call.Now))
		}
		if _, err := tx.Exec(ctx, `INSERT INTO series_versions (workspace_id, hash, org, bytes, created_at)
			VALUES `+strings.Join(versions, ", ")+` ON CONFLICT DO NOTHING`, versionArgs...); err != nil {
			return fmt.Errorf("insert series versions: %w", err)
		}
		if _, err := tx.Exec(ctx, `INSERT INTO series (workspace_id, `+refColumns+`) VALUES `+strings.Join(refs, ", ")+`
			ON CONFLICT (workspace_id, symbol, bar_interval) DO UPDATE SET hash = excluded.hash, source = excluded.source,
				adjustment = excluded.adjustment, currency = excluded.currency, bars = excluded.bars,
				first_bar = excluded.first_bar, last_bar = excluded.last_bar, fetched = excluded.fetched`, refArgs...); err != nil {
			return fmt.Errorf("insert series: %w", err)
		}
	}
	return nil
}

// insertedRows is how many series one statement writes.
const insertedRows = 20
