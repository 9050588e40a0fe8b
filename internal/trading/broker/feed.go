package broker

import (
	"context"
	"time"

	"assay/internal/engine/series"
	"assay/internal/trading/money"
)

// Feed gives present prices and their history.
type Feed interface {
	// Instrument finds a symbol, in any of its usual spellings. An empty exchange is the feed's own.
	Instrument(ctx context.Context, symbol, exchange string) (Instrument, error)
	// Quotes leaves out an instrument that has no quote.
	Quotes(ctx context.Context, instruments []Instrument) (map[Key]Quote, error)
	// Bars returns a series as it would be stored, adjusted for splits or with those that are known.
	// Its last bar may be unfinished. A zero from asks for all that the feed will give.
	Bars(ctx context.Context, instrument Instrument, interval series.Interval, from, to time.Time) (*series.Series, error)
	// Intervals lists the intervals that Bars takes, shortest first.
	Intervals() []series.Interval
	Depth(ctx context.Context, instrument Instrument) (Depth, error)
	// Instruments lists an exchange's. The result is shared, and must not be changed.
	Instruments(ctx context.Context, exchange string) ([]Instrument, error)
	// Derivatives lists the futures and options on an underlying.
	Derivatives(ctx context.Context, underlying Key) ([]Instrument, error)
}

// Depth is the best offers on each side of a market, best first.
type Depth struct {
	Bids []Level `json:"bids"`
	Asks []Level `json:"asks"`
}

// Level is what is offered at one price.
type Level struct {
	Price    money.Number `json:"price"`
	Quantity money.Number `json:"quantity"`
}

// Quote is an instrument's latest prices. All but Last and At may be zero, for unknown.
type Quote struct {
	Last          money.Decimal `json:"ltp"`
	Bid           money.Decimal `json:"bid,omitzero"`
	Ask           money.Decimal `json:"ask,omitzero"`
	Open          money.Decimal `json:"open,omitzero"`
	High          money.Decimal `json:"high,omitzero"`
	Low           money.Decimal `json:"low,omitzero"`
	PreviousClose money.Decimal `json:"prev_close,omitzero"`
	Volume        money.Decimal `json:"volume,omitzero"`
	OpenInterest  money.Decimal `json:"oi,omitzero"`
	Currency      string        `json:"currency,omitempty"`
	At            time.Time     `json:"time"`
}

// Touch returns the price that a side would deal at, or 0 if the quote has no sound bid and ask.
func (q *Quote) Touch(side Side) money.Decimal {
	switch {
	case q.Bid.Above(q.Ask) && !q.Ask.IsZero():
		return money.Decimal{}
	case side == Buy:
		return q.Ask
	}
	return q.Bid
}
