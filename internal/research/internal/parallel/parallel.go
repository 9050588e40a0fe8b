// Package parallel spreads a call's work over goroutines, whose panics must fail the call and not end the process.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Each runs work for every index below n, in order and on all cores. It starts no more once
// one fails, and returns the lowest one's error however the work was shared out.
func Each(ctx context.Context, n int, work func(i int) error) error {
	failures := make([]error, n)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if failures[i] = ctx.Err(); failures[i] == nil {
					failures[i] = Contain(func() error { return work(i) })
				}
				if failures[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(failures...)
}

// Contain runs a task, and returns its panic as an error.
func Contain(task func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return task()
}
