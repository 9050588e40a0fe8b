package deploy

import (
	"context"

	"assay/internal/engine/series"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// dividends is what a deployment at a live broker has earned on the ex-dates after one day, up to another.
type dividends struct {
	after, through verb.Day
	cash           money.Decimal
}

// earned returns the dividends of the sessions that have ended since a deployment was last paid, or nil if they are not known yet.
func (s *Service) earned(ctx context.Context, a *ledger.Account, l *live) (*dividends, error) {
	due := &dividends{after: l.PaidThrough, through: a.DayOf(l.hours.Next(s.Now()).Open).Add(-1)}
	if a.Mode() != ledger.Live || due.through <= due.after {
		return nil, nil
	}
	fills, err := ledger.SelectFills(ctx, s.DB, `account_id = $1 AND id >= $2 AND id <= $3 AND deployment_id = $4`, a.ID, store.FirstID("fil", due.after.Start()), a.LastFill, l.ID)
	if err != nil {
		return nil, err
	}
	traded := map[string][]ledger.Fill{}
	for _, f := range fills {
		traded[f.Symbol] = append(traded[f.Symbol], f)
	}
	for _, source := range l.terms.universe() {
		i := source.Instrument
		held := a.Quantity(ledger.Slot{Key: i.Key, Product: broker.Delivery, Deployment: l.ID})
		if held.IsZero() && traded[i.Symbol] == nil {
			continue
		}
		actions, known := s.Actions(ctx, i, due.after)
		if !known {
			return nil, nil
		}
		for _, action := range ledger.Between(actions, due.after, due.through) {
			if action.Type == series.Dividend {
				due.cash = due.cash.Add(i.Value(heldBefore(a, verb.Day(action.Date()), held, traded[i.Symbol]), money.Float(action.Value)))
			}
		}
	}
	return due, nil
}

// heldBefore returns what a position was as a day began, given what it is and its latest fills.
func heldBefore(a *ledger.Account, day verb.Day, held money.Decimal, fills []ledger.Fill) money.Decimal {
	for _, f := range fills {
		if a.DayOf(f.At.Time()) >= day {
			held = held.Sub(f.Change)
		}
	}
	return held
}

// credit gives the deployment its dividends, unless another worker has. The broker pays the account later, so this only moves cash within it.
func (t *trader) credit(due *dividends) {
	if due != nil && due.after == t.PaidThrough {
		t.sleeve().Cash, t.PaidThrough = t.sleeve().Cash.Add(due.cash), due.through
	}
}
