package deploy

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/platform/fault"
	"assay/internal/trading/broker"
	"assay/internal/trading/feed"
	"assay/internal/trading/ledger"
)

const (
	// fetchers is how many series are fetched at once.
	fetchers = 4
	// oldestBar is the age past which a feed's latest bar is not the present. No market is shut so long.
	oldestBar = 6 * 24 * time.Hour
	// laggardsFor is the longest wait after a close for symbols whose bar is late.
	laggardsFor = 2 * time.Hour
)

// fetch loads the approved inputs, with each series as its approved source has it now.
func (s *Service) fetch(ctx context.Context, a *ledger.Account, l *live, now time.Time) error {
	approved, err := s.Backtests.Input(ctx, a.Org, l.terms.Backtest, l.spec)
	if err != nil {
		return err
	}
	line, err := s.Line(ctx, a)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	fresh := map[string]*series.Series{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(fetchers)
	for _, source := range l.terms.Sources {
		from := line.Feed
		if providers, ok := from.(feed.Providers); ok && source.From != line.Name {
			providers.Provider = source.From
			from = providers
		}
		group.Go(func() error {
			stored, err := from.Bars(ctx, source.Instrument, l.interval, time.Time{}, now)
			// A symbol that has left the market stops nothing, unless it is held.
			if fault.Code(err) == "not_found" && l.State.Positions[source.Symbol].Shares == 0 {
				return nil
			} else if err != nil {
				return err
			}
			bars := broker.Finished(stored.Adjusted(series.AllColumns, series.Latest), l.hours, now.Add(-l.settling()))
			mu.Lock()
			defer mu.Unlock()
			fresh[source.Symbol] = bars
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return l.arrange(approved, fresh, now)
}

func (l *live) arrange(approved simulate.Input, fresh map[string]*series.Series, now time.Time) error {
	for _, source := range l.terms.universe() {
		if bars := fresh[source.Symbol]; bars != nil && bars.Len() > 0 && broker.Ends(bars, bars.Len()-1, l.hours).After(l.last.ends) {
			l.last.bars, l.last.ends = bars, broker.Ends(bars, bars.Len()-1, l.hours)
		}
	}
	if now.Sub(l.last.ends) > oldestBar {
		return fault.Unavailable("stale_feed", "The feed is stale: it has no recent bar of %s or of the other symbols.", l.terms.Sources[0].Symbol)
	}
	l.in = withBars(approved, func(symbol string, _ *series.Series) *series.Series {
		bars := fresh[symbol]
		if bars == nil {
			return l.last.bars.Slice(0, 0)
		}
		// A symbol that had the bar before is expected to have this one.
		if n, all := bars.Len(), l.last.bars; n > 0 && all.Len() > 1 && bars.Time[n-1] == all.Time[all.Len()-2] {
			l.late = l.late || now.Sub(l.last.ends) < min(laggardsFor, l.length()/4)
		}
		return bars
	})
	return nil
}
