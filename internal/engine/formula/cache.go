package formula

import (
	"slices"
	"sync"
)

// Axis is a parameter that a sweep varies, and how many values it takes.
type Axis struct {
	Param string
	Size  int
}

// Cache shares columns between the evaluators of a sweep. Cells are numbered with
// the last axis varying fastest.
//
// It keeps a column only if several cells need it, and once full it keeps what it
// has: a sweep goes round its columns in a cycle, on which evicting the least
// recently used would miss every time.
type Cache struct {
	axes []Axis
	// depends has a bit for each axis that changes a node's value.
	depends []uint64
	worthy  []bool

	mutex   sync.RWMutex
	entries map[cacheKey]entry
	room    int
}

// wholePanel stands in a key for all symbols at once.
const wholePanel = -2

// cacheKey has a cell with the axes that the node ignores set to their first value.
type cacheKey struct {
	node   id
	symbol int32
	cell   int
}

type entry struct {
	value value
	panel [][]float64
}

// NewCache returns a cache of about so many bytes, for a grid of at most 64 axes.
func NewCache(p *Program, axes []Axis, bytes int) *Cache {
	c := &Cache{
		axes: axes, depends: make([]uint64, len(p.nodes)), worthy: make([]bool, len(p.nodes)),
		entries: map[cacheKey]entry{}, room: bytes,
	}
	var all uint64
	for i, n := range p.nodes {
		for a, axis := range axes {
			if axis.Size > 1 {
				all |= 1 << a
				if n.op == opParam && n.name == axis.Param {
					c.depends[i] = 1 << a
				}
			}
		}
		for _, arg := range n.args {
			c.depends[i] |= c.depends[arg]
		}
	}
	// A node whose readers all vary with the same axes is covered by caching them.
	for i, n := range p.nodes {
		for _, arg := range n.args {
			if p.uses[i] > 0 && c.depends[arg] != c.depends[i] && p.nodes[arg].op != opColumn {
				c.worthy[arg] = true
			}
		}
	}
	for _, outputs := range p.outputs {
		for _, o := range outputs {
			c.worthy[o.root] = c.depends[o.root] != all
		}
	}
	for _, x := range p.shared {
		c.worthy[x] = c.depends[x] != all
	}
	return c
}

// key returns the key of a column, and whether the cache deals in it.
func (c *Cache) key(x id, symbol, cell int) (cacheKey, bool) {
	if c == nil || !c.worthy[x] || symbol == notInUniverse {
		return cacheKey{}, false
	}
	key, stride := cacheKey{node: x, symbol: int32(symbol)}, 1
	for a, axis := range slices.Backward(c.axes) {
		if c.depends[x]>>a&1 == 1 {
			key.cell += cell / stride % axis.Size * stride
		}
		stride *= axis.Size
	}
	return key, true
}

func (c *Cache) get(key cacheKey) entry {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	return c.entries[key]
}

// put stores a copy of an entry, if there is room.
func (c *Cache) put(key cacheKey, e entry) {
	const overhead = 200
	size := overhead + 8*(len(e.value.numbers)+len(e.value.truths))
	for _, column := range e.panel {
		size += 8 * len(column)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if _, known := c.entries[key]; known || size > c.room {
		return
	}
	c.room -= size
	stored := entry{value: value{numbers: slices.Clone(e.value.numbers), truths: slices.Clone(e.value.truths)}}
	for _, column := range e.panel {
		stored.panel = append(stored.panel, slices.Clone(column))
	}
	c.entries[key] = stored
}
