package analytics

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"assay/internal/engine/calendar"
	"assay/internal/engine/indicator"
	"assay/internal/engine/metrics"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
)

const volatilityManifest = `
id: analytics.volatility
summary: Realised (historical) and EWMA volatility of a symbol, portfolio or equity curve, now or through time.
description: >-
  Annualised standard deviations of simple returns. One row for each series at its last bar, or with history one for each bar.
  For what options imply, use options.vol_surface.
asset_classes: [equity, fund, index, crypto, fx, commodity, bond]
intents: [analytics, risk]
keywords: [volatility, vol, realized, realised, historical volatility, HV, standard deviation, sigma, variance, EWMA, RiskMetrics, rolling, 30 day,
  choppy, swings, jumpy, calm, turbulent, fluctuation, volatility regime, percentile]
questions:
  - How volatile has this stock been lately?
  - Is it moving around more than usual?
  - Which of these swings the most?
  - Plot the rolling standard deviation of returns.
  - Have markets calmed down since last month?
  - How bumpy a ride is bitcoin compared with stocks?
latency: milliseconds
columns:
  - {name: symbol}
  - {name: date, type: date}
  - {name: realized, type: number, unit: fraction, doc: Over the window.}
  - {name: ewma, type: number, unit: fraction}
  - {name: whole_period, type: number, unit: fraction, doc: Over every bar so far.}
  - {name: percentile, type: number, unit: fraction, doc: The share of windows with a realized at or below this one. On the last bar only.}
example: {symbols: [SPY], window: 21}
`

type volatilityInput struct {
	Portfolio
	Window  int     `json:"window" default:"21" min:"5" max:"100000" doc:"In returns."`
	Decay   float64 `json:"decay" default:"0.94" min:"0.5" max:"0.999" doc:"The EWMA's lambda."`
	History bool    `json:"history,omitempty" doc:"Give every bar."`
}

func (s *service) volatility(ctx context.Context, job *run.Job, in volatilityInput) (*skill.Output, error) {
	l := s.loader(job, in.Source, maxSeries)
	return l.each(ctx, in.Weights, func(a asset) error {
		if err := a.enough(in.Window); err != nil {
			return err
		}
		returns, year := metrics.Returns(a.Close), calendar.PeriodsPerYear(a.Series)
		n, from := len(returns), len(returns)-1
		if in.History {
			from = in.Window - 1
		}
		if err := checkSize(n-from, 6); err != nil {
			return err
		}
		realized := rolling(returns, nil, in.Window, indicator.StdDev)
		floats.Scale(math.Sqrt(year*float64(in.Window)/float64(in.Window-1)), realized)
		variance := make([]float64, n)
		indicator.Smooth(variance, floats.MulTo(slices.Clone(returns), returns, returns), in.Window, 0, 1-in.Decay)
		var whole metrics.Tally
		whole.Add(a.Close[:from+1])
		for i := from; i < n; i++ {
			percentile := math.NaN()
			if i == n-1 && n >= 2*in.Window {
				percentile = float64(floats.Count(func(v float64) bool { return v <= realized[i] }, realized)) / float64(n-in.Window+1)
			}
			whole.Add(a.Close[i+1 : i+2])
			l.add(a.name, a.Date(i+1), realized[i], math.Sqrt(year*variance[i]), whole.Summary(year).AnnualVolatility, percentile)
		}
		return nil
	})
}

// rolling returns a statistic of each window, which is NaN until the first is full.
func rolling(x, y []float64, window int, statistic indicator.Statistic) []float64 {
	values := make([]float64, len(x))
	indicator.Moments(values, x, y, window, statistic, make([]float64, indicator.MomentsSpare(len(x), window)))
	return values
}
