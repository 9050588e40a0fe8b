package analytics

import (
	"context"
	"math"
	"slices"
	"strings"

	"assay/internal/engine/calendar"
	"assay/internal/engine/series"
	"assay/internal/engine/stats"
	"assay/internal/platform/dataset"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
)

const regressionManifest = `
id: analytics.factor_regression
summary: Alpha, beta and factor loadings of a stock, fund, portfolio or backtest, by regression on Fama-French factors or other symbols.
description: >-
  Give factors_dataset_id, from factors.returns, to regress returns in excess of its rf on its other columns.
  Or give symbols as factors, such as SPY for a plain beta. Standard errors are Newey-West.
asset_classes: [equity, fund, index, crypto]
intents: [analytics, risk, portfolio]
keywords: [alpha, beta, regression, OLS, CAPM, Fama-French, three factor, five factor, loading, exposure, tilt, style analysis, attribution, SMB, HML,
  value, size, market sensitivity, R squared, systematic risk, idiosyncratic, skill or luck]
questions:
  - What is this stock's beta to the market?
  - Does the fund manager add anything beyond known factors?
  - Is my strategy just a bet on small caps?
  - How sensitive is my portfolio to oil or interest rates?
  - What explains these returns?
  - Is the alpha statistically significant?
latency: milliseconds
columns:
  - {name: symbol}
  - {name: term, doc: alpha or a factor.}
  - {name: estimate, type: number, unit: ratio, doc: "A loading, or for alpha a fraction a year: the intercept times the periods in one."}
  - {name: standard_error, type: number, unit: ratio}
  - {name: t_stat, type: number, unit: ratio}
  - {name: p_value, type: number, unit: probability}
  - {name: r_squared, type: number, unit: fraction}
  - {name: observations, type: number, unit: count}
  - {name: start, type: date, doc: The date of the first return.}
  - {name: end, type: date}
example: {symbols: [AAPL], factors: [SPY], frequency: monthly}
`

type regressionInput struct {
	Portfolio
	FactorsDatasetID string   `json:"factors_dataset_id,omitempty" max:"300" doc:"Dated factor returns as fractions, with rf if there is one."`
	Factors          []string `json:"factors,omitempty" max:"20" doc:"Columns of that dataset (all by default), or without it symbols."`
	Frequency        string   `json:"frequency,omitempty" enum:"daily,weekly,monthly" doc:"For symbols as factors; a dataset has its own."`
}

// sample is a series' returns beside those of the factors.
type sample struct {
	dates asset
	y     []float64
	x     [][]float64
}

// factorModel names the factors, and lines a series up with them.
type factorModel struct {
	names  []string
	sample func(a asset) (sample, error)
}

const maxFactors = 20

func (s *service) regression(ctx context.Context, job *run.Job, in regressionInput) (*skill.Output, error) {
	l := s.loader(job, in.Source, maxSeries)
	read := l.symbolFactors
	if in.FactorsDatasetID != "" {
		read = l.datasetFactors
	}
	model, err := read(ctx, in)
	if err != nil {
		return nil, err
	}
	return l.each(ctx, in.Weights, func(a asset) error {
		data, err := model.sample(a)
		if err != nil {
			return err
		}
		n := len(data.y)
		if least := minReturns + 4*len(model.names); n < least {
			return tooLittle("%s has %d returns in common with the factors, and this needs %d; choose a longer period or a higher frequency.", a.name, n, least)
		}
		fit, err := stats.Regress(data.y, data.x...)
		if err != nil {
			return err
		}
		scale := calendar.PeriodsPerYear(data.dates.Series)
		for i, term := range append([]string{"alpha"}, model.names...) {
			estimate, spread := fit.Coefficients[i], fit.NeweyWest(i, stats.NeweyWestLags(n))
			t := estimate / spread
			if !(fit.R2 < 1-1e-14) {
				t = math.NaN() // What a perfect fit leaves is only rounding.
			}
			l.add(a.name, term, estimate*scale, spread*scale, t, stats.PValue(t, fit.Freedom()), fit.R2, n, data.dates.Date(0), data.dates.Date(n-1))
			scale = 1
		}
		return nil
	})
}

