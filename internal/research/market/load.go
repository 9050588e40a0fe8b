package market

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/internal/parallel"
)

// cacheBytes bounds the decoded series that a process keeps.
const cacheBytes = 256 << 20

// Load returns a series for the engine: the bars known by the end of asOf (all,
// if it is empty), adjusted as of then. It has at least the wanted columns and
// may have no bars. ref.Adjustment.AsOfCaveat says when the level of its prices
// may still reflect later actions.
//
// Only ref.Hash is used, so the Ref of an old run finds its bars after they
// were replaced or deleted. The result is shared, and must not be changed.
func (s *Service) Load(ctx context.Context, org string, ref Ref, want series.Columns, asOf verb.Day) (*series.Series, error) {
	return s.view(ctx, view{org: org, hash: ref.Hash, asOf: asOf, adjusted: true}, want)
}

// LoadWhole returns a series as it is stored, with every column and its actions. It hides nothing.
func (s *Service) LoadWhole(ctx context.Context, org string, ref Ref) (*series.Series, error) {
	return s.view(ctx, view{org: org, hash: ref.Hash, whole: true}, series.AllColumns)
}

// CheckSize refuses series with more than so many bars together, before any is loaded.
func CheckSize(refs []Ref, most int) error {
	total := 0
	for _, ref := range refs {
		total += ref.Count
	}
	if total > most {
		return fault.TooLarge("run_too_large", "These symbols have over %d stored bars together; name fewer, or use longer bars.", most)
	}
	return nil
}

// LoadAll is Load for many series, on every core.
func (s *Service) LoadAll(ctx context.Context, org string, refs []Ref, want series.Columns, asOf verb.Day) ([]*series.Series, error) {
	loaded := make([]*series.Series, len(refs))
	var absent []int
	for i, ref := range refs {
		if held := s.cache.get(view{org: org, hash: ref.Hash, asOf: asOf, adjusted: true}); held.has(want) {
			loaded[i] = held.bars
		} else {
			absent = append(absent, i)
		}
	}
	return loaded, parallel.Each(ctx, len(absent), func(i int) (err error) {
		loaded[absent[i]], err = s.Load(ctx, org, refs[absent[i]], want, asOf)
		return err
	})
}

// view names one way to look at a stored series. What it shows never changes.
type view struct {
	org, hash string
	asOf      verb.Day
	adjusted  bool
	// whole is the series as stored, with its actions.
	whole bool
}

func (s *Service) view(ctx context.Context, v view, want series.Columns) (*series.Series, error) {
	held := s.cache.get(v)
	if held.has(want) {
		return held.bars, nil
	}
	// Loading what was held too keeps two readers from evicting each other's columns.
	want |= held.columns
	bars, err := s.stored(ctx, v.org, v.hash, want)
	if err != nil {
		return nil, err
	}
	day := series.Latest
	if v.asOf != "" {
		day = v.asOf.Start().Unix()
	}
	// A view that hides bars still holds on to the whole of the columns it shares.
	size := bars.Bytes()
	if v.adjusted {
		bars = bars.Adjusted(want, day)
	} else if !v.whole {
		bars = bars.Unadjusted(day)
	}
	s.cache.add(v, entry{bars: bars, columns: want, size: max(size, bars.Bytes())})
	return bars, nil
}

// stored reads a series as it is stored.
func (s *Service) stored(ctx context.Context, org, hash string, want series.Columns) (*series.Series, error) {
	data, err := s.blobs.Get(ctx, org, hash)
	if err != nil {
		return nil, err
	}
	bars, err := s.decoder.Decode(data, want)
	if err != nil {
		return nil, fmt.Errorf("decode series %s: %w", hash, err)
	}
	return bars, nil
}

type entry struct {
	bars    *series.Series
	columns series.Columns
	size    int
}

func (e entry) has(want series.Columns) bool { return e.bars != nil && want&^e.columns == 0 }

// cache keeps the views used last, within a number of bytes.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[view, entry]
	room    int
}

// entryOverhead is roughly what an entry takes besides its columns.
const entryOverhead = 512

func newCache(room int) *cache {
	c := &cache{room: room}
	// NewLRU refuses only a size below one.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ view, e entry) { c.room += e.size + entryOverhead })
	return c
}

func (c *cache) get(v view) entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, _ := c.entries.Get(v)
	return e
}

// add keeps the newest entry even if it alone is too large, so that paging through it decodes it once.
func (c *cache) add(v view, e entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(v)
	c.entries.Add(v, e)
	for c.room -= e.size + entryOverhead; c.room < 0 && c.entries.Len() > 1; {
		c.entries.RemoveOldest()
	}
}
