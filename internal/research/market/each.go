package market

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// largeBytes is the step in size by which one piece of work goes before another.
const largeBytes = 4 << 20

// each runs work for every index on all cores. Large pieces start first, so
// that no core idles at the end. It starts no more once one fails, and returns
// the same error however the work was shared out.
func each(ctx context.Context, n int, size func(i int) int64, work func(i int) error) error {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(size(b)/largeBytes, size(a)/largeBytes) })
	failures := make([]error, n)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for turn := int(next.Add(1)) - 1; turn < n; turn = int(next.Add(1)) - 1 {
				if failures[turn] = ctx.Err(); failures[turn] == nil {
					failures[turn] = work(order[turn])
				}
				if failures[turn] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(failures...)
}