func (l *loader) symbolFactors(ctx context.Context, in regressionInput) (model factorModel, err error) {
	if len(in.Factors) == 0 {
		return model, invalid("factors", "Give symbols as factors, such as SPY, or the factors_dataset_id from a run of factors.returns.")
	}
	factors, err := l.named(ctx, in.Factors)
	if len(factors) > maxFactors {
		return model, invalid("factors", "There are %d factors; the most is %d.", len(factors), maxFactors)
	}
	for _, factor := range factors {
		model.names = append(model.names, factor.name)
	}
	note(l.out, "No risk-free rate is taken from these returns.")
	model.sample = func(a asset) (sample, error) {
		p, err := align(append([]asset{a}, factors...), frequencies[in.Frequency])
		if err != nil || p[0].Len() == 0 {
			return sample{}, err
		}
		returns := p.returns()
		return sample{asset{Series: p[0].Slice(1, p[0].Len())}, returns[0], returns[1:]}, nil
	}
	return model, err
}

func (l *loader) datasetFactors(ctx context.Context, in regressionInput) (model factorModel, err error) {
	t, err := l.open(ctx, l.job, in.FactorsDatasetID)
	if err != nil {
		return model, err
	}
	if model.names = in.Factors; len(in.Factors) == 0 {
		// A skill may have columns for factors that this run of it did not fetch.
		model.names = slices.DeleteFunc(t.names(dataset.Number), func(name string) bool {
			return strings.EqualFold(name, "rf") || t.isBlank(name)
		})
	}
	if len(model.names) == 0 || len(model.names) > maxFactors {
		return model, invalid("factors", "The dataset has %d factors; name from 1 to %d.", len(model.names), maxFactors)
	}
	if err := t.require(map[dataset.Type][]string{dataset.Number: model.names}); err != nil {
		return model, err
	}
	dates, rows, err := t.dated(t.allRows(), t.Index(model.names[0]))
	if err != nil {
		return model, err
	}
	if _, ok := periods[dates.Interval]; !ok || in.Frequency != "" && frequencies[in.Frequency] != dates.Interval {
		return model, invalid("frequency", "The factors come every %s; leave frequency out, and use daily, weekly or monthly factors.", dates.Interval)
	}
	var columns [][]float64
	for _, name := range model.names {
		columns = append(columns, t.numbers(rows, t.Index(name)))
	}
	rate := t.numbers(rows, t.find(dataset.Number, "rf"))
	if rate == nil {
		rate = make([]float64, len(rows))
		note(l.out, "The dataset has no rf, so no risk-free rate is taken from the returns.")
	}
	model.sample = func(a asset) (sample, error) { return beside(a, dates, columns, rate) }
	return model, nil
}

// beside gives a series' excess return over each period for which the factors have one.
func beside(a asset, dates *series.Series, factors [][]float64, rate []float64) (sample, error) {
	a, err := a.resample(dates.Interval)
	if err != nil {
		return sample{}, err
	}
	bars := map[int64]int{}
	for bar := range a.Len() {
		bars[key(a.Series, bar)] = bar
	}
	data := sample{x: make([][]float64, len(factors))}
	var used []int
	for i := range dates.Len() {
		bar, ok := bars[key(dates, i)]
		before, begun := bar-1, ok && follows(a.Series, bar)
		if dates.Interval == series.Daily && i > 0 {
			// A factor's day runs from its own last session, whatever holidays lie between.
			before, begun = bars[key(dates, i-1)]
			begun = begun && dates.Time[i]-dates.Time[i-1] <= maxClosedSeconds
		}
		if !ok || !begun || math.IsNaN(rate[i]) || slices.ContainsFunc(factors, func(f []float64) bool { return math.IsNaN(f[i]) }) {
			continue
		}
		used, data.y = append(used, bar), append(data.y, a.Close[bar]/a.Close[before]-1-rate[i])
		for j, factor := range factors {
			data.x[j] = append(data.x[j], factor[i])
		}
	}
	data.dates = a.pick(used)
	return data, nil
}
