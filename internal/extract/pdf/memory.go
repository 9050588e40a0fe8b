package pdf

import (
	"context"

	"github.com/samyfodil/wazy/api"
)

// capacities are the sizes through which an instance's memory grows. Each step leaves the last as
// garbage, so with the runtime's own doubling a file that takes all would take nearly three times that.
var capacities = []uint64{32 << 20, 80 << 20, maxMemoryBytes}

// memory is the memory of one instance.
type memory struct{ held []byte }

func withMemory(ctx context.Context) context.Context {
	return api.WithMemoryAllocator(ctx, api.MemoryAllocatorFunc(func(_, _ uint64) api.LinearMemory { return new(memory) }))
}

// Reallocate implements api.LinearMemory.
func (m *memory) Reallocate(size uint64) []byte {
	for _, capacity := range capacities {
		if size > uint64(cap(m.held)) && size <= capacity {
			grown := make([]byte, size, capacity)
			copy(grown, m.held)
			m.held = grown
		}
	}
	// The runtime never asks for more than maxMemoryBytes.
	m.held = m.held[:size]
	return m.held
}

// Free implements api.LinearMemory. The collector takes the bytes once no call is using them.
func (*memory) Free() {}
