package backtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/research/backtest/figure"
	"assay/internal/research/backtest/report"
	"assay/internal/research/strategy/spec"
)

// listedSymbols is how many symbols or weights the report's rules name.
const listedSymbols = 40

// facts collects the lines of the report's rules, leaving out the empty ones.
type facts []report.Fact

func (f *facts) add(label, text string) {
	if text != "" {
		*f = append(*f, report.Fact{Label: label, Text: text})
	}
}

// Rules puts a spec into words.
func Rules(s *spec.Spec) []report.Fact {
	setting := func(n spec.Number, write func(float64) string) string {
		switch {
		case n.Param != "":
			return n.Param + " = " + write(s.Params[n.Param])
		case n.Value != 0:
			return write(n.Value)
		}
		return ""
	}
	percent := func(v float64) string { return fmt.Sprintf("%.10g%%", 100*v) }

	var f facts
	f.add("Universe", fault.Some(s.Universe, listedSymbols))
	var params []string
	for _, name := range slices.Sorted(maps.Keys(s.Params)) {
		params = append(params, fmt.Sprintf("%s = %.15g", name, s.Params[name]))
	}
	f.add("Parameters", strings.Join(params, ", "))
	if r := s.Signals; r != nil {
		f.add("Enter long", r.EnterLong)
		f.add("Exit long", r.ExitLong)
		f.add("Enter short", r.EnterShort)
		f.add("Exit short", r.ExitShort)
		f.add("Stop loss", setting(r.StopLoss, percent))
		f.add("Take profit", setting(r.TakeProfit.Number, percent))
		f.add("Trailing stop", setting(r.TrailingStop, percent))
		f.add("Most bars held", setting(r.MaxBars, figure.Whole))
		f.add("Most positions", setting(r.MaxPositions, figure.Whole))
		f.add("Priority", r.Priority)
	}
	if r := s.Rank; r != nil {
		f.add("Score", r.Score)
		f.add("Ranked only where", r.Where)
		f.add("Long the top", setting(r.Top, figure.Whole))
		f.add("Short the bottom", setting(r.Bottom, figure.Whole))
		f.add("Weights", r.Weights)
		f.add("Rebalance", r.Rebalance)
	}
	if a := s.Allocate; a != nil {
		var weights []string
		for _, symbol := range slices.Sorted(maps.Keys(a.Weights)) {
			weights = append(weights, symbol+": "+a.Weights[symbol].Text())
		}
		f.add("Weights", fault.Some(weights, listedSymbols))
		f.add("Rebalance", a.Rebalance)
	}
	f.add("Exposure limits", fmt.Sprintf("gross %s, net %s, one symbol %s", percent(s.Risk.MaxGross), percent(s.Risk.MaxNet), percent(s.Risk.MaxNameWeight)))
	f.add("Drawdown limit", setting(spec.Number{Value: s.Risk.MaxDrawdown}, percent))
	e, shares := s.Execution, "whole shares"
	if e.Fractional {
		shares = "fractional shares"
	}
	f.add("Starting cash", figure.Ratio(e.Cash)+", "+shares)
	f.add("Costs", fmt.Sprintf("fee %g bps, slippage %g bps, borrowing %g bps a year", e.CostBps, e.SlippageBps, e.BorrowBps))
	f.add("Most of a bar’s volume", setting(spec.Number{Value: e.MaxVolumeShare}, percent))
	return f
}
