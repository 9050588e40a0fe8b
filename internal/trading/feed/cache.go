package feed

import (
	"context"
	"maps"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"assay/internal/trading/broker"
)

// cachedQuotes covers the positions of many accounts.
const cachedQuotes = 10_000

// Quotes remembers a feed's quotes for a moment, so that a burst of orders asks once.
type Quotes struct {
	feed    broker.Feed
	life    time.Duration
	now     func() time.Time
	flights singleflight.Group
	held    *lru.Cache[broker.Key, heldQuote]
}

type heldQuote struct {
	broker.Quote
	fetched time.Time
}

// Remember returns a feed's quotes, each kept for a time.
func Remember(feed broker.Feed, life time.Duration, now func() time.Time) *Quotes {
	held, _ := lru.New[broker.Key, heldQuote](cachedQuotes) // New refuses only a size below one.
	return &Quotes{feed: feed, life: life, now: now, held: held}
}

// Get returns the quotes that there are, and why any others could not be had. A price of zero is no quote.
func (c *Quotes) Get(ctx context.Context, instruments []broker.Instrument) (map[broker.Key]broker.Quote, error) {
	quotes := make(map[broker.Key]broker.Quote, len(instruments))
	if instruments = c.fill(quotes, instruments); len(instruments) == 0 {
		return quotes, nil
	}
	// Callers who lack the same quotes at once would each wait out the feed's rate.
	var names strings.Builder
	for _, i := range instruments {
		names.WriteString(i.Exchange + ":" + i.Symbol + " ")
	}
	fetched, err, _ := c.flights.Do(names.String(), func() (any, error) {
		fetched, err := c.feed.Quotes(context.WithoutCancel(ctx), instruments)
		maps.DeleteFunc(fetched, func(_ broker.Key, q broker.Quote) bool { return q.Last.Sign() <= 0 })
		for key, q := range fetched {
			c.held.Add(key, heldQuote{q, c.now()})
		}
		return fetched, err
	})
	maps.Copy(quotes, fetched.(map[broker.Key]broker.Quote))
	return quotes, err
}

// fill adds the quotes that are remembered, and returns the other instruments, each once.
func (c *Quotes) fill(quotes map[broker.Key]broker.Quote, instruments []broker.Instrument) (missing []broker.Instrument) {
	seen, now := map[broker.Key]bool{}, c.now()
	for _, i := range instruments {
		if held, ok := c.held.Get(i.Key); ok && now.Sub(held.fetched) < c.life {
			quotes[i.Key] = held.Quote
		} else if !seen[i.Key] {
			missing, seen[i.Key] = append(missing, i), true
		}
	}
	return missing
}
