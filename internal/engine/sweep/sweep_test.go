package sweep_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"testing"

	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/engine/sweep"
	"assay/internal/platform/fault"
)

func input(all ...*series.Series) simulate.Input {
	in := simulate.Input{Strategy: simulate.Strategy{Risk: simulate.DefaultRisk(), Execution: simulate.DefaultExecution()}}
	for i, bars := range all {
		in.Universe = append(in.Universe, simulate.Instrument{Symbol: string(rune('A' + i)), Bars: bars})
	}
	return in
}

func cross(bars *series.Series) simulate.Input {
	in := input(bars)
	in.Strategy.Params = map[string]float64{"fast": 20, "slow": 50}
	in.Strategy.Signals = &simulate.Signals{
		EnterLong: "cross_above(sma(close, fast), sma(close, slow))", ExitLong: "cross_below(sma(close, fast), sma(close, slow))",
	}
	return in
}

func axis(t testing.TB, param string, from, to, step float64) sweep.Axis {
	t.Helper()
	values, err := sweep.Range(from, to, step)
	if err != nil {
		t.Fatal(err)
	}
	return sweep.Axis{Param: param, Values: values}
}

func smallGrid(t testing.TB) sweep.Grid {
	return sweep.Grid{axis(t, "fast", 2, 10, 2), axis(t, "slow", 15, 40, 5)}
}

