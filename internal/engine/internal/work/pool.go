package work

import (
	"math/bits"
	"sync"
)

// Pool recycles slices between runs, by powers of two. The zero Pool is ready.
type Pool[T any] struct {
	classes [bits.UintSize]sync.Pool
}

// The pools of numbers and of bit sets.
var (
	Floats Pool[float64]
	Words  Pool[uint64]
)

// padding keeps slices from lying a power of two apart, where reading one element
// of each would crowd a few sets of the processor's cache.
const padding = 8

// Get returns n elements with any contents.
func (p *Pool[T]) Get(n int) []T {
	class := bits.Len(uint(max(n, 1) - 1))
	if s, ok := p.classes[class].Get().(*[]T); ok {
		return (*s)[:n]
	}
	return make([]T, n, 1<<class+padding)
}

// Put takes a slice that nothing will use again.
func (p *Pool[T]) Put(s []T) {
	if cap(s) > 0 {
		p.classes[bits.Len(uint(cap(s)))-1].Put(&s)
	}
}

// Private returns n zero elements for one goroutine to write often. The unused
// room after them keeps other goroutines' data off their cache lines, which would
// otherwise pass between cores on every write.
func Private[T any](n int) []T { return make([]T, n, n+32) }

// Stack is one goroutine's supply of slices. Unlike a Pool it allocates nothing
// once it is warm, and hands back the slice most likely to be in the cache.
type Stack[T any] struct {
	Pool *Pool[T]
	free [][]T
}

// Get returns n elements with any contents.
func (s *Stack[T]) Get(n int) []T {
	for i := len(s.free) - 1; i >= 0; i-- {
		// A much larger slice is left for a request that needs it.
		if found := s.free[i]; cap(found) >= n && cap(found) <= 2*(n+padding) {
			s.free[i] = s.free[len(s.free)-1]
			s.free = s.free[:len(s.free)-1]
			return found[:n]
		}
	}
	return s.Pool.Get(n)
}

// Put takes a slice that nothing will use again.
func (s *Stack[T]) Put(slice []T) {
	if s.free == nil {
		s.free = Private[[]T](0)
	}
	if cap(slice) > 0 {
		s.free = append(s.free, slice)
	}
}

// Close returns the stack's slices to its pool.
func (s *Stack[T]) Close() {
	for _, slice := range s.free {
		s.Pool.Put(slice)
	}
	s.free = nil
}
