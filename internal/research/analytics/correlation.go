package analytics

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/stat"

	"assay/internal/engine/indicator"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
)

const correlationManifest = `
id: analytics.correlation
summary: Correlation of returns between every pair of series (the matrix), or rolling through time.
description: >-
  Pearson's correlation of simple returns on the dates that all series share, one row for each pair.
  With a window, a row for each date, of the first series with each other. For markets that close at
  different hours, use a weekly frequency.
asset_classes: [equity, fund, index, crypto, fx, commodity, bond]
intents: [analytics, portfolio, risk]
keywords: [correlation, correlated, uncorrelated, matrix, heatmap, co-movement, move together, relationship, linked, lockstep, diversification,
  diversify, hedge, rolling correlation, Pearson, decouple, inverse, overlap]
questions:
  - Do these two move together?
  - Is my portfolio really diversified?
  - Does bitcoin follow tech stocks?
  - Do bonds still go up when stocks go down?
  - Which of my holdings behave alike?
  - Has the link between gold and the dollar changed over time?
latency: milliseconds
columns:
  - {name: symbol}
  - {name: other}
  - {name: date, type: date, doc: The last date measured.}
  - {name: correlation, type: number, unit: ratio, doc: From -1 to 1; null if either is constant.}
example: {symbols: [SPY, TLT, GLD], start: 2020-01-01}
`

type correlationInput struct {
	Source
	Frequency string `json:"frequency,omitempty" enum:"daily,weekly,monthly" doc:"Of the returns; by default that of the bars."`
	Window    int    `json:"window,omitempty" min:"12" max:"100000" doc:"The returns in a rolling window."`
}

func (s *service) correlation(ctx context.Context, job *run.Job, in correlationInput) (*skill.Output, error) {
	l := s.loader(job, in.Source, maxCompared)
	assets, err := l.several(ctx)
	if err != nil {
		return nil, err
	}
	p, err := l.common(assets, in.Frequency, cmp.Or(in.Window, minReturns))
	if err != nil {
		return nil, err
	}
	returns, last := p.returns(), p[0].Len()-1
	if in.Window == 0 {
		end := p[0].Date(last)
		for i := 0; i < len(p) && ctx.Err() == nil; i++ {
			for j := i + 1; j < len(p); j++ {
				l.add(p[i].name, p[j].name, end, max(-1, min(1, stat.Correlation(returns[i], returns[j], nil))))
			}
		}
		return l.out, ctx.Err()
	}
	if err := checkSize((len(p)-1)*last, 4); err != nil {
		return nil, err
	}
	for j := 1; j < len(p); j++ {
		values := rolling(returns[0], returns[j], in.Window, indicator.Correlation)
		for bar := in.Window; bar <= last; bar++ {
			l.add(p[0].name, p[j].name, p[0].Date(bar), values[bar-1])
		}
	}
	return l.out, nil
}
