package store

import (
	"errors"
	"runtime"
	"sync"
)

// Together lets callers who arrive at about the same time share one query or commit. That
// work always begins after the last of them has arrived. The zero value is ready for use.
type Together[In, Out any] struct {
	// working is held for the group that is being served; meanwhile the next one fills.
	working sync.Mutex
	mu      sync.Mutex
	filling *group[In, Out]
}

type group[In, Out any] struct {
	inputs []In
	done   chan struct{}
	out    Out
	err    error
}

// Do adds an input to a group, and returns what the work of the group's first caller made of them all.
func (t *Together[In, Out]) Do(in In, work func([]In) (Out, error)) (Out, error) {
	t.mu.Lock()
	g, leads := t.filling, t.filling == nil
	if leads {
		g = &group[In, Out]{done: make(chan struct{}), err: errUnserved}
		t.filling = g
	}
	g.inputs = append(g.inputs, in)
	t.mu.Unlock()
	if !leads {
		<-g.done
		return g.out, g.err
	}

	t.working.Lock()
	defer t.working.Unlock()
	defer close(g.done)
	// Calls that are ready to run get the chance to join. An idle server loses nothing by it.
	runtime.Gosched()
	t.mu.Lock()
	t.filling = nil
	t.mu.Unlock()
	g.out, g.err = work(g.inputs)
	return g.out, g.err
}

// errUnserved is what the others are told if the work panics.
var errUnserved = errors.New("the work that this call shared did not finish")
