package analytics

import (
	"context"
	"math"

	"assay/internal/engine/calendar"
	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
)

const performanceManifest = `
id: analytics.performance
summary: Total and annual return (CAGR), Sharpe, Sortino and other risk-adjusted figures of symbols, a portfolio or an equity curve.
description: >-
  The figures are those of a backtest. Series are compared on the dates that all share; those of a universe
  from a dataset are each measured over their own. With weights, the row is that portfolio, rebalanced every bar.
asset_classes: [equity, fund, index, crypto, fx, commodity, bond]
intents: [analytics, portfolio, risk]
keywords: [performance, return, total return, annualized, CAGR, compound growth, Sharpe ratio, Sortino, Calmar, risk-adjusted, track record, tear sheet,
  outperform, underperform, beat the market, benchmark, compare, year to date, YTD, gain, buy and hold, upside capture, information ratio]
questions:
  - How much would I have made holding this for ten years?
  - Which of these funds did better for the risk it took?
  - Has this stock beaten the market?
  - What is the average yearly growth of my investment?
  - How has a 60/40 portfolio done?
  - Compare the returns of gold and stocks since 2010.
latency: milliseconds
columns:
  - {name: symbol}
  - {name: start, type: date}
  - {name: end, type: date}
  - {name: returns, type: number, unit: count}
  - {name: total_return, type: number, unit: fraction}
  - {name: annual_return, type: number, unit: fraction, doc: Compounded (CAGR).}
  - {name: annual_volatility, type: number, unit: fraction}
  - {name: sharpe, type: number, unit: ratio}
  - {name: sortino, type: number, unit: ratio}
  - {name: max_drawdown, type: number, unit: fraction, doc: Negative.}
  - {name: calmar, type: number, unit: ratio}
  - {name: skewness, type: number, unit: ratio}
  - {name: kurtosis, type: number, unit: ratio, doc: 3 for normal returns.}
  - {name: benchmark_return, type: number, unit: fraction, doc: Total. This and the rest need a benchmark.}
  - {name: beta, type: number, unit: ratio}
  - {name: alpha, type: number, unit: fraction, doc: A year.}
  - {name: information_ratio, type: number, unit: ratio}
  - {name: up_capture, type: number, unit: ratio}
  - {name: down_capture, type: number, unit: ratio}
example: {symbols: [QQQ, TLT], benchmark: SPY, start: 2015-01-01}
`

type performanceInput struct {
	Portfolio
	Benchmark string  `json:"benchmark,omitempty" max:"300" doc:"A symbol or a dataset_id."`
	RiskFree  float64 `json:"risk_free,omitempty" min:"-0.1" max:"0.5" doc:"The annual rate as a fraction, for sharpe, sortino and alpha; 0 by default."`
}

func (s *service) performance(ctx context.Context, job *run.Job, in performanceInput) (*skill.Output, error) {
	l := s.loader(job, in.Source, maxSeries)
	benchmark, err := l.benchmark(ctx, in.Benchmark)
	if err != nil {
		return nil, err
	}
	// measure adds a row for each series, on the dates that they and the benchmark share.
	measure := func(assets ...asset) error {
		p, err := l.common(append(assets, benchmark...), "", minReturns)
		for i := 0; i < len(assets) && err == nil; i++ {
			err = l.addPerformance(ctx, p[i], p[len(assets):], in.RiskFree)
		}
		return err
	}
	if len(in.Symbols) == 0 && len(in.Weights) == 0 {
		defer clear(l.out.Meta)
		return l.each(ctx, nil, func(a asset) error { return measure(a) })
	}
	assets, err := l.curves(ctx, in.Weights)
	if err != nil {
		return nil, err
	}
	return l.out, measure(assets...)
}

