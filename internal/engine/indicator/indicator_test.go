package indicator_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"assay/internal/engine/indicator"
	"assay/internal/engine/internal/enginetest"
)

func total(values []float64, term func(i int, v float64) float64) (sum float64) {
	for i, v := range values {
		sum += term(i, v)
	}
	return sum
}

func mean(w []float64) float64 {
	return total(w, func(_ int, v float64) float64 { return v }) / float64(len(w))
}

func moments(statistic indicator.Statistic) func(dst, x []float64, n int) {
	return func(dst, x []float64, n int) {
		indicator.Moments(dst, x, nil, n, statistic, make([]float64, indicator.MomentsSpare(len(x), n)))
	}
}

// windows pairs each function with its definition on one window.
var windows = map[string]struct {
	run    func(dst, x []float64, n int)
	define func(w []float64) float64
}{
	"mean":    {indicator.Mean, mean},
	"sum":     {indicator.Sum, func(w []float64) float64 { return mean(w) * float64(len(w)) }},
	"highest": {indicator.Highest, slices.Max[[]float64]},
	"lowest":  {indicator.Lowest, slices.Min[[]float64]},
	"stddev": {moments(indicator.StdDev), func(w []float64) float64 {
		return math.Sqrt(total(w, func(_ int, v float64) float64 { return math.Pow(v-mean(w), 2) }) / float64(len(w)))
	}},
	"weighted mean": {moments(indicator.WeightedMean), func(w []float64) float64 {
		return total(w, func(i int, v float64) float64 { return float64(i+1) * v }) / float64(len(w)*(len(w)+1)/2)
	}},
	"slope": {moments(indicator.Slope), func(w []float64) float64 {
		middle := float64(len(w)-1) / 2
		return total(w, func(i int, v float64) float64 { return (float64(i) - middle) * v }) /
			total(w, func(i int, _ float64) float64 { return math.Pow(float64(i)-middle, 2) })
	}},
}

func TestWindowsMatchTheirDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.SliceOfN(rapid.SampledFrom([]float64{1, 2.5, -3, 0, 100.1, 100.1, 7, 8, 9, math.NaN()}), 0, 60).Draw(t, "x")
		n, got := rapid.IntRange(1, 12).Draw(t, "n"), make([]float64, len(x))
		for name, w := range windows {
			w.run(got, x, n)
			for i := range x {
				want := math.NaN()
				if i >= n-1 {
					want = w.define(x[i-n+1 : i+1])
				}
				if !enginetest.Close(got[i], want) {
					t.Fatalf("%s[%d] = %v, want %v", name, i, got[i], want)
				}
			}
		}
	})
}

func TestWindowsNeitherDriftNorRemember(t *testing.T) {
	x := enginetest.Walk(1, 1_000_000).Close
	x[1000] = 1e18
	x = append(x, slices.Repeat([]float64{0.1}, 50)...)
	got := make([]float64, len(x))
	for name, w := range windows {
		w.run(got, x, 50)
		for i := 1050; i < len(x); i += 997 {
			if want := w.define(x[i-49 : i+1]); math.Abs(got[i]-want) > 1e-12*max(1, want) {
				t.Fatalf("%s[%d] = %v, want %v", name, i, got[i], want)
			}
		}
		if want, exact := map[string]float64{"mean": 0.1, "weighted mean": 0.1, "stddev": 0, "slope": 0}[name]; exact && got[len(x)-1] != want {
			t.Errorf("%s of flat prices = %v, want exactly %v", name, got[len(x)-1], want)
		}
	}
}

func TestAroonTakesTheLatestOfEqualHighs(t *testing.T) {
	got := make([]float64, 9)
	indicator.Aroon(got, []float64{5, 1, 5, 2, 3, 1, 1, 2, 9}, 4, 1)
	if want := []float64{50, 25, 0, 25, 100}; !slices.Equal(got[4:], want) {
		t.Errorf("got %v, want %v", got[4:], want)
	}
}

func TestRecursiveIndicatorsPassOverHoles(t *testing.T) {
	hole := math.NaN()
	x, got := []float64{hole, 2, hole, 4, 7, hole, 1}, make([]float64, 7)
	for name, c := range map[string]struct {
		run  func()
		want []float64
	}{
		"smooth": {func() { indicator.Smooth(got, x, 2, 0, 0.5) }, []float64{hole, hole, hole, 3, 5, hole, 3}},
		"late":   {func() { indicator.Smooth(got, x, 2, 1, 0.5) }, []float64{hole, hole, hole, hole, 5.5, hole, 3.25}},
		"wilder": {func() { indicator.WilderSum(got, x, 2) }, []float64{hole, hole, hole, 5, 9.5, hole, 5.75}},
		"total":  {func() { indicator.Total(got, x) }, []float64{hole, 2, hole, 6, 13, hole, 14}},
	} {
		if c.run(); !slices.EqualFunc(got, c.want, enginetest.Close) {
			t.Errorf("%s = %v, want %v", name, got, c.want)
		}
	}
}

func TestSARFollowsAndReverses(t *testing.T) {
	got := make([]float64, 6)
	indicator.SAR(got, []float64{10, 11, 12, 13, 10, 9}, []float64{9, 10, 11, 12, 8, 7}, 0.1, 0.2)
	if want := []float64{math.NaN(), 9, 9.2, 9.76, 13, 13}; !slices.EqualFunc(got, want, enginetest.Close) {
		t.Errorf("got %v, want %v", got, want)
	}
}
