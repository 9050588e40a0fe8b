package market

import (
	"testing"

	"assay/internal/engine/series"
)

func TestTheCacheKeepsWithinItsBytes(t *testing.T) {
	c := newCache(2 * (1000 + entryOverhead))
	add := func(hash string, size int) {
		c.add(view{hash: hash}, entry{bars: &series.Series{}, columns: series.Close, size: size})
	}
	has := func(hash string) bool { return c.get(view{hash: hash}).has(series.Close) }
	for _, hash := range []string{"a", "b", "b", "a", "c"} {
		add(hash, 1000)
	}
	if !has("a") || has("b") || !has("c") || c.get(view{hash: "a"}).has(series.Open) {
		t.Errorf("the cache holds %v", c.entries.Keys())
	}
	if add("large", 1<<20); c.entries.Len() != 1 || !has("large") {
		t.Errorf("after a large entry the cache holds %v", c.entries.Keys())
	}
}
