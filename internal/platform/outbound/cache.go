package outbound

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	cacheBytes   = 96 << 20
	cacheEntries = 4096
)

// cache holds the latest replies, bounded by their size.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, *Response]
	bytes   int
}

func newCache() *cache {
	c := new(cache)
	c.entries, _ = simplelru.NewLRU(cacheEntries, func(_ string, r *Response) { c.bytes -= len(r.Body) }) // It fails only for a size below one.
	return c
}

func (c *cache) get(key string) *Response {
	c.mu.Lock()
	defer c.mu.Unlock()
	response, _ := c.entries.Get(key)
	return response
}

func (c *cache) put(key string, response *Response) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, response)
	for c.bytes += len(response.Body); c.bytes > cacheBytes; {
		c.entries.RemoveOldest()
	}
}

func (c *cache) remove(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
}
