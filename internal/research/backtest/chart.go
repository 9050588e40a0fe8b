package backtest

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	lru "github.com/hashicorp/golang-lru/v2"

	"assay/internal/engine/metrics"
	"assay/internal/engine/simulate"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest/figure"
	"assay/internal/research/backtest/report"
)

const (
	// chartOrders is the most orders marked on a line.
	chartOrders = 1000
	// chartSymbols is how many of the symbols traded are offered, the busiest first.
	chartSymbols = 200
	// cachedCharts bounds the charts that are kept, each of some 100 KB.
	cachedCharts = 64
)

// ChartVerbs returns the verbs from which the console draws backtests and sweeps.
func (s *Service) ChartVerbs() []verb.Verb {
	drawn, _ := lru.New[chartInput, *Chart](cachedCharts) // It refuses only a size below one.
	return []verb.Verb{
		verb.New(verb.Spec{
			Name: "chart_run", Title: "Chart a backtest", Permission: access.Read,
			Summary: "Return a backtest's curves, thinned with their extremes kept, its monthly returns and rules, and one symbol's prices with its orders.",
		}, func(ctx context.Context, call *verb.Call, in chartInput) (*Chart, error) {
			return s.chart(ctx, call, in, drawn)
		}),
		verb.New(verb.Spec{
			Name: "chart_sweep", Title: "Chart a sweep", Permission: access.Read,
			Summary: "Return a heat map of a sweep over two parameters. Each cell has the best of the trials that fall in it.",
		}, s.heatMap),
	}
}

type chartInput struct {
	runRef
	Symbol string `json:"symbol" max:"200" doc:"Default: the one with the most orders."`
	Points int    `json:"points" min:"6" max:"1200" default:"40" doc:"The most points of a line, and the most orders marked."`
}

// Line is some points of a curve. Times are on the market's clock, in seconds since 1970.
type Line struct {
	Times  []int64   `json:"times"`
	Values []float64 `json:"values"`
}

// Chart is the reply of chart_run.
type Chart struct {
	Equity    Line `json:"equity"`
	Benchmark Line `json:"benchmark"`
	Drawdown  Line `json:"drawdown"`
	// Price is the closes of Symbol, and Buys and Sells the latest of its SymbolOrders orders.
	Symbol       string   `json:"symbol"`
	Symbols      []string `json:"symbols"`
	Price        Line     `json:"price"`
	Buys         Line     `json:"buys"`
	Sells        Line     `json:"sells"`
	SymbolOrders int      `json:"symbol_orders"`

	BenchmarkName string          `json:"benchmark_name"`
	Rules         []report.Fact   `json:"rules"`
	Sources       []report.Source `json:"sources"`
	SourceCount   int             `json:"source_count"`
	report.Periods
}

func (s *Service) chart(ctx context.Context, call *verb.Call, in chartInput, drawn *lru.Cache[chartInput, *Chart]) (*Chart, error) {
	call.Recorded = in // The run's own event has its result, and the chart follows from that.
	if _, err := s.succeeded(ctx, call, in.RunID, runKind); err != nil {
		return nil, err
	}
	if c, ok := drawn.Get(in); ok {
		return c, nil
	}
	a, err := s.account(ctx, call, in.RunID)
	if err != nil {
		return nil, err
	}
	r := a.report(a.provenance())
	c := &Chart{
		BenchmarkName: r.BenchmarkName, Rules: r.Rules, Periods: r.Curve.Periods(),
		Sources: r.Sources[:min(len(r.Sources), listedSymbols)], SourceCount: len(r.Sources),
	}
	// One set of points serves all three curves, so each keeps its extremes and they can be read together.
	depths := metrics.Depths(r.Curve.Equity)
	kept := slices.Concat(figure.Outline(r.Curve.Equity, in.Points), figure.Outline(r.Curve.Benchmark, in.Points))
	slices.Sort(kept)
	kept = slices.Compact(kept)
	c.Equity, c.Benchmark, c.Drawdown = pick(r.Curve.Equity, r.Curve.Local, kept), pick(r.Curve.Benchmark, r.Curve.Local, kept), pick(depths, r.Curve.Local, kept)
	if err := a.markOrders(c, in); err != nil {
		return nil, err
	}
	drawn.Add(in, c)
	return c, nil
}

func pick(values []float64, local func(int) int64, kept []int) (line Line) {
	for _, i := range kept {
		if i < len(values) && !math.IsNaN(values[i]) {
			line.add(local(i), values[i])
		}
	}
	return line
}

func (l *Line) add(time int64, value float64) {
	l.Times, l.Values = append(l.Times, time), append(l.Values, value)
}

// markOrders adds one symbol's closes within the run, with its latest orders.
func (a *account) markOrders(c *Chart, in chartInput) error {
	symbols, dates := a.ledger.Symbols, a.ledger.Dates
	counts, busiest := make([]int, len(symbols)), make([]int, len(symbols))
	for _, order := range a.orders {
		counts[order.Symbol]++
	}
	for i := range busiest {
		busiest[i] = i
	}
	slices.SortStableFunc(busiest, func(x, y int) int { return counts[y] - counts[x] })
	for _, i := range busiest[:min(len(busiest), chartSymbols)] {
		c.Symbols = append(c.Symbols, symbols[i])
	}
	c.Symbol = cmp.Or(in.Symbol, c.Symbols[0])
	chosen := slices.Index(symbols, c.Symbol)
	if chosen < 0 {
		return fault.Invalid("unknown_symbol", "This run did not trade %s. %s", fault.Quote(c.Symbol), fault.Suggest(c.Symbol, c.Symbols)).At("symbol")
	}
	bars := a.bars[chosen]
	after := func(time int64) int { return sort.Search(bars.Len(), func(k int) bool { return bars.Time[k] > time }) }
	bars = bars.Slice(after(dates.Time[0]-1), after(dates.Time[len(a.ledger.Equity)-1]))
	c.Price, c.SymbolOrders = pick(bars.Close, bars.Local, figure.Outline(bars.Close, in.Points)), counts[chosen]
	earlier := counts[chosen] - min(in.Points, chartOrders)
	for _, order := range a.orders {
		if int(order.Symbol) != chosen {
			continue
		}
		if earlier--; earlier >= 0 {
			continue
		}
		side := &c.Sells
		if order.Side == simulate.Buy {
			side = &c.Buys
		}
		side.add(dates.Local(int(order.Bar)), order.Price)
	}
	return nil
}
