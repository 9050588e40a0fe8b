package analytics

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"assay/internal/engine/calendar"
	"assay/internal/engine/optimize"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/research/market"
	"assay/internal/research/skill"
)

const optimizeManifest = `
id: portfolio.optimize
summary: Portfolio weights by minimum variance, risk parity, maximum Sharpe ratio or inverse volatility.
description: >-
  Long only and fully invested, from the sample covariance on the dates that all series share. The figures are in sample,
  and max_sharpe above all chases past returns. risk.var and risk.stress take the result's dataset_id as their portfolio.
asset_classes: [equity, fund, index, crypto, commodity, bond]
intents: [portfolio, risk]
keywords: [optimize, optimise, optimal, allocation, asset allocation, weights, mix, split, minimum variance, risk parity, equal risk contribution,
  Markowitz, mean-variance, efficient frontier, tangency, max Sharpe, inverse volatility, position sizing, rebalance, portfolio construction]
questions:
  - How should I split my money between these funds?
  - What mix of these has the lowest risk?
  - How much of each should I hold?
  - Size my positions so that each adds the same risk.
  - Build me a balanced portfolio from this list.
  - Which combination gave the best return for its risk?
latency: milliseconds
columns:
  - {name: symbol}
  - {name: weight, type: number, unit: fraction}
  - {name: risk_share, type: number, unit: fraction, doc: Of the portfolio's variance.}
  - {name: volatility, type: number, unit: fraction, doc: "The series' own, a year."}
  - {name: mean_return, type: number, unit: fraction, doc: "Arithmetic, a year."}
example: {symbols: [SPY, TLT, GLD], method: risk_parity, start: 2015-01-01}
`

type optimizeInput struct {
	Source
	Method    string  `json:"method" default:"min_variance" enum:"min_variance,risk_parity,max_sharpe,inverse_volatility,equal"`
	MaxWeight float64 `json:"max_weight" default:"1" min:"0.001" max:"1"`
	RiskFree  float64 `json:"risk_free,omitempty" min:"-0.1" max:"0.5" doc:"The annual rate as a fraction; 0 by default."`
	Frequency string  `json:"frequency,omitempty" enum:"daily,weekly,monthly" doc:"Of the returns; by default that of the bars."`
}

func (s *service) optimize(ctx context.Context, job *run.Job, in optimizeInput) (*skill.Output, error) {
	l := s.loader(job, in.Source, maxCompared)
	assets, err := l.several(ctx)
	if err := cmp.Or(err, market.OneCurrency("input.symbols", refsOf(assets))); err != nil {
		return nil, err
	}
	if in.MaxWeight*float64(len(assets)) < 1-1e-12 {
		return nil, invalid("max_weight", "%d weights of at most %g cannot add up to 1.", len(assets), in.MaxWeight)
	}
	// With barely more returns than series, some mix always looks free of risk.
	p, err := l.common(assets, in.Frequency, max(2*minReturns, 2*len(assets)))
	if err != nil {
		return nil, err
	}
	means, covariance, err := moments(p)
	if err != nil {
		return nil, err
	}
	weights := optimize.Equal(len(p))
	switch in.Method {
	case "min_variance":
		weights, err = covariance.MinVariance(ctx, in.MaxWeight)
	case "risk_parity":
		weights, err = covariance.RiskParity(ctx)
	case "max_sharpe":
		excess := slices.Clone(means)
		floats.AddConst(-in.RiskFree, excess)
		weights, err = covariance.MaxSharpe(ctx, excess, in.MaxWeight)
	case "inverse_volatility":
		weights = covariance.InverseVolatility()
	}
	if err != nil {
		return nil, err
	}
	if most := floats.MaxIdx(weights); weights[most] > in.MaxWeight+1e-12 {
		return nil, invalid("max_weight", "%s gives %s a weight of %.3f, and cannot keep to a limit; min_variance and max_sharpe can.", in.Method, p[most].name, weights[most])
	}
	variance, mean := covariance.Variance(weights), floats.Dot(weights, means)
	for i, marginal := range covariance.Marginal(weights) {
		l.add(p[i].name, weights[i], weights[i]*marginal/variance, math.Sqrt(covariance[i][i]), means[i])
	}
	meta := l.out.Meta
	meta["volatility"], meta["mean_return"], meta["sharpe"] = math.Sqrt(variance), mean, (mean-in.RiskFree)/math.Sqrt(variance)
	return l.out, nil
}

// moments returns the annual means and covariance of a panel's returns.
func moments(p panel) ([]float64, optimize.Covariance, error) {
	returns, year := p.returns(), calendar.PeriodsPerYear(p[0].Series)
	means, covariance := make([]float64, len(p)), make(optimize.Covariance, len(p))
	for i, own := range returns {
		mean := stat.Mean(own, nil)
		floats.AddConst(-mean, own)
		means[i], covariance[i] = mean*year, make([]float64, len(p))
		for j := range i + 1 {
			covariance[i][j] = floats.Dot(own, returns[j]) * year / float64(len(own)-1)
			covariance[j][i] = covariance[i][j]
		}
		if covariance[i][i] < 1e-20 {
			return nil, nil, fault.Invalid("degenerate_data", "The returns of %s never vary, so it has no risk to weigh; leave it out.", p[i].name)
		}
	}
	return means, covariance, nil
}
