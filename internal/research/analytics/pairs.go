package analytics

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"assay/internal/engine/stats"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
)

const pairsManifest = `
id: analytics.pairs
summary: Test pairs for cointegration (Engle-Granger), with the hedge ratio, the spread's z-score and its half-life.
description: >-
  Regresses the price of each series on each later one, and lists the pairs by p-value. Everything is fitted on the whole
  period, so it describes the past and is no backtest. With history, gives one pair's date, spread and z_score, and the test in meta.
asset_classes: [equity, fund, index, crypto, fx, commodity]
intents: [analytics, strategy]
keywords: [pairs trading, pair, cointegration, cointegrated, Engle-Granger, ADF, Dickey-Fuller, stationary, spread, hedge ratio, half-life,
  mean reversion, z-score, statistical arbitrage, stat arb, relative value, market neutral, converge, diverge]
questions:
  - Would Coke and Pepsi make a good pairs trade?
  - Does the gap between these two stocks tend to close?
  - How many shares of one should I short against the other?
  - How stretched is the spread right now?
  - How quickly does the difference revert to normal?
  - Which of these banks track each other over the long run?
latency: milliseconds
columns:
  - {name: symbol}
  - {name: other}
  - {name: hedge_ratio, type: number, unit: ratio, doc: "Shares of other for each of symbol; with log, money for money."}
  - {name: intercept, type: number, unit: price}
  - {name: adf_statistic, type: number, unit: ratio}
  - {name: p_value, type: number, unit: probability, doc: Small if they are cointegrated.}
  - {name: lags, type: number, unit: bars}
  - {name: half_life, type: number, unit: bars, doc: Null unless the spread decays.}
  - {name: z_score, type: number, unit: standard deviations, doc: Of the last spread.}
example: {symbols: [KO, PEP], start: 2020-01-01}
`

type pairsInput struct {
	Source
	Log     bool `json:"log,omitempty" doc:"Use the logarithms of prices."`
	History bool `json:"history,omitempty" doc:"Give the spread of two series on every bar."`
}

const (
	maxPaired = 50
	// maxPairBars bounds the pairs times their dates.
	maxPairBars    = 5_000_000
	minPairReturns = 60
)

func (s *service) pairs(ctx context.Context, job *run.Job, in pairsInput) (*skill.Output, error) {
	l := s.loader(job, in.Source, maxPaired)
	assets, err := l.several(ctx)
	if err != nil {
		return nil, err
	}
	p, err := l.common(assets, "", minPairReturns)
	if err != nil {
		return nil, err
	}
	count, last := len(p)*(len(p)-1)/2, p[0].Len()-1
	switch {
	case in.History && count > 1:
		return nil, invalid("history", "A history is of exactly two series.")
	case count*last > maxPairBars:
		return nil, fault.TooLarge("run_too_large", "The pairs times their dates are over %d; use fewer symbols or a shorter period.", maxPairBars)
	case count > 1:
		note(l.out, "Of %d unrelated pairs, about %.1f would have a p_value under 0.05 by chance.", count, 0.05*float64(count))
	}
	for i := 0; in.Log && i < len(p); i++ {
		for bar, price := range p[i].Close {
			p[i].Close[bar] = math.Log(price)
		}
	}
	for i, a := range p {
		for _, b := range p[i+1:] {
			c, err := stats.EngleGranger(a.Close, b.Close)
			switch {
			case ctx.Err() != nil || err != nil && count == 1:
				return nil, cmp.Or(ctx.Err(), err)
			case err != nil:
				note(l.out, "%s and %s are left out: one is constant or repeats the other.", a.name, b.name)
			case in.History:
				return l.out, l.addSpread(a, c)
			default:
				l.add(a.name, b.name, c.HedgeRatio, c.Intercept, c.Statistic, c.PValue, c.Lags, c.HalfLife, c.Spread[last]/stat.StdDev(c.Spread, nil))
			}
		}
	}
	// The p-value rises with the statistic, which still tells pairs apart where that is 0.
	slices.SortStableFunc(l.out.Rows, func(a, b []any) int { return cmp.Compare(a[4].(float64), b[4].(float64)) })
	return l.out, nil
}

func (l *loader) addSpread(a asset, c stats.Cointegration) error {
	l.out.Columns = []dataset.Column{
		{Name: "date", Type: dataset.Date}, {Name: "spread", Type: dataset.Number, Unit: "price"},
		{Name: "z_score", Type: dataset.Number, Unit: "standard deviations"},
	}
	if err := checkSize(a.Len(), len(l.out.Columns)); err != nil {
		return err
	}
	meta, deviation := l.out.Meta, stat.StdDev(c.Spread, nil)
	meta["hedge_ratio"], meta["intercept"], meta["p_value"], meta["half_life"] = c.HedgeRatio, c.Intercept, c.PValue, c.HalfLife
	for bar, spread := range c.Spread {
		l.add(a.Date(bar), spread, spread/deviation)
	}
	return nil
}
