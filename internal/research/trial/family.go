package trial

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"

	"assay/internal/engine/formula"
	"assay/internal/platform/store"
	"assay/internal/research/internal/parallel"
)

// A series is recognised by its landmarks: the bars that move further than any
// near them. Which bars those are survives rescaling, rounding, a little noise,
// other dates, and bars added or cut. A print hashes the directions of a few
// landmarks in a row and the distances between them.
const (
	// reach is how many bars on each side a landmark stands out from.
	reach = 4
	// printLandmarks is the number of landmarks in a print.
	printLandmarks = 9
	// leastBars is the length below which two series could move alike by chance.
	leastBars = 20
	// mostPrints bounds a series' prints. The lowest are kept, so copies keep the same ones.
	mostPrints = 256
	// likeShare is the part of their prints that two series of one family share, at least.
	likeShare = 0.04
	// mostHolders bounds the series compared for one print, so that a universe of copies costs no more than any other.
	mostHolders = 32
)

// prints returns a series' prints.
func prints(closes []float64) set {
	// Seven digits keep rounding from breaking a tie one way in a series, and the other way in its copy.
	moves := make([]float32, max(len(closes)-1, 0))
	for i := range moves {
		moves[i] = float32(max(closes[i+1], closes[i]) / min(closes[i+1], closes[i]))
	}
	var steps, all []uint64
	previous := 0
	for i := reach; i < len(moves)-reach; i++ {
		stands := true
		for k := 1; k <= reach && stands; k++ {
			stands = moves[i] > moves[i-k] && moves[i] >= moves[i+k]
		}
		if !stands {
			continue
		}
		step := uint64(i-previous) << 1
		if closes[i+1] > closes[i] {
			step++
		}
		if steps, previous = append(steps, step), i; len(steps) >= printLandmarks {
			recent := steps[len(steps)-printLandmarks:]
			hash := recent[0] & 1
			for _, step := range recent[1:] {
				hash = formula.Mix(hash, step)
			}
			all = append(all, hash)
		}
		i += reach
	}
	if len(steps) < 2*printLandmarks && len(moves) >= leastBars {
		// A short series has too few landmarks, and is known by the direction of every bar.
		var hash uint64
		for i := range moves {
			hash = formula.MixNumber(hash, float64(cmp.Compare(closes[i+1], closes[i])))
		}
		all = append(all, hash, formula.Mix(hash, 0))
	}
	all = newSet(all)
	return slices.Clone(all[:min(len(all), mostPrints)])
}

// alike reports whether two series that share so many prints are of one family.
// Where one has lost prints to the bound, only those below its highest could be shared.
func alike(a, b set, shared int) bool {
	comparable := func(s, other set) int {
		if len(other) < mostPrints {
			return len(s)
		}
		n, _ := slices.BinarySearch(s, other[len(other)-1])
		return n
	}
	fewest := min(comparable(a, b), comparable(b, a))
	return shared >= 2 && float64(shared) >= likeShare*float64(fewest)
}

// knownFamilies returns the families of those of some series that the workspace has tried.
func knownFamilies(ctx context.Context, r store.Reader, workspace string, hashes []string) (map[string]set, error) {
	known := map[string]set{}
	for some := range slices.Chunk(hashes, idsPerStatement) {
		args := store.Args{workspace}
		list := args.List(arguments(some, func(hash string) any { return hash })...)
		err := each(ctx, r, `SELECT hash, families FROM trial_series WHERE workspace_id = $1 AND hash IN `+list, args, func(rows *sql.Rows) error {
			var (
				hash     string
				families []byte
			)
			err := rows.Scan(&hash, &families)
			known[hash] = loadSet(families)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return known, nil
}

// newPrints returns the prints of the series that the workspace has not tried.
func newPrints(ctx context.Context, r store.Reader, workspace string, universe []Series) (map[string]set, error) {
	hashes := make([]string, len(universe))
	for i, s := range universe {
		hashes[i] = s.Hash
	}
	known, err := knownFamilies(ctx, r, workspace, hashes)
	if err != nil {
		return nil, err
	}
	all := make([]set, len(universe))
	err = parallel.Each(ctx, len(universe), func(i int) error {
		if known[hashes[i]] != nil {
			return nil
		}
		closes, err := universe[i].Closes(ctx)
		all[i] = prints(closes)
		return err
	})
	found := map[string]set{}
	for i, hash := range hashes {
		found[hash] = all[i]
	}
	return found, err
}

// families returns those of the entry's series. A series not tried before joins
// those of each series that it is like, and founds one unless another new series has.
func (e *Entry) families(ctx context.Context, tx *store.Tx) (set, error) {
	families, err := knownFamilies(ctx, tx, e.workspace, e.hashes)
	if err != nil {
		return nil, err
	}
	fresh := slices.DeleteFunc(slices.Clone(e.hashes), func(hash string) bool { return families[hash] != nil })
	if len(fresh) > 0 {
		if err := e.adopt(ctx, tx, fresh, families); err != nil {
			return nil, err
		}
	}
	return newSet(slices.Concat(slices.Collect(maps.Values(families))...)), nil
}

// adopt finds and stores the families of series that are new, holding them against
// the earlier ones and each other.
func (e *Entry) adopt(ctx context.Context, tx *store.Tx, fresh []string, families map[string]set) error {
	// holders chains the fresh series that have each print: an entry names one, and the entry before.
	type holder struct{ series, before int32 }
	latest, holders := make(map[uint64]int32, len(fresh)*mostPrints), make([]holder, 1, 1+len(fresh)*mostPrints)
	like := func(theirs set) (found []string) {
		shared := map[int32]int{}
		for _, hash := range theirs {
			for at, n := latest[hash], 0; at != 0 && n < mostHolders; at, n = holders[at].before, n+1 {
				shared[holders[at].series]++
			}
		}
		for i, count := range shared {
			if alike(e.prints[fresh[i]], theirs, count) {
				found = append(found, fresh[i])
			}
		}
		return found
	}
	for i, hash := range fresh {
		for _, other := range like(e.prints[hash]) {
			families[hash] = families[hash].union(families[other])
		}
		if families[hash] == nil {
			families[hash] = set{Identify("series " + hash)}
		}
		for _, member := range e.prints[hash] {
			holders = append(holders, holder{int32(i), latest[member]})
			latest[member] = int32(len(holders) - 1)
		}
	}
	err := each(ctx, tx, `SELECT prints, families FROM trial_series WHERE workspace_id = $1`, []any{e.workspace}, func(rows *sql.Rows) error {
		var theirPrints, theirFamilies sql.RawBytes
		err := rows.Scan(&theirPrints, &theirFamilies)
		for _, hash := range like(loadSet(theirPrints)) {
			families[hash] = families[hash].union(loadSet(theirFamilies))
		}
		return err
	})
	for i := 0; i < len(fresh) && err == nil; i++ {
		_, err = tx.Exec(ctx, `INSERT INTO trial_series (workspace_id, hash, families, prints) VALUES ($1, $2, $3, $4)`,
			e.workspace, fresh[i], families[fresh[i]].stored(), e.prints[fresh[i]].stored())
	}
	return err
}
