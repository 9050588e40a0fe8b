package ledger

import (
	"slices"

	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// Balance is what trading has made of an account.
type Balance struct {
	// Cash includes that of the deployments. A future or a short passes through it at its full value.
	Cash      money.Decimal `json:"cash"`
	Realized  money.Decimal `json:"realized,omitzero"`
	Fees      money.Decimal `json:"fees,omitzero"`
	Positions []*Position   `json:"positions,omitempty"`
	// Claims wait for splits and dividends that could not be fetched before a paper position was traded.
	Claims []*Claim `json:"claims,omitempty"`
	// Sleeves holds the part of each deployment that has not been stopped, by its id.
	Sleeves map[string]*Sleeve `json:"sleeves,omitempty"`
	Today   Day                `json:"today"`
	// Minute counts each credential's orders in the latest minute that had any.
	Minute Minute `json:"minute,omitzero"`
	// Stamp is the time in the latest id given out, so that ids rise whatever the machines' clocks do.
	Stamp store.Time `json:"stamp,omitzero"`
	// Revision is made anew whenever an order is stored.
	Revision string `json:"revision,omitempty"`
	// LastFill is the id of the latest fill.
	LastFill string `json:"last_fill,omitempty"`

	// Clock is where a replay stands and Target where it has been told to go, in seconds since 1970 on its market's clock.
	Clock  int64 `json:"clock,omitempty"`
	Target int64 `json:"target,omitempty"`
	// SyncedAt is when resting paper orders were last held against quotes, or a live account against its broker.
	SyncedAt store.Time `json:"synced_at,omitzero"`
	// PolledAt is when the feed or the broker was last asked, and Problem says why that failed.
	PolledAt store.Time `json:"polled_at,omitzero"`
	Problem  string     `json:"problem,omitempty"`
	// Funds are a live broker's own figures, as of SyncedAt.
	Funds broker.Funds `json:"funds,omitzero"`
}

// Day holds the totals that daily limits are held against.
type Day struct {
	Day verb.Day `json:"day"`
	// Equity is what the account was worth as the day began.
	Equity   money.Decimal `json:"equity"`
	Turnover money.Decimal `json:"turnover,omitzero"`
	// Costs are the day's fees, and what its fills gave away against the quotes.
	Costs money.Decimal `json:"costs,omitzero"`
}

// Minute counts orders by credential.
type Minute struct {
	Start  int64          `json:"start"`
	Orders map[string]int `json:"orders"`
}

// Sleeve is a deployment's part of an account.
type Sleeve struct {
	Cash money.Decimal `json:"cash"`
	Fees money.Decimal `json:"fees,omitzero"`
	// Assumed is what it is charged for a fill at a live broker, which states no fee with one.
	Assumed Costs `json:"assumed,omitzero"`
	// Orders counts those that have had a fill.
	Orders int `json:"orders,omitempty"`
	// Paused and ReduceOnly say why the deployment is so, if it is.
	Paused     string `json:"paused,omitempty"`
	ReduceOnly string `json:"reduce_only,omitempty"`
}

// Slot names a position. The account's own have no Deployment.
type Slot struct {
	broker.Key
	Product, Deployment string
}

// Position is a holding that is not flat.
type Position struct {
	Instrument broker.Instrument `json:"instrument"`
	Product    string            `json:"product"`
	Deployment string            `json:"deployment,omitempty"`
	// Quantity and Cost are negative for a short. Cost leaves fees out.
	Quantity money.Decimal `json:"quantity"`
	Cost     money.Decimal `json:"cost"`
	// Mark is the latest price seen, which is that of MarkedAt.
	Mark     money.Decimal `json:"mark"`
	MarkedAt store.Time    `json:"marked_at"`
	// OpenedAt is the time of its first fill, and Through the last day whose splits and dividends it has had.
	OpenedAt store.Time `json:"opened_at"`
	Through  verb.Day   `json:"through"`
}

// Slot returns the position's slot.
func (p *Position) Slot() Slot { return Slot{p.Instrument.Key, p.Product, p.Deployment} }

// Value returns the position's worth at its mark, which is negative for a short.
func (p *Position) Value() money.Decimal { return p.Instrument.Value(p.Quantity, p.Mark) }

// AveragePrice weighs every fill that built the position.
func (p *Position) AveragePrice() money.Decimal {
	if p.Quantity.IsZero() {
		return money.Decimal{}
	}
	return p.Cost.Div(p.Quantity.Mul(p.Instrument.Multiplier.Or(money.One)), money.MeanPlaces)
}

// Position returns what a slot holds, or nil.
func (b *Balance) Position(slot Slot) *Position {
	if i := slices.IndexFunc(b.Positions, func(p *Position) bool { return p.Instrument.Symbol == slot.Symbol && p.Slot() == slot }); i >= 0 {
		return b.Positions[i]
	}
	return nil
}

// Quantity returns how much a slot holds.
func (b *Balance) Quantity(slot Slot) money.Decimal {
	if p := b.Position(slot); p != nil {
		return p.Quantity
	}
	return money.Decimal{}
}

// Equity returns cash and positions at their marks.
func (b *Balance) Equity() money.Decimal {
	equity := b.Cash
	for _, p := range b.Positions {
		equity = equity.Add(p.Value())
	}
	return equity
}

// SleeveEquity returns a deployment's cash and positions at their marks.
func (b *Balance) SleeveEquity(deployment string) money.Decimal {
	equity := b.Sleeves[deployment].Cash
	for _, p := range b.Positions {
		if p.Deployment == deployment {
			equity = equity.Add(p.Value())
		}
	}
	return equity
}

// Deployed returns the equity of all the deployments.
func (b *Balance) Deployed() (equity money.Decimal) {
	for _, sleeve := range b.Sleeves {
		equity = equity.Add(sleeve.Cash)
	}
	for _, p := range b.Positions {
		if p.Deployment != "" {
			equity = equity.Add(p.Value())
		}
	}
	return equity
}