func run(t testing.TB, in simulate.Input, options sweep.Options) *sweep.Result {
	t.Helper()
	result, err := sweep.Run(t.Context(), in, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// single backtests one set of values alone.
func single(t testing.TB, in simulate.Input, params map[string]float64) *simulate.Result {
	t.Helper()
	in.Strategy.Params = maps.Clone(in.Strategy.Params)
	maps.Copy(in.Strategy.Params, params)
	result, err := simulate.Run(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestRangeEndsOnTheNumberTyped(t *testing.T) {
	if got := fmt.Sprint(axis(t, "x", -0.3, 0.3, 0.1).Values); got != "[-0.3 -0.2 -0.1 0 0.1 0.2 0.3]" {
		t.Errorf("values = %s", got)
	}
	for code, r := range map[string][3]float64{"invalid_grid": {5, 1, 1}, "sweep_too_large": {0, 1, 1e-9}} {
		if _, err := sweep.Range(r[0], r[1], r[2]); fault.Code(err) != code {
			t.Errorf("Range(%v) = %v, want %s", r, err, code)
		}
	}
}

func TestBestIsOrderedByTheObjective(t *testing.T) {
	for objective, figure := range map[sweep.Objective]func(sweep.Cell) float64{
		"":                func(c sweep.Cell) float64 { return c.Sharpe },
		sweep.Sortino:     func(c sweep.Cell) float64 { return c.Sortino },
		sweep.Calmar:      func(c sweep.Cell) float64 { return c.Calmar },
		sweep.FinalEquity: func(c sweep.Cell) float64 { return c.FinalEquity },
		sweep.MaxDrawdown: func(c sweep.Cell) float64 { return c.MaxDrawdown },
	} {
		// With a slow average of 900 nothing trades, and those cells must not win.
		grid := smallGrid(t)
		grid[1].Values = append(grid[1].Values, 900)
		result := run(t, cross(enginetest.Walk(3, 400)), sweep.Options{Grid: grid, Objective: objective})
		var want []float64
		for _, c := range result.Cells {
			if c.Orders > 0 {
				want = append(want, figure(c))
			}
		}
		slices.Sort(want)
		for i := range sweep.TopCount {
			if got := figure(result.Cells[result.Best[i]]); got != want[len(want)-1-i] {
				t.Errorf("%q: place %d has %v, want %v", objective, i, got, want[len(want)-1-i])
			}
		}
	}
}

func TestBadSweepsAreRefused(t *testing.T) {
	in := cross(enginetest.Walk(1, 100))
	in.Strategy.Params["idle"] = 1
	for want, options := range map[string]sweep.Options{
		`Did you mean "fast"?`:       {Grid: sweep.Grid{axis(t, "fats", 2, 3, 1)}},
		"No rule uses":               {Grid: sweep.Grid{axis(t, "idle", 2, 3, 1)}},
		"repeated":                   {Grid: sweep.Grid{{Param: "fast", Values: []float64{2, 3, 2}}}},
		"twice":                      {Grid: sweep.Grid{axis(t, "fast", 2, 3, 1), axis(t, "fast", 4, 5, 1)}},
		"at least one number":        {Grid: sweep.Grid{{Param: "fast"}}},
		"varies 0 parameters":        {},
		"With fast=2.5: signals.":    {Grid: sweep.Grid{axis(t, "fast", 2, 9, 0.5)}},
		"has at least 4000000 cells": {Grid: sweep.Grid{axis(t, "fast", 1, 2000, 1), axis(t, "slow", 1, 2000, 1)}},
		"not an objective":           {Grid: smallGrid(t), Objective: "luck"},
		"20 folds do not fit":        {Grid: smallGrid(t), Folds: 20},
		"more than 120 bars":         {Grid: smallGrid(t), Overfitting: true},
	} {
		if _, err := sweep.Run(t.Context(), in, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
	grid := sweep.Grid{axis(t, "fast", 1, 1000, 1), axis(t, "slow", 1, 1000, 1)}
	if _, err := sweep.Run(t.Context(), cross(enginetest.Walk(1, 100_001)), sweep.Options{Grid: grid}); fault.Code(err) != "sweep_too_large" {
		t.Errorf("too much work: %v", err)
	}
}

func TestSweepStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := sweep.Run(ctx, cross(enginetest.Walk(1, 100)), sweep.Options{Grid: smallGrid(t), Progress: func(int) { cancel() }})
	if fault.Code(err) != "interrupted" {
		t.Errorf("err = %v", err)
	}
}

func TestResultIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var seen []string
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		grid := sweep.Grid{axis(t, "fast", 2, 41, 1), axis(t, "slow", 15, 44, 1)}
		r := run(t, cross(enginetest.Walk(2, 300)), sweep.Options{Grid: grid, Folds: 3, Overfitting: true})
		seen = append(seen, fmt.Sprint(r.Cells, r.Best, *r.WalkForward, *r.Overfitting))
	}
	if len(slices.Compact(seen)) != 1 {
		t.Error("results differ")
	}
}

func TestWalkForwardChoosesOnlyOnEarlierBars(t *testing.T) {
	in, grid := cross(enginetest.Walk(4, 401)), smallGrid(t)
	walk, growth := run(t, in, sweep.Options{Grid: grid, Folds: 3}).WalkForward, 1.0
	// invested returns the part of equity that a run holds at a close.
	invested := func(result *simulate.Result, bar int) float64 {
		ledger, err := simulate.Replay(t.Context(), in, result.Orders)
		if err != nil {
			t.Fatal(err)
		}
		return 1 - ledger.Cash[bar]/ledger.Equity[bar]
	}
	held, switched := 0.0, 0.0
	for i, fold := range walk.Folds {
		earlier := in
		earlier.End = enginetest.Day(fold.From)
		if want := run(t, earlier, sweep.Options{Grid: grid}).Best[0]; fold.Cell != want {
			t.Errorf("fold %d chose cell %d, want %d", i, fold.Cell, want)
		}
		result, from, to := single(t, in, grid.Params(fold.Cell)), 100*(i+1), 100*(i+2)
		traded := math.Abs(invested(result, from) - held)
		growth *= (1 - 0.001*traded) * result.Equity[to] / result.Equity[from]
		held, switched = invested(result, to), switched+traded
	}
	if len(walk.Folds) != 3 || switched < 1 || !enginetest.Close(walk.OutOfSample.TotalReturn, growth-1) {
		t.Errorf("%d folds return %v, want %v", len(walk.Folds), walk.OutOfSample.TotalReturn, growth-1)
	}
}

func TestOverfittingMatchesItsDefinition(t *testing.T) {
	in, grid := cross(enginetest.Walk(5, 361)), smallGrid(t)
	var curves [][]float64
	for cell := range grid.Cells() {
		curves = append(curves, single(t, in, grid.Params(cell)).Equity)
	}
	sharpes := func(set uint) (all []float64) {
		for _, equity := range curves {
			joined := []float64{1}
			for i := range 360 {
				if set>>(i/30)&1 == 1 {
					joined = append(joined, joined[len(joined)-1]*(equity[i+1]/equity[i]))
				}
			}
			all = append(all, metrics.Summarize(joined, 252).Sharpe)
		}
		return all
	}
	want := 0.0
	for set := range uint(1 << 12) {
		if bits.OnesCount(set) == 6 {
			inside, outside := sharpes(set), sharpes(^set)
			winner := outside[slices.Index(inside, slices.Max(inside))]
			if slices.Sort(outside); winner <= outside[len(outside)/2-1] {
				want += 1.0 / 924
			}
		}
	}
	if got := run(t, in, sweep.Options{Grid: grid, Overfitting: true}).Overfitting; math.Abs(got.Probability-want) > 0.002 || got.Splits != 924 {
		t.Errorf("got %+v, want probability %v", got, want)
	}
}
