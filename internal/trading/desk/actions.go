package desk

import (
	"context"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
)

// restAfterFailure is how long splits and dividends that could not be fetched are left alone.
const restAfterFailure = 10 * time.Minute

// Actions returns an instrument's splits and dividends after a day, and false if they are not known.
func (d *Desk) Actions(ctx context.Context, i broker.Instrument, after verb.Day) ([]series.Action, bool) {
	if i.Kind != broker.Equity {
		return nil, true
	}
	if failed, ok := d.setbacks.Get(i.Key); ok && d.Now().Sub(failed) < restAfterFailure {
		return nil, false
	}
	actions, err := d.Providers.Actions(ctx, i, after.Add(1))
	if err != nil && ctx.Err() == nil {
		d.setbacks.Add(i.Key, d.Now())
	}
	return actions, err == nil
}
