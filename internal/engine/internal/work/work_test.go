package work_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "assay/internal/engine/internal/enginetest" // It seeds the property tests.
	"assay/internal/engine/internal/work"
)

func TestSelectPutsOneValueInPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values, spread := make([]float64, rapid.IntRange(1, 300).Draw(t, "count")), rapid.IntRange(0, 500).Draw(t, "spread")
		for i := range values {
			values[i] = float64(rapid.IntRange(0, spread).Draw(t, "value"))
		}
		k, sorted := rapid.IntRange(0, len(values)-1).Draw(t, "k"), slices.Sorted(slices.Values(values))
		work.Select(values, k)
		slices.Sort(values[:k])
		slices.Sort(values[k+1:])
		if !slices.Equal(values, sorted) {
			t.Fatalf("values around %d = %v", k, values)
		}
	})
}

func TestPartsCoverAColumnOnce(t *testing.T) {
	visits := make([]int, 200_003)
	work.Parts(len(visits), 7, func(from, to int) {
		for i := from; i < to; i++ {
			visits[i] += 1 + from%7
		}
	})
	if slices.Min(visits) != 1 || slices.Max(visits) != 1 {
		t.Error("parts overlap, leave gaps or are not cut at the unit")
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "broken task") {
			t.Errorf("recovered %q", cause)
		}
	}()
	_ = work.Each(t.Context(), 4, 100, func(_, _ int) { panic("broken task") })
}
