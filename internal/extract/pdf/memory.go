package pdf

import (
	"context"
	"sync/atomic"

	"github.com/samyfodil/wazy/api"
)

// The memory of an instance. Pages are read in small ones, side by side. One that
// needs more is read again in a large one, of which the engine runs one at a time.
const (
	smallBytes = 48 << 20
	largeBytes = 192 << 20
)

// memory is that of one instance.
type memory struct {
	held  []byte
	limit uint64
	// exhausted is set once it has refused to grow. PDFium may go on, having left out what did not fit.
	exhausted atomic.Bool
}

// withMemory returns a context in which each new instance takes the memory that next returns.
func withMemory(ctx context.Context, next func() *memory) context.Context {
	return api.WithMemoryAllocator(ctx, api.MemoryAllocatorFunc(func(_, _ uint64) api.LinearMemory { return next() }))
}

// Reallocate implements api.LinearMemory. It reserves the whole limit at once, since growing by steps would leave each as garbage.
func (m *memory) Reallocate(size uint64) []byte {
	if size > m.limit {
		m.exhausted.Store(true)
		return nil
	}
	if m.held == nil {
		m.held = make([]byte, m.limit)
	}
	return m.held[:size]
}

// Free implements api.LinearMemory. The collector takes the bytes once no call is using them.
func (*memory) Free() {}
