package backtest

import (
	"context"

	"assay/internal/engine/formula"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/engine/sweep"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/research/trial"
)

// tried readies a run's cells for the workspace's count of trials. A single backtest
// is the one cell of an empty grid. A variant is its rules, numbers and account, on
// its series and between its first and last bar; no name is part of it.
func (s *Service) tried(ctx context.Context, call *verb.Call, in *inputs, strategy *simulate.Strategy, scope *Scope, grid sweep.Grid, cells []sweep.Cell) (*trial.Entry, error) {
	var hashes map[string]string
	variants, err := strategy.Variants(func(symbol string) uint64 {
		if hashes == nil {
			hashes = map[string]string{}
			for _, ref := range in.all() {
				hashes[ref.Symbol] = ref.Hash
			}
		}
		return trial.Identify(hashes[market.Symbol(symbol)])
	})
	if err != nil {
		return nil, err
	}
	period, ran := trial.Identify(scope.Start+" "+scope.End), make([]trial.Variant, 0, len(cells))
	for i := range cells {
		if !cells[i].Skipped {
			grid.Each(i, func(axis, index int) { variants.Set(grid[axis].Param, grid[axis].Values[index]) })
			ran = append(ran, trial.Variant{Key: formula.Mix(period, variants.Key()), Sharpe: cells[i].Sharpe})
		}
	}
	universe := make([]trial.Series, len(in.Universe))
	for i := range universe {
		ref := &in.Universe[i]
		universe[i] = trial.Series{Symbol: ref.Symbol, Hash: ref.Hash, Closes: func(ctx context.Context) ([]float64, error) {
			bars, err := s.parts.Market.Load(ctx, call.Org, *ref, series.Close, "")
			if err != nil {
				return nil, err
			}
			return bars.Close, nil
		}}
	}
	return trial.Prepare(ctx, s.parts.DB, call.Workspace, universe, scope.through(), ran)
}
