// Package work shares cores and memory between the parts of the engine.
package work

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Cores returns how many workers can run at once.
func Cores() int { return runtime.GOMAXPROCS(0) }

// Each calls do for every task below count, on at most workers goroutines, and
// stops early if ctx ends. Tasks must not depend on each other or on which worker
// takes them, so that the number of cores cannot change a result. A task's panic
// is raised again on the caller's goroutine, where a server can contain it.
func Each(ctx context.Context, workers, count int, do func(worker, task int)) error {
	var next atomic.Int64
	var failure atomic.Pointer[string]
	loop := func(worker int) {
		defer func() {
			if cause := recover(); cause != nil {
				failure.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
			}
		}()
		for ctx.Err() == nil && failure.Load() == nil {
			task := int(next.Add(1)) - 1
			if task >= count {
				return
			}
			do(worker, task)
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < min(workers, count); worker++ {
		group.Go(func() { loop(worker) })
	}
	loop(0)
	group.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
	return ctx.Err()
}

// partBars is about how many bars of a long column one core takes at a time.
const partBars = 1 << 15

// IsLong reports whether a column is worth cutting into Parts.
func IsLong(bars int) bool { return bars >= 4*partBars }

// Parts cuts a column at multiples of unit and gives the parts to all cores.
func Parts(bars, unit int, do func(from, to int)) {
	part := (partBars/unit + 1) * unit
	_ = Each(context.Background(), Cores(), (bars+part-1)/part, func(_, task int) { do(task*part, min((task+1)*part, bars)) })
}
