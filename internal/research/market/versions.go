package market

import (
	"context"
	"fmt"
	"slices"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// A version is kept while a symbol stands for it or a run has pinned it. Every
// change to versions holds the organisation's lock, as its workspaces share blobs.

// rememberedPins is how many pinned versions a process knows without asking the database.
const rememberedPins = 1 << 16

// pin names a version that a run may have used. Pins are never taken back.
type pin struct{ workspace, hash string }

// lock holds off other writers of an organisation's series until the transaction ends.
func lock(ctx context.Context, tx *store.Tx, org string) error {
	return tx.Lock(ctx, "series "+org)
}

func (s *Service) arePinned(workspace string, refs []Ref) bool {
	return !slices.ContainsFunc(refs, func(ref Ref) bool { return !s.pins.Contains(pin{workspace, ref.Hash}) })
}

// findAndPin looks the series up under the lock, so that none is released before it is pinned.
func (s *Service) findAndPin(ctx context.Context, workspace string, find func(store.Reader) (Resolved, error)) (found Resolved, err error) {
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		org, err := store.Get[string](ctx, tx, `SELECT org FROM workspaces WHERE id = $1`, workspace)
		if err == nil {
			err = lock(ctx, tx, org)
		}
		if err == nil {
			found, err = find(tx)
		}
		for some := range slices.Chunk(found.Refs, rowsPerStatement) {
			args, hashes := store.Args{workspace}, make([]any, len(some))
			for i, ref := range some {
				hashes[i] = ref.Hash
			}
			list := args.List(hashes...)
			if err == nil {
				_, err = tx.Exec(ctx, `UPDATE series_versions SET pinned = TRUE WHERE workspace_id = $1 AND NOT pinned AND hash IN `+list, args...)
			}
		}
		return err
	})
	if err != nil {
		return Resolved{}, fmt.Errorf("pin series: %w", err)
	}
	for _, ref := range found.Refs {
		s.pins.Add(pin{workspace, ref.Hash}, struct{}{})
	}
	return found, nil
}

// release forgets the versions that a workspace no longer needs. Their blobs are
// left for sweep, since the transaction may yet roll back.
func release(ctx context.Context, tx *store.Tx, workspace string) error {
	const unused = ` FROM series_versions WHERE workspace_id = $1 AND NOT pinned AND hash NOT IN (SELECT hash FROM series WHERE workspace_id = $1)`
	_, err := tx.Exec(ctx, `INSERT INTO series_released (org, hash) SELECT org, hash`+unused+` ON CONFLICT DO NOTHING`, workspace)
	if err == nil {
		_, err = tx.Exec(ctx, `DELETE`+unused, workspace)
	}
	if err != nil {
		return fmt.Errorf("release series versions: %w", err)
	}
	return nil
}

// sweep removes the released blobs that no workspace of an organisation holds.
// It follows a committed call, which its failure does not undo: whatever it
// leaves is still listed, and goes with the next sweep.
func (s *Service) sweep(ctx context.Context, org string) {
	_ = s.db.Write(ctx, func(tx *store.Tx) error {
		if err := lock(ctx, tx, org); err != nil {
			return err
		}
		hashes, err := store.Select[string](ctx, tx, `SELECT hash FROM series_released
			WHERE org = $1 AND hash NOT IN (SELECT hash FROM series_versions WHERE org = $1)`, org)
		for i := 0; i < len(hashes) && err == nil; i++ {
			err = s.blobs.Delete(ctx, org, hashes[i])
		}
		if err == nil {
			_, err = tx.Exec(ctx, `DELETE FROM series_released WHERE org = $1`, org)
		}
		return err
	})
}

// restore writes any blob that is not there, such as one that was swept after
// an import found it. The caller holds the lock, so from here on none can go.
func (j *job) restore(ctx context.Context) error {
	for _, c := range j.changes {
		content, err := j.blobs.Reader(ctx, j.call.Org, c.after.Hash)
		if err == nil {
			err = content.Close()
		} else {
			_, err = j.blobs.Put(ctx, j.call.Org, c.data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mayBeSwept reports whether an error is that of reading a version just after another call removed it.
func mayBeSwept(err error) bool { return fault.Code(err) == "blob_unavailable" }

// readAttempts bounds the reads of a symbol whose version is replaced between its look-up and its load.
const readAttempts = 3

// Reread looks up and loads series that are not pinned, and does so again if one was removed in between.
func Reread[T any](read func() (T, error)) (out T, err error) {
	for range readAttempts {
		if out, err = read(); !mayBeSwept(err) {
			break
		}
	}
	return out, err
}
