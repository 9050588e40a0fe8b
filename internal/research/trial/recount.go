package trial

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"assay/internal/engine/metrics"
	"assay/internal/platform/store"
)

const ofOrg = ` workspace_id IN (SELECT id FROM workspaces WHERE org = $1)`

// Recount returns the trials that bear on some series today, in every workspace of an
// organisation. A variant that several workspaces tried on the same bars counts once.
// It needs no Closes, as the series must have been tried already.
func Recount(ctx context.Context, db store.Reader, org string, universe []Series) (metrics.Trials, error) {
	marks, err := marksOf(ctx, db, org, universe)
	if err != nil {
		return metrics.Trials{}, fmt.Errorf("recount trials: %w", err)
	}
	var all tally
	byName := map[string][]pool{}
	err = each(ctx, db, `SELECT p.workspace_id, p.id, name, variants, measured, mean, squares, marks
		FROM trial_pools p JOIN trial_marks m ON m.workspace_id = p.workspace_id AND m.pool = p.id WHERE p.`+ofOrg[1:]+` ORDER BY p.workspace_id, p.id`,
		[]any{org}, func(rows *sql.Rows) error {
			var (
				p      pool
				name   string
				stored sql.RawBytes
			)
			err := rows.Scan(&p.workspace, &p.id, &name, &p.count, &p.measured, &p.mean, &p.squares, &stored)
			if slices.ContainsFunc(loadSet(stored), marks.has) {
				byName[name] = append(byName[name], p)
				all.merge(p.tally)
			}
			return err
		})
	for _, twins := range byName {
		if len(twins) > 1 && err == nil {
			var repeats int64
			repeats, err = repeatsAmong(ctx, db, twins)
			all.count -= repeats
		}
	}
	if err != nil {
		return metrics.Trials{}, fmt.Errorf("recount trials: %w", err)
	}
	return all.trials(), nil
}

// marksOf returns the marks of some series in any workspace: their symbols, and the families of every series like them.
func marksOf(ctx context.Context, db store.Reader, org string, universe []Series) (set, error) {
	var marks []uint64
	ours := map[string]set{}
	for _, s := range universe {
		marks, ours[s.Hash] = append(marks, markOf(s.Symbol)), nil
	}
	visit := func(see func(hash string, prints, families set)) error {
		return each(ctx, db, `SELECT hash, prints, families FROM trial_series WHERE`+ofOrg, []any{org}, func(rows *sql.Rows) error {
			var (
				hash             string
				prints, families sql.RawBytes
			)
			err := rows.Scan(&hash, &prints, &families)
			see(hash, loadSet(prints), loadSet(families))
			return err
		})
	}
	holders := map[uint64][]string{}
	err := visit(func(hash string, prints, _ set) {
		if known, is := ours[hash]; is && known == nil {
			ours[hash] = prints
			for _, member := range prints {
				if len(holders[member]) < mostHolders {
					holders[member] = append(holders[member], hash)
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	err = visit(func(hash string, prints, families set) {
		shared := map[string]int{}
		for _, member := range prints {
			for _, holder := range holders[member] {
				shared[holder]++
			}
		}
		_, same := ours[hash]
		if same || slices.ContainsFunc(slices.Collect(maps.Keys(shared)), func(holder string) bool { return alike(ours[holder], prints, shared[holder]) }) {
			marks = append(marks, families...)
		}
	})
	return newSet(marks), err
}

// repeatsAmong returns how many of the variants of some pools on the same bars are in an earlier one of them.
func repeatsAmong(ctx context.Context, db store.Reader, twins []pool) (int64, error) {
	var keys set
	for _, p := range twins {
		err := each(ctx, db, `SELECT members FROM trial_keys WHERE workspace_id = $1 AND pool = $2`, []any{p.workspace, p.id}, func(rows *sql.Rows) error {
			var stored sql.RawBytes
			err := rows.Scan(&stored)
			keys = keys.appendStored(stored)
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	return int64(len(keys) - len(newSet(keys))), nil
}
