package trial

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"math/bits"
	"slices"

	"assay/internal/platform/store"
)

// A pool's keys lie in a few sorted segments, each several times the size of the
// next, so that adding keys rewrites few old ones. A segment is cut into pages by
// the keys' leading bits, so that looking one up reads one page of each segment.
const (
	// pageKeys is the average size of a page.
	pageKeys = 2048
	// growth is the least ratio between the sizes of two segments.
	growth = 2
	// smallKeys is the size below which a segment is always merged into.
	smallKeys = 128
)

// segment is a number of keys, in the rows of trial_keys from page First on.
type segment struct {
	First int64 `json:"first"`
	Keys  int   `json:"keys"`
}

func (s segment) pages() int64 { return int64(s.Keys/pageKeys + 1) }

// page returns the page that would hold a key. It rises with the key.
func (s segment) page(key uint64) int64 {
	offset, _ := bits.Mul64(key, uint64(s.pages()))
	return s.First + int64(offset)
}

// distinct sorts variants by key, and drops repeats.
func distinct(variants []Variant) []Variant {
	slices.SortFunc(variants, func(a, b Variant) int { return cmp.Compare(a.Key, b.Key) })
	return slices.CompactFunc(variants, func(a, b Variant) bool { return a.Key == b.Key })
}

// add stores and tallies those of some distinct variants that the pool lacks.
func (p *pool) add(ctx context.Context, tx *store.Tx, variants []Variant) error {
	known, err := p.known(ctx, tx, variants)
	if err != nil {
		return err
	}
	keys := make(set, 0, len(variants))
	for i, v := range variants {
		if known[i] {
			continue
		}
		one := tally{count: 1, measured: 1, mean: v.Sharpe}
		if math.IsNaN(v.Sharpe) {
			one.measured = 0
		}
		keys = append(keys, v.Key)
		p.merge(one)
	}
	if len(keys) == 0 {
		return nil
	}
	return p.push(ctx, tx, keys)
}

// known marks the variants that the pool has, reading only the pages that could hold them.
func (p *pool) known(ctx context.Context, tx *store.Tx, variants []Variant) ([]bool, error) {
	var pages []int64
	for _, s := range p.segments {
		for _, v := range variants {
			if page := s.page(v.Key); len(pages) == 0 || pages[len(pages)-1] != page {
				pages = append(pages, page)
			}
		}
	}
	known := make([]bool, len(variants))
	for some := range slices.Chunk(pages, idsPerStatement) {
		args := store.Args{p.workspace, p.id}
		list := args.List(arguments(some, func(page int64) any { return page })...)
		var keys set
		err := each(ctx, tx, `SELECT members FROM trial_keys WHERE workspace_id = $1 AND pool = $2 AND page IN `+list, args, func(rows *sql.Rows) error {
			var stored sql.RawBytes
			if err := rows.Scan(&stored); err != nil {
				return err
			}
			keys = keys[:0].appendStored(stored)
			i, _ := slices.BinarySearchFunc(variants, keys[0], func(v Variant, key uint64) int { return cmp.Compare(v.Key, key) })
			for k := 0; i < len(variants) && k < len(keys); {
				if variants[i].Key > keys[k] {
					k++
				} else {
					known[i] = known[i] || variants[i].Key == keys[k]
					i++
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return known, nil
}

// push stores new keys as the last segment, together with those that are not much larger.
func (p *pool) push(ctx context.Context, tx *store.Tx, keys set) error {
	var first int64
	for len(p.segments) > 0 {
		last := p.segments[len(p.segments)-1]
		if last.Keys >= max(growth*len(keys), smallKeys) {
			first = last.First + last.pages()
			break
		}
		const from = ` FROM trial_keys WHERE workspace_id = $1 AND pool = $2 AND page >= $3`
		older, args := make(set, 0, last.Keys), []any{p.workspace, p.id, last.First}
		err := each(ctx, tx, `SELECT members`+from+` ORDER BY page`, args, func(rows *sql.Rows) error {
			var stored sql.RawBytes
			err := rows.Scan(&stored)
			older = older.appendStored(stored)
			return err
		})
		if err == nil {
			_, err = tx.Exec(ctx, `DELETE`+from, args...)
		}
		if err != nil {
			return err
		}
		keys, p.segments = keys.union(older), p.segments[:len(p.segments)-1]
	}

	s := segment{First: first, Keys: len(keys)}
	p.segments = append(p.segments, s)
	for len(keys) > 0 {
		page, n := s.page(keys[0]), 1
		for n < len(keys) && s.page(keys[n]) == page {
			n++
		}
		if _, err := tx.Exec(ctx, `INSERT INTO trial_keys (workspace_id, pool, page, members) VALUES ($1, $2, $3, $4)`,
			p.workspace, p.id, page, keys[:n].stored()); err != nil {
			return err
		}
		keys = keys[n:]
	}
	return nil
}
