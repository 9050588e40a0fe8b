package trial

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"

	"assay/internal/engine/formula"
	"assay/internal/platform/store"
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
)

// prints returns a series' prints.
func prints(closes []float64) set {
	moves := make([]float64, max(len(closes)-1, 0))
	for i := range moves {
		// Seven digits keep rounding from breaking a tie one way in a series, and the other way in its copy.
		moves[i] = float64(float32(max(closes[i+1], closes[i]) / min(closes[i+1], closes[i])))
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
	found := map[string]set{}
	for _, s := range universe {
		if known[s.Hash] == nil {
			closes, err := s.Closes(ctx)
			if err != nil {
				return nil, err
			}
			found[s.Hash] = prints(closes)
		}
	}
	return found, nil
}

// families returns those of the entry's series. A series not tried before founds
// one, and joins those of each earlier series that it is like.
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
	compare := func(theirPrints, theirFamilies set) {
		shared := map[int32]int{}
		for _, hash := range theirPrints {
			for at := latest[hash]; at != 0; at = holders[at].before {
				shared[holders[at].series]++
			}
		}
		for i, count := range shared {
			if hash := fresh[i]; alike(e.prints[hash], theirPrints, count) {
				families[hash] = families[hash].union(theirFamilies)
			}
		}
	}
	for i, hash := range fresh {
		families[hash] = set{Identify("series " + hash)}
		compare(e.prints[hash], families[hash])
		for _, member := range e.prints[hash] {
			holders = append(holders, holder{int32(i), latest[member]})
			latest[member] = int32(len(holders) - 1)
		}
	}
	err := each(ctx, tx, `SELECT prints, families FROM trial_series WHERE workspace_id = $1`, []any{e.workspace}, func(rows *sql.Rows) error {
		var theirPrints, theirFamilies sql.RawBytes
		err := rows.Scan(&theirPrints, &theirFamilies)
		compare(loadSet(theirPrints), loadSet(theirFamilies))
		return err
	})
	for i := 0; i < len(fresh) && err == nil; i++ {
		_, err = tx.Exec(ctx, `INSERT INTO trial_series (workspace_id, hash, families, prints) VALUES ($1, $2, $3, $4)`,
			e.workspace, fresh[i], families[fresh[i]].stored(), e.prints[fresh[i]].stored())
	}
	return err
}