func (l *loader) addPerformance(ctx context.Context, a asset, benchmark panel, riskFree float64) error {
	against, year := a, calendar.PeriodsPerYear(a.Series)
	if len(benchmark) > 0 {
		against = benchmark[0]
	}
	m, err := metrics.Measure(ctx, a.Close, against.Close, year, metrics.Trading{})
	if err != nil {
		return err
	}
	excess := m
	if riskFree != 0 {
		over := func(closes []float64) []float64 {
			return compound(metrics.Returns(closes), 1-math.Pow(1+riskFree, 1/year))
		}
		if excess, err = metrics.Measure(ctx, over(a.Close), over(against.Close), year, metrics.Trading{}); err != nil {
			return err
		}
	}
	relative := make([]any, 6)
	if len(benchmark) > 0 {
		relative = []any{m.Benchmark.TotalReturn, m.Beta, excess.Alpha, nil, m.UpCapture, m.DownCapture}
		if m.ExcessSharpe != nil {
			relative[3] = *m.ExcessSharpe * math.Sqrt(year)
		}
	}
	l.add(append([]any{
		a.name, a.Date(0), a.Date(a.Len() - 1), m.Returns, m.TotalReturn, m.AnnualReturn, m.AnnualVolatility,
		excess.Sharpe, excess.Sortino, m.MaxDrawdown, m.Calmar, m.Skewness, m.Kurtosis,
	}, relative...)...)
	return nil
}

const drawdownsManifest = `
id: analytics.drawdowns
summary: The deepest falls from a peak of a symbol, portfolio or equity curve, with their length and time to recover.
description: >-
  Measured on closes, deepest first. A fall that has not been made good is always listed, with a null recovery
  and where it now stands in current.
asset_classes: [equity, fund, index, crypto, fx, commodity, bond]
intents: [analytics, risk]
keywords: [drawdown, max drawdown, MDD, peak to trough, underwater, decline, fall, drop, selloff, correction, bear market, recovery, break even,
  all-time high, off the high, worst loss, losing streak, high water mark]
questions:
  - What is the most this has ever fallen?
  - How long did it take to get back to even?
  - How far below its record high is it now?
  - List the biggest declines in the history of the index.
  - How bad did it get for someone who bought at the top?
  - How long was my strategy under water?
latency: milliseconds
columns:
  - {name: symbol}
  - {name: depth, type: number, unit: fraction, doc: Negative.}
  - {name: peak, type: date}
  - {name: trough, type: date}
  - {name: recovery, type: date, doc: The first close back at the peak.}
  - {name: bars_to_trough, type: number, unit: bars}
  - {name: bars_to_recover, type: number, unit: bars, doc: From the trough.}
  - {name: days, type: number, unit: days, doc: From the peak to the recovery or the last bar.}
  - {name: current, type: number, unit: fraction, doc: The last close against the peak while still below it.}
example: {symbols: [SPY], top: 5}
`

type drawdownsInput struct {
	Portfolio
	Top int `json:"top" default:"5" min:"1" max:"1000" doc:"The falls to list for each series."`
}

func (s *service) drawdowns(ctx context.Context, job *run.Job, in drawdownsInput) (*skill.Output, error) {
	l := s.loader(job, in.Source, maxSeries)
	return l.each(ctx, in.Weights, func(a asset) error {
		if err := a.enough(1); err != nil {
			return err
		}
		falls, last := metrics.Drawdowns(a.Close), a.Len()-1
		if len(falls) == 0 {
			l.add(a.name, 0, nil, nil, nil, nil, nil, nil, nil)
		}
		for place, d := range falls {
			days := float64(a.Time[min(d.End, last)]-a.Time[d.Peak]) / series.DaySeconds
			if d.End > last {
				l.add(a.name, d.Depth, a.Date(d.Peak), a.Date(d.Trough), nil, d.Trough-d.Peak, nil, days, a.Close[last]/a.Close[d.Peak]-1)
			} else if place < in.Top {
				l.add(a.name, d.Depth, a.Date(d.Peak), a.Date(d.Trough), a.Date(d.End), d.Trough-d.Peak, d.End-d.Trough, days, nil)
			}
		}
		return nil
	})
}
