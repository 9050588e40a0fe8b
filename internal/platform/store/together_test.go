package store

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestSharedWorkBeginsAfterEachCallerHasArrived(t *testing.T) {
	var shared Together[int64, int64]
	var clock, served atomic.Int64
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			for range 500 {
				arrived := clock.Add(1)
				began, err := shared.Do(arrived, func(all []int64) (int64, error) {
					served.Add(int64(len(all)))
					return clock.Add(1), nil
				})
				if err != nil || began < arrived {
					t.Errorf("a caller who arrived at %d was answered from %d, with %v", arrived, began, err)
				}
			}
		})
	}
	if callers.Wait(); served.Load() != 16*500 {
		t.Errorf("%d inputs were served", served.Load())
	}
}
