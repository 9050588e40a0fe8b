package market

import (
	"cmp"
	"context"
	"slices"

	"assay/internal/research/internal/parallel"
)

// largeBytes is the step in size by which one piece of work goes before another.
const largeBytes = 4 << 20

// each is parallel.Each with the large pieces first, so that no core idles at the end.
func each(ctx context.Context, n int, size func(i int) int64, work func(i int) error) error {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(size(b)/largeBytes, size(a)/largeBytes) })
	return parallel.Each(ctx, n, func(turn int) error { return work(order[turn]) })
}
