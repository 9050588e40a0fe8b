package desk

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// View is an order as replies show it.
type View struct {
	ID           string         `json:"order_id"`
	Status       broker.Status  `json:"status"`
	Filled       money.Decimal  `json:"filled_quantity"`
	AveragePrice *money.Decimal `json:"average_price"`
	ledger.Label
	broker.Key
	Product string      `json:"product"`
	Action  broker.Side `json:"action"`
	broker.Terms
	Fees money.Decimal `json:"fees,omitzero"`
	// Date is the day of the last fill, or else of placing, on the account's own calendar.
	Date     string     `json:"date"`
	PlacedAt store.Time `json:"placed_at"`
	FilledAt store.Time `json:"filled_at,omitzero"`
	// Triggered marks a paper stop that has been touched.
	Triggered    bool   `json:"triggered,omitempty"`
	Strategy     string `json:"strategy,omitempty"`
	Reason       string `json:"reason,omitempty"`
	DeploymentID string `json:"deployment_id,omitempty"`
	ApprovalID   string `json:"approval_id,omitempty"`
	BrokerID     string `json:"broker_order_id,omitempty"`
	Message      string `json:"message,omitempty"`
}

// Show returns the view of one of an account's orders.
func Show(a *ledger.Account, o *ledger.Order) View {
	v := View{
		ID: o.ID, Status: o.Status, Filled: o.Filled, Label: a.Label(), Key: o.Instrument.Key, Product: o.Product, Action: o.Side, Terms: o.Terms,
		Fees: o.Fees, Date: string(a.DayOf(max(o.PlacedAt, o.FilledAt).Time())), PlacedAt: o.PlacedAt, FilledAt: o.FilledAt, Triggered: o.Triggered,
		Strategy: o.Strategy, Reason: o.Reason, DeploymentID: cmp.Or(o.Deployment, o.Former), ApprovalID: o.Approval, BrokerID: o.BrokerID, Message: o.Message,
	}
	if o.Filled.Sign() > 0 {
		v.AveragePrice = new(o.AveragePrice)
	}
	return v
}

// ShowAll returns the views of some of an account's orders. It is never nil.
func ShowAll(a *ledger.Account, orders []*ledger.Order) []View {
	views := make([]View, len(orders))
	for i, o := range orders {
		views[i] = Show(a, o)
	}
	return views
}

// Holding is a position as replies show it.
type Holding struct {
	broker.Key
	Product      string        `json:"product"`
	Quantity     money.Decimal `json:"quantity" doc:"Negative for a short."`
	AveragePrice money.Decimal `json:"average_price"`
	Last         money.Decimal `json:"ltp"`
	Value        money.Decimal `json:"value"`
	Profit       money.Decimal `json:"pnl" doc:"Unrealised, before fees."`
	PricedAt     store.Time    `json:"priced_at"`
	DeploymentID string        `json:"deployment_id,omitempty"`
}

// Holdings returns those of an account's positions that meet a condition, by symbol. It is never nil.
func Holdings(a *ledger.Account, where func(*ledger.Position) bool) []Holding {
	rows := []Holding{}
	for _, p := range a.Positions {
		if where(p) {
			rows = append(rows, Holding{p.Instrument.Key, p.Product, p.Quantity, p.AveragePrice(), p.Mark, p.Value(), p.Value().Sub(p.Cost), p.MarkedAt, p.Deployment})
		}
	}
	slices.SortStableFunc(rows, func(x, y Holding) int { return strings.Compare(x.Symbol, y.Symbol) })
	return rows
}

// Freshness says how far an account's figures can be trusted.
type Freshness struct {
	// Clock is a replay's.
	Clock string `json:"clock,omitempty"`
	// SyncedAt is when a live account was last held against its broker.
	SyncedAt store.Time `json:"synced_at,omitzero"`
	// Warning says why the figures may be out of date.
	Warning string `json:"warning,omitempty"`
}

// FreshnessOf returns an account's freshness.
func FreshnessOf(a *ledger.Account) Freshness {
	f := Freshness{Warning: a.Problem}
	if a.Replays() {
		f.Clock = ShowClock(a.Clock)
	} else if a.Mode() == ledger.Live {
		f.SyncedAt = a.SyncedAt
	}
	return f
}

// ShowClock writes a replay's clock: as a day at a day's end, and otherwise with its time.
func ShowClock(clock int64) string {
	if t := time.Unix(clock, 0).UTC(); t.Add(time.Second).Day() == t.Day() {
		return t.Format("2006-01-02T15:04:05")
	}
	return time.Unix(clock, 0).UTC().Format(time.DateOnly)
}

// UsualRows is the size of a page.
const UsualRows = 50

// Page cuts a page from all the rows that there are.
func Page[T any](p verb.Page, all []T) ([]T, *string, error) {
	offset, err := p.Offset()
	if err != nil {
		return nil, nil, err
	}
	offset = min(offset, len(all))
	rows := append([]T{}, all[offset:min(offset+p.Size(UsualRows), len(all))]...)
	if p.Limit == 0 {
		rows = verb.Fit(rows, verb.PageBytes)
	}
	return rows, verb.NextOffset(offset+len(rows), len(all)), nil
}
