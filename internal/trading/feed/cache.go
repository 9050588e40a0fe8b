package feed

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"assay/internal/trading/broker"
)

// cachedQuotes covers the positions of many accounts.
const cachedQuotes = 10_000

// Quotes remembers a feed's quotes for a moment, so that a burst of orders asks once.
type Quotes struct {
	feed broker.Feed
	life time.Duration
	held *lru.Cache[broker.Key, heldQuote]
}

type heldQuote struct {
	broker.Quote
	fetched time.Time
}

// Remember returns a feed's quotes, each kept for a time.
func Remember(feed broker.Feed, life time.Duration) *Quotes {
	held, _ := lru.New[broker.Key, heldQuote](cachedQuotes) // New refuses only a size below one.
	return &Quotes{feed, life, held}
}

// Get returns the quotes that there are, and why any others could not be had. A price of zero is no quote.
func (c *Quotes) Get(ctx context.Context, instruments []broker.Instrument, now time.Time) (map[broker.Key]broker.Quote, error) {
	quotes, seen := make(map[broker.Key]broker.Quote, len(instruments)), map[broker.Key]bool{}
	var missing []broker.Instrument
	for _, i := range instruments {
		if held, ok := c.held.Get(i.Key); ok && now.Sub(held.fetched) < c.life {
			quotes[i.Key] = held.Quote
		} else if !seen[i.Key] {
			missing, seen[i.Key] = append(missing, i), true
		}
	}
	if len(missing) == 0 {
		return quotes, nil
	}
	fetched, err := c.feed.Quotes(ctx, missing)
	for key, q := range fetched {
		if q.Last.Sign() > 0 {
			quotes[key] = q
			c.held.Add(key, heldQuote{q, now})
		}
	}
	return quotes, err
}
