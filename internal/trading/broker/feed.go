package broker

import (
	"context"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/verb"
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

// Key names an instrument. A symbol has one spelling, whatever a vendor's are.
type Key struct {
	Symbol   string `json:"symbol"`
	Exchange string `json:"exchange"`
}

// Kind is a class of instrument.
type Kind string

// The kinds.
const (
	Equity Kind = "equity"
	Crypto Kind = "crypto"
	Index  Kind = "index"
	Future Kind = "future"
	Call   Kind = "call"
	Put    Kind = "put"
)

// IsOption reports whether the kind is a call or a put.
func (k Kind) IsOption() bool { return k == Call || k == Put }

// Instrument is something that has a price.
type Instrument struct {
	Key
	Kind Kind   `json:"kind"`
	Name string `json:"name,omitempty"`
	// Spelling and Token are the broker's own symbol and number for it, where requests need them.
	Spelling string `json:"broker_symbol,omitempty"`
	Token    string `json:"token,omitempty"`
	// A quantity is a multiple of Lot, and a price of Tick. Zero allows any.
	Lot  money.Decimal `json:"lot_size,omitzero"`
	Tick money.Decimal `json:"tick_size,omitzero"`
	// Multiplier is the money that one unit gains when the price rises by one. Zero stands for 1.
	Multiplier money.Decimal `json:"multiplier,omitzero"`
	// Unvalued marks a contract whose multiplier the feed does not give. No guard can value it, so it can only be closed.
	Unvalued bool `json:"unvalued,omitempty"`
	// Underlying, Expiry and Strike describe a future or an option.
	Underlying Key           `json:"underlying,omitzero"`
	Expiry     verb.Day      `json:"expiry,omitempty"`
	Strike     money.Decimal `json:"strike,omitzero"`
}

// TickAt returns the tick at a price. American shares below a dollar have one a hundred times finer.
func (i *Instrument) TickAt(price money.Decimal) money.Decimal {
	if i.Exchange == US && i.Kind == Equity && money.One.Above(price) {
		return i.Tick.Mul(money.New(1, -2))
	}
	return i.Tick
}

// Value returns what a quantity is worth at a price.
func (i *Instrument) Value(quantity, price money.Decimal) money.Decimal {
	if !i.Multiplier.IsZero() {
		quantity = quantity.Mul(i.Multiplier)
	}
	return quantity.Mul(price).Round(money.CashPlaces)
}

// Expires returns when a future or an option stops trading.
func (i *Instrument) Expires() time.Time {
	last, _ := Hours(i.Exchange).On(i.Expiry.Start().Unix())
	return last.Close
}

// Intrinsic returns the price at expiry of a future or an option, given its underlying's.
func (i *Instrument) Intrinsic(underlying money.Decimal) money.Decimal {
	switch i.Kind {
	case Call:
		return underlying.Sub(i.Strike).Positive()
	case Put:
		return i.Strike.Sub(underlying).Positive()
	default:
		return underlying
	}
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
