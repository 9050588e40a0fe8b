package broker

import (
	"time"

	"assay/internal/platform/verb"
	"assay/internal/trading/money"
)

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
