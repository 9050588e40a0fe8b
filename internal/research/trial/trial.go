// Package trial counts the distinct variants that a workspace has tried on some
// prices, so that a result can be discounted for the search behind it.
//
// Trials on exactly the same series, up to the same day, form a pool, and a variant
// is counted once in it. A run is charged with its own pool and with each that
// shares a mark with it: a symbol, or a family of series that move alike. Each pool
// remembers those neighbours, so a run costs the same however much was tried before.
package trial

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"assay/internal/engine/metrics"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Series is one symbol of the universe that was traded.
type Series struct {
	Symbol string
	// Hash names its bars, under any symbol.
	Hash string
	// Closes loads the whole of it. It is called only for a series that is new to the workspace.
	Closes func(context.Context) ([]float64, error)
}

// Variant is one thing tried.
type Variant struct {
	// Key is a well-mixed hash that equal variants share.
	Key uint64
	// Sharpe is its annual Sharpe ratio, or NaN.
	Sharpe float64
}

// Entry is a run's trials, ready to be recorded.
type Entry struct {
	workspace, pool string
	through         verb.Day
	symbols         set
	// variants are in order of their keys, without repeats.
	variants []Variant
	// hashes names the universe's series, and prints holds those of the ones not yet
	// known. Both are empty if the pool is known.
	hashes []string
	prints map[string]set
}

// Identify returns the 64-bit hash of a text, which may be stored.
func Identify(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.LittleEndian.Uint64(sum[:])
}

func markOf(symbol string) uint64 { return Identify("symbol " + symbol) }

// Prepare does the part of recording that needs no transaction. Through is the
// last day traded. It takes the variants over.
func Prepare(ctx context.Context, db store.Reader, workspace string, universe []Series, through verb.Day, variants []Variant) (*Entry, error) {
	e := &Entry{workspace: workspace, through: through, variants: distinct(variants)}
	hashes, symbols := make([]string, len(universe)), make([]uint64, len(universe))
	for i, s := range universe {
		hashes[i], symbols[i] = s.Hash, markOf(s.Symbol)
	}
	slices.Sort(hashes)
	sum := sha256.Sum256([]byte(string(through) + strings.Join(hashes, "")))
	e.pool, e.symbols = hex.EncodeToString(sum[:16]), newSet(symbols)

	_, err := store.Get[int64](context.WithoutCancel(ctx), db, `SELECT id FROM trial_pools WHERE workspace_id = $1 AND name = $2`, workspace, e.pool)
	if store.IsNoRows(err) {
		e.hashes = slices.Compact(hashes)
		e.prints, err = newPrints(ctx, db, workspace, universe)
	}
	if err != nil {
		return nil, fmt.Errorf("prepare trials: %w", err)
	}
	return e, nil
}

// Record adds the entry's new variants, and returns all the trials that bear on
// its prices. Those that went past asOf are counted, but their results are left
// out of the variance, which would otherwise tell of later history.
func (e *Entry) Record(ctx context.Context, tx *store.Tx, asOf verb.Day) (metrics.Trials, error) {
	trials, err := e.record(ctx, tx, asOf)
	if err != nil {
		return metrics.Trials{}, fmt.Errorf("record trials: %w", err)
	}
	return trials, nil
}

func (e *Entry) record(ctx context.Context, tx *store.Tx, asOf verb.Day) (none metrics.Trials, err error) {
	if err := tx.Lock(ctx, "trials "+e.workspace); err != nil {
		return none, err
	}
	p, err := e.open(ctx, tx)
	if err != nil {
		return none, err
	}
	if err := p.add(ctx, tx, e.variants); err != nil {
		return none, err
	}
	if err := p.save(ctx, tx); err != nil {
		return none, err
	}
	all, err := p.withNeighbours(ctx, tx, asOf)
	return all.trials(), err
}

// tally counts variants, and sums up the Sharpe ratios of those that have one.
type tally struct {
	count, measured int64
	// squares sums the squared distances from the mean.
	mean, squares float64
}

// merge is the pairwise update of a variance, which loses no digits to a large mean.
func (t *tally) merge(other tally) {
	t.count += other.count
	if other.measured > 0 {
		step, share := other.mean-t.mean, float64(other.measured)/float64(t.measured+other.measured)
		t.squares += other.squares + float64(step*step*float64(t.measured)*share)
		t.mean += float64(step * share)
		t.measured += other.measured
	}
}

func (t *tally) trials() metrics.Trials {
	return metrics.Trials{Count: int(t.count), Variance: t.squares / float64(max(t.measured-1, 1))}
}
