package market

import (
	"context"

	"assay/internal/engine/series"
	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Adopted is the reply of a verb that stores bars from elsewhere. It names no day, as an as_of may hide it.
type Adopted struct {
	Symbol   string          `json:"symbol"`
	Interval series.Interval `json:"interval"`
	Source   string          `json:"source"`
	Hash     string          `json:"hash"`
}

// Adopt stores bars under a Ref's symbol, source and currency, as an import does, and commits the call.
// They extend the stored series where their overlap agrees, and otherwise need replace.
func (s *Service) Adopt(ctx context.Context, call *verb.Call, ref Ref, bars *series.Series, replace bool) (Adopted, error) {
	k, next := key{ref.Symbol, bars.Interval}, version{describe(ref, bars), bars}
	stored, err := selectRefs(ctx, s.db, call.Workspace, []string{k.symbol})
	if err != nil {
		return Adopted{}, err
	}
	c := &change{key: k, before: stored[k]}
	if c.before.Hash != "" && !replace {
		old, err := s.stored(ctx, call.Org, c.before.Hash, series.AllColumns)
		if err == nil {
			next, err = version{c.before, old}.extend(next)
		}
		if fault.Code(err) == series.ConflictCode {
			return Adopted{}, fault.Conflict(series.ConflictCode,
				"These bars do not continue the stored series of %s: it has another source, or a split or a dividend has restated it. Set replace to store them in its place.", k.symbol).At("replace")
		} else if err != nil {
			return Adopted{}, err
		}
	}
	c.after, c.data = next.Ref, next.bars.Encode()
	c.after.Hash = blob.Hash(c.data)
	defer s.sweep(ctx, call.Org)
	return verb.Commit(ctx, call, func(tx *store.Tx) (out Adopted, err error) {
		if err := lock(ctx, tx, call.Org); err != nil {
			return out, err
		}
		if stored, err = selectRefs(ctx, tx, call.Workspace, []string{k.symbol}); err != nil {
			return out, err
		} else if stored[k].Hash != c.before.Hash {
			return out, fault.Conflict("series_changed", "Another call has just changed %s; try again.", k.symbol)
		}
		if err := s.mayStore(ctx, tx, call, len(c.data)); err != nil {
			return out, err
		}
		return Adopted{k.symbol, k.interval, ref.Source, c.after.Hash}, (&job{Service: s, call: call, changes: []*change{c}}).write(ctx, tx)
	})
}
