package trial

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"assay/internal/engine/formula"
	"assay/internal/engine/metrics"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/testenv"
)

func walk(seed uint64, bars int) []float64 {
	random, price, closes := rand.New(rand.NewPCG(seed, 1)), 100.0, make([]float64, bars)
	for i := range closes {
		price *= 1 + 0.01*random.NormFloat64()
		closes[i] = price
	}
	return closes
}

// ledger returns a function that records variants on one series, in a new database.
func ledger(t testing.TB, target string) func(through, asOf verb.Day, variants ...Variant) metrics.Trials {
	if target == "" {
		target = filepath.Join(t.TempDir(), "assay.db")
	}
	db, err := store.Open(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	for _, statement := range []string{
		`INSERT INTO organisations (name, created_at) VALUES ('acme', 0)`,
		`INSERT INTO workspaces (id, org, name, created_at) VALUES ('ws', 'acme', 'ws', 0)`,
	} {
		if _, err := db.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	universe := []Series{{"A", "hash", func(context.Context) ([]float64, error) { return walk(1, 100), nil }}}
	return func(through, asOf verb.Day, variants ...Variant) (trials metrics.Trials) {
		entry, err := Prepare(t.Context(), db, "ws", universe, through, variants)
		if err == nil {
			err = db.Write(t.Context(), func(tx *store.Tx) (err error) {
				trials, err = entry.Record(t.Context(), tx, asOf)
				return err
			})
		}
		if err != nil {
			t.Fatal(err)
		}
		return trials
	}
}

func numbered(from, count int) []Variant {
	variants := make([]Variant, count)
	for i := range variants {
		variants[i] = Variant{formula.Mix(0, uint64(from+i)), float64((from + i) % 7)}
	}
	return variants
}

func TestTheCountIsThatOfAPlainSet(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) {
		record, random, seen := ledger(t, postgresURL), rand.New(rand.NewPCG(1, 2)), map[Variant]bool{}
		var sum, squares float64
		for range 120 {
			variants := numbered(random.IntN(100_000), 1<<random.IntN(14))
			for _, v := range variants {
				if !seen[v] {
					seen[v], sum, squares = true, sum+v.Sharpe, squares+v.Sharpe*v.Sharpe
				}
			}
			n := float64(len(seen))
			got, variance := record("2020-01-01", "", variants...), (squares-sum*sum/n)/max(n-1, 1)
			if got.Count != len(seen) || math.Abs(got.Variance-variance) > 1e-9 {
				t.Fatalf("got %+v, want %d and %v", got, len(seen), variance)
			}
		}
	})
}

func TestLaterResultsAreCountedButNotMeasured(t *testing.T) {
	record := ledger(t, "")
	record("2021-01-01", "", Variant{1, 9}, Variant{2, math.NaN()})
	if got := record("2020-01-01", "2020-06-30", Variant{3, 1}, Variant{4, 2}); got != (metrics.Trials{Count: 4, Variance: 0.5}) {
		t.Errorf("under as_of: %+v", got)
	}
	if got := record("2020-01-01", "", Variant{3, 1}); got.Count != 4 || math.Abs(got.Variance-19) > 1e-12 {
		t.Errorf("without as_of: %+v", got)
	}
}

func TestAlteredCopiesAreAlikeAndOthersAreNot(t *testing.T) {
	like := func(a, b []float64) bool {
		ours, theirs := prints(a), prints(b)
		return alike(ours, theirs, len(ours)+len(theirs)-len(ours.union(theirs)))
	}
	random := rand.New(rand.NewPCG(5, 5))
	altered := func(closes []float64, noise float64) []float64 {
		out := slices.Clone(closes)
		for i := range out {
			out[i] *= 7 * (1 + noise*random.NormFloat64())
		}
		return out
	}
	for seed := range uint64(30) {
		for bars, noise := range map[int]float64{40: 0, 250: 1e-4, 2500: 1e-3, 20_000: 1e-3} {
			closes := walk(seed, bars)
			if !like(closes, altered(closes, noise)) || bars > 1000 && !like(closes, closes[bars/3:bars/2]) {
				t.Errorf("seed %d, %d bars: a copy is not recognised", seed, bars)
			}
			if like(closes, walk(seed+1000, bars)) {
				t.Errorf("seed %d, %d bars: another walk is taken for a copy", seed, bars)
			}
		}
	}
}

// BenchmarkRecord times recording new variants in a pool that already has five million.
func BenchmarkRecord(b *testing.B) {
	record, next := ledger(b, ""), 0
	for ; next < 5_000_000; next += 1_000_000 {
		record("2020-01-01", "", numbered(next, 1_000_000)...)
	}
	for name, count := range map[string]int{"backtest": 1, "sweep": 10_000} {
		b.Run(name, func(b *testing.B) {
			for ; b.Loop(); next += count {
				record("2020-01-01", "", numbered(next, count)...)
			}
		})
	}
}
