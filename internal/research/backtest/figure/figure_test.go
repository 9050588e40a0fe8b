package figure

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestNumbersReadAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Fixed(-1234567.891, 2), "-1,234,567.89"},
		{Fixed(999.999, 2), "1,000.00"},
		{Fixed(-0.001, 2), "0.00"},
		{Whole(123), "123"},
		{Whole(2.5e18), "2.50e+18"},
		{Ratio(math.Inf(1)), "n/a"},
		{Percent(81.1164), "8,111.6%"},
		{Percent(-0.0025), "-0.25%"},
		{Percent(math.NaN()), "n/a"},
		{Count(1, "bar"), "1 bar"},
		{Count(5849, "bar"), "5,849 bars"},
		{Headline.Metrics[0].Of(map[string]float64{"total_return": 0.5}), "50.0%"},
		{Headline.Metrics[0].Of(nil), "n/a"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func deepestFall(values []float64) float64 {
	peak, deepest := values[0], 1.0
	for _, v := range values {
		peak = max(peak, v)
		deepest = min(deepest, v/peak)
	}
	return deepest
}

func TestOutlineKeepsEndsExtremesAndTheDeepestFall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(1, 1000), 1, 400).Draw(t, "values")
		limit := rapid.IntRange(6, 40).Draw(t, "limit")
		indices := Outline(values, limit)
		if len(indices) > limit || !slices.IsSorted(indices) || indices[0] != 0 || indices[len(indices)-1] != len(values)-1 {
			t.Fatalf("indices %v for %d values and a limit of %d", indices, len(values), limit)
		}
		var kept []float64
		for _, i := range indices {
			kept = append(kept, values[i])
		}
		if slices.Min(kept) != slices.Min(values) || slices.Max(kept) != slices.Max(values) || math.Abs(deepestFall(kept)-deepestFall(values)) > 1e-12 {
			t.Fatalf("kept %v of %v", kept, values)
		}
	})
}
