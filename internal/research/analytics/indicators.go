package analytics

import (
	"context"
	"math"
	"slices"

	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
)

const indicatorsManifest = `
id: analytics.indicators
summary: Technical indicators such as RSI, MACD, moving averages and Bollinger bands, or any formula, bar by bar.
description: >-
  Formulas are those of strategies (see strategy.spec), and each adds a column; a condition is 1 or 0.
  They look back before start, and are null until they have enough bars.
  Without formulas it gives RSI, MACD, the 50 and 200 bar averages and Bollinger bands.
asset_classes: [equity, fund, index, future, fx, commodity, crypto]
intents: [analytics, prices]
keywords: [technical analysis, TA, indicator, RSI, relative strength index, MACD, SMA, EMA, moving average, 50 day, 200 day, Bollinger bands, ATR,
  average true range, stochastic, ADX, OBV, oscillator, overbought, oversold, golden cross, death cross, crossover, momentum, trend, chart signal]
questions:
  - Is this stock overbought right now?
  - Is it trading above its 200-day average?
  - Has the MACD crossed its signal line?
  - When did the last golden cross happen?
  - What do the technicals say about bitcoin?
  - How wide is the average daily range, for placing a stop?
  - Is the price near the lower band?
latency: milliseconds
columns:
  - {name: symbol}
  - {name: date, type: date}
  - {name: close, type: number, unit: price, doc: Adjusted. A column for each formula follows.}
example: {symbols: [SPY], formulas: ["rsi(close, 14)", "uptrend = close > sma(close, 200)"], last: 5}
`

type indicatorsInput struct {
	Source
	Formulas []string `json:"formulas,omitempty" max:"30" doc:"Such as atr(14), or with a name for the column: fast = ema(close, 12)."`
	Last     int      `json:"last,omitempty" min:"1" max:"1000000" doc:"The newest bars to give of each series: 20, or all from start if that is given."`
}

const defaultLast = 20

var usualIndicators = []string{
	"rsi_14 = rsi(close, 14)", "macd = macd(close, 12, 26, 9)", "macd_signal = macd_signal(close, 12, 26, 9)",
	"sma_50 = sma(close, 50)", "sma_200 = sma(close, 200)", "bb_upper = bb_upper(close, 20, 2)", "bb_lower = bb_lower(close, 20, 2)",
}

func (s *service) indicators(ctx context.Context, job *run.Job, in indicatorsInput) (*skill.Output, error) {
	if len(in.Formulas) == 0 {
		in.Formulas = usualIndicators
	}
	if in.Last == 0 && in.Start == "" {
		in.Last = defaultLast
	}
	l := s.loader(job, in.Source, maxSeries)
	sh := &sheet{columns: []dataset.Column{
		{Name: "symbol", Type: dataset.Text}, {Name: "date", Type: dataset.Date}, {Name: "close", Type: dataset.Number, Unit: "price"},
	}}
	sh.show("formulas", in.Formulas)
	program, err := l.compile(sh, false)
	if err != nil {
		return nil, err
	}
	assets, err := l.assets(ctx)
	if err != nil {
		return nil, err
	}
	e, err := l.evaluate(ctx, program, assets, false)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	var undefined []string
	for i, a := range assets {
		from := l.first(a.Series)
		if in.Last > 0 {
			from = max(from, a.Len()-in.Last)
		}
		if err := checkSize(len(l.out.Rows)+a.Len()-from, len(sh.columns)); err != nil {
			return nil, err
		}
		for bar := from; bar < a.Len(); bar++ {
			cells := []any{a.name, a.Date(bar), a.Close[bar]}
			for slot := range sh.formulas {
				cells = append(cells, e.Numbers(i, slot)[bar])
			}
			l.add(cells...)
		}
		for slot := range sh.formulas {
			if !slices.ContainsFunc(e.Numbers(i, slot)[from:], func(x float64) bool { return !math.IsNaN(x) }) {
				undefined = append(undefined, sh.columns[3+slot].Name+" of "+a.name)
			}
		}
	}
	if len(undefined) == len(assets)*len(sh.formulas) {
		return nil, tooLittle("No formula has a value in the period. They need up to %d bars, and %s has %d, to %s.",
			program.Needs.Warmup+1, assets[0].name, assets[0].Len(), assets[0].Date(assets[0].Len()-1))
	}
	if undefined != nil {
		note(l.out, "No value in the period, as when there are too few bars: %s.", fault.Some(undefined, 20))
	}
	l.out.Columns = sh.columns
	return l.out, nil
}
