package analytics

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"assay/internal/engine/series"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/research/market"
	"assay/internal/research/skill"
)

// maxGross bounds the sum of the weights' sizes. More is almost surely percentages or money.
const maxGross = 10

// Portfolio is a Source that may be given as weights.
type Portfolio struct {
	Source
	Weights map[string]float64 `json:"weights,omitempty" doc:"In place of symbols, a portfolio in fractions, such as {\"SPY\": 0.6, \"TLT\": 0.4}. A short is negative, and the rest is cash."`
}

// holdings returns a portfolio's series and weights. Without weights, those are
// a dataset's weight column, or else equal.
func (l *loader) holdings(ctx context.Context, given map[string]float64) ([]asset, []float64, error) {
	if len(given) > 0 && (len(l.Symbols) > 0 || l.DatasetID != "") {
		return nil, nil, invalid("weights", "Give weights alone, without symbols or a dataset_id.")
	}
	if l.DatasetID != "" && l.Column == "" && len(l.Symbols) == 0 {
		var err error
		if given, err = l.weightColumn(ctx); err != nil {
			return nil, nil, err
		}
	}
	var weights []float64
	if len(given) > 0 {
		byName := map[string]float64{}
		for name, weight := range given {
			if !isDataset(name) {
				name = market.Symbol(name)
			}
			byName[name] += weight
		}
		maps.DeleteFunc(byName, func(_ string, weight float64) bool { return weight == 0 })
		l.DatasetID, l.Symbols = "", slices.Sorted(maps.Keys(byName))
		for _, name := range l.Symbols {
			weights = append(weights, byName[name])
		}
		if gross := floats.Norm(weights, 1); gross == 0 || gross > maxGross {
			return nil, nil, invalid("weights", "The weights' sizes add up to %g; write fractions, such as 0.6 for 60%%, that add up to at most %d.", gross, maxGross)
		}
	}
	assets, err := l.assets(ctx)
	switch {
	case err != nil:
		return nil, nil, err
	case weights == nil:
		weights = slices.Repeat([]float64{1 / float64(len(assets))}, len(assets))
		if len(assets) > 1 {
			note(l.out, "The %d series are held in equal parts.", len(assets))
		}
	case !slices.EqualFunc(assets, l.Symbols, func(a asset, name string) bool { return a.name == name }):
		return nil, nil, invalid("weights", "Each weight must name one series that has bars in the period.")
	}
	if cash := 1 - floats.Sum(weights); math.Abs(cash) > 1e-6 {
		note(l.out, "The weights leave %.4g in cash, which earns and costs nothing.", cash)
	}
	return assets, weights, market.OneCurrency("input.symbols", refsOf(assets))
}

// weightColumn returns the weights of the source's dataset, or none if it has no such columns.
func (l *loader) weightColumn(ctx context.Context) (map[string]float64, error) {
	t, err := l.open(ctx, l.job, l.DatasetID)
	if err != nil {
		return nil, err
	}
	l.narrowed = t
	weights, column := map[string]float64{}, t.find(dataset.Number, "weight")
	if column < 0 || market.SymbolColumn(t.Table) < 0 {
		return weights, nil
	}
	names, rows := market.BySymbol(t.Table)
	for _, name := range names {
		if weights[name] = t.number(rows[name][0], column); len(rows[name]) > 1 || math.IsNaN(weights[name]) {
			return nil, invalid("dataset_id", "The dataset does not have exactly one weight for %s; narrow it with analytics.screen's filter.", name)
		}
	}
	return weights, nil
}

// blend returns the curve of a portfolio that is set back to its weights on every shared date.
func (l *loader) blend(ctx context.Context, given map[string]float64, least int) (asset, error) {
	assets, weights, err := l.holdings(ctx, given)
	if err != nil {
		return asset{}, err
	}
	p, err := l.common(assets, "", least)
	if err != nil {
		return asset{}, err
	}
	returns := make([]float64, p[0].Len()-1)
	for i, own := range p.returns() {
		floats.AddScaled(returns, weights[i], own)
	}
	if worst := floats.MinIdx(returns); returns[worst] <= -1 {
		return asset{}, invalid("weights", "This portfolio loses everything on %s, after which it has no returns; use less leverage.", p[0].Date(worst+1))
	}
	curve := &series.Series{Interval: p[0].Interval, Clock: p[0].Clock, Time: p[0].Time, Offset: p[0].Offset, Close: compound(returns, 0)}
	return asset{Series: curve, name: "portfolio"}, nil
}

// curves returns the source's series, or given weights their one curve.
func (l *loader) curves(ctx context.Context, weights map[string]float64) ([]asset, error) {
	if len(weights) == 0 {
		return l.assets(ctx)
	}
	curve, err := l.blend(ctx, weights, 1)
	return []asset{curve}, err
}

// compound returns what 1 grows to on returns that each have an amount added.
func compound(returns []float64, added float64) []float64 {
	levels := append(make([]float64, 0, len(returns)+1), 1)
	for i, r := range returns {
		levels = append(levels, levels[i]*(1+r+added))
	}
	return levels
}

// each measures curves one at a time, and returns the output that the work has filled.
func (l *loader) each(ctx context.Context, weights map[string]float64, measure func(a asset) error) (*skill.Output, error) {
	assets, err := l.curves(ctx, weights)
	if err != nil {
		return nil, err
	}
	var short error
	for _, a := range assets {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		switch err := measure(a); {
		case fault.Code(err) == "history_too_short" && len(l.Symbols) == 0:
			// One young company must not spoil a whole universe.
			short = err
			note(l.out, "Left out: %s", fault.From(err).Message)
		case err != nil:
			return nil, err
		case len(l.out.Rows) > 0:
			if err := checkSize(len(l.out.Rows), len(l.out.Rows[0])); err != nil {
				return nil, err
			}
		}
	}
	if len(l.out.Rows) == 0 && short != nil {
		return nil, short
	}
	return l.out, nil
}
