package simulate_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"assay/internal/engine/calendar"
	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/platform/fault"
)

// targets returns each symbol's weight as decided at the last close.
func targets(t *testing.T, in simulate.Input) []float64 {
	t.Helper()
	intents, err := new(simulate.State).Decide(t.Context(), in, enginetest.Day("2030-01-01"))
	if err != nil {
		t.Fatal(err)
	}
	var weights []float64
	for _, u := range in.Universe {
		weights = append(weights, intents[u.Symbol].Weight)
	}
	return weights
}

func TestTargetWeights(t *testing.T) {
	stated := func(a, b, c string) *simulate.Allocate {
		return &simulate.Allocate{Weights: map[string]string{"A": a, "B": b, "C": c}}
	}
	for name, c := range map[string]struct {
		rules any
		risk  [3]float64
		want  []float64
	}{
		"ties by name":  {&simulate.Rank{Score: "close", Top: number(2)}, [3]float64{1, 1, 1}, []float64{0, 0.5, 0, 0.5}},
		"empty places":  {&simulate.Rank{Score: "close", Where: "close > 2", Top: number(4)}, [3]float64{1, 1, 1}, []float64{0, 0, 0, 0.25}},
		"by rank":       {&simulate.Rank{Score: "close", Top: number(3), Weights: simulate.ByRank}, [3]float64{1, 1, 1}, []float64{0, 2.0 / 6, 1.0 / 6, 0.5}},
		"long short":    {&simulate.Rank{Score: "close", Top: number(1), Bottom: number(2)}, [3]float64{1, 1, 1}, []float64{-0.25, -0.25, 0, 0.5}},
		"double gross":  {&simulate.Rank{Score: "close", Top: number(1), Bottom: number(1)}, [3]float64{2, 0, 1}, []float64{-1, 0, 0, 1}},
		"sides overlap": {&simulate.Rank{Score: "close", Top: number(3), Bottom: number(3)}, [3]float64{2, 1, 1}, []float64{-1.0 / 3, 1.0 / 3, 1.0 / 3, 1.0 / 3}},
		"gross limit":   {stated("60", "30", "10"), [3]float64{1, 1, 1}, []float64{0.6, 0.3, 0.1, 0}},
		"name limit":    {stated("0.6", "0.3", "-0.1"), [3]float64{1, 1, 0.2}, []float64{0.2, 0.2, -0.1, 0}},
		"net limit":     {stated("0.6", "0.2", "-0.2"), [3]float64{1, 0.2, 1}, []float64{0.3, 0.1, -0.2, 0}},
		"formulas":      {stated("close / 10", "lag(close, 5)", "close > 1 ? 0.5 : 0"), [3]float64{1, 1, 1}, []float64{0.1, 0, 0.5, 0}},
	} {
		s := free(c.rules)
		s.Risk = simulate.Risk{MaxGross: c.risk[0], MaxNet: c.risk[1], MaxNameWeight: c.risk[2]}
		wantAll(t, name, targets(t, input(s, enginetest.Prices(1), enginetest.Prices(2), enginetest.Prices(2), enginetest.Prices(3))), c.want...)
	}
}

func TestInverseVolatilityFavoursTheCalmSymbol(t *testing.T) {
	swinging := func(size float64) *series.Series {
		prices := []float64{100}
		for i := range 70 {
			prices = append(prices, prices[i]*(1+size*float64(1-i%2*2)))
		}
		return enginetest.Prices(prices...)
	}
	s := free(&simulate.Rank{Score: "close", Top: number(2), Weights: simulate.InverseVolatility})
	wantAll(t, "weights", targets(t, input(s, swinging(0.01), swinging(0.03), swinging(0))), 0.75, 0.25, 0)
}

func TestAllocateBuysInAndThenRebalancesSalesFirst(t *testing.T) {
	s := free(&simulate.Allocate{Weights: map[string]string{"A": "0.5", "B": "0.5"}, Rebalance: calendar.Weekly})
	in := input(s, enginetest.Prices(10, 10, 10, 10, 10, 10), enginetest.Prices(10, 10, 10, 10, 30, 20))
	result := run(t, in)
	wantOrders(t, result, "1 A buy 60@10 rebalance", "1 B buy 60@10 rebalance", "5 B sell 15@20 rebalance", "5 A buy 30@10 rebalance")
	if want := (simulate.Peaks{Gross: 1, Net: 1, NameWeight: 0.75}); result.Peaks != want {
		t.Errorf("peaks = %+v, want %+v", result.Peaks, want)
	}
}

func TestLeverageOverdrawsCashOnlyAsFarAsAsked(t *testing.T) {
	s := free(&simulate.Allocate{Weights: map[string]string{"A": "1.5"}})
	s.Risk = simulate.Risk{MaxGross: 2, MaxNet: 2, MaxNameWeight: 2}
	s.Execution.CostBps = 10
	wantAll(t, "cash", []float64{run(t, input(s, enginetest.Prices(10, 10))).Cash}, -600)
}

func TestTheBenchmarkWaitsForASymbolThatListsLate(t *testing.T) {
	late := enginetest.Prices(1, 1, 10, 20).Slice(2, 4)
	in := input(free(&simulate.Allocate{Weights: map[string]string{"B": "1"}}), enginetest.Prices(10, 20, 20), late)
	result := run(t, in)
	wantOrders(t, result, "2 B buy 120@10 rebalance")
	wantAll(t, "equal parts", replay(t, in, result).Benchmark, 1200, 1800, 1800, 2400)
	in.Benchmark = late
	wantAll(t, "one symbol", replay(t, in, result).Benchmark, 1200, 1200, 1200, 2400)
}

func TestCheckListsEveryFault(t *testing.T) {
	s := free(&simulate.Signals{EnterLong: "clse > 1", ExitLong: "close", StopLoss: number(5), MaxBars: simulate.Number{Param: "hodl"}})
	s.Params, s.Execution.Cash, s.Risk.MaxGross = map[string]float64{"hold": 3, "open": 1}, 0, -1
	_, faults := s.Check("spec.")
	var fields []string
	for _, f := range faults {
		fields = append(fields, strings.TrimPrefix(f.Field, "spec."))
	}
	want := "[params.open signals.enter_long signals.exit_long signals.stop_loss signals.max_bars risk.max_gross execution.cash]"
	if fmt.Sprint(fields) != want {
		t.Errorf("faults = %v", faults)
	}
}

func TestCheckNamesWhatFillsNeed(t *testing.T) {
	s := free(&simulate.Signals{EnterLong: "true", TrailingStop: simulate.Number{Param: "trail"}})
	s.Params, s.Execution.MaxVolumeShare = map[string]float64{"trail": 0.1, "idle": 1}, 0.1
	if needs, _ := s.Check(""); needs.Columns != series.AllColumns&^series.RawClose || !slices.Equal(needs.Params, []string{"trail"}) {
		t.Errorf("needs = %+v", needs)
	}
}

func TestBadInputsAreRefused(t *testing.T) {
	weekly := enginetest.Prices(1, 2)
	weekly.Interval = series.Weekly
	for i, c := range []struct {
		code  string
		spoil func(in *simulate.Input)
	}{
		{"empty_universe", func(in *simulate.Input) { in.Universe = nil }},
		{"duplicate_symbol", func(in *simulate.Input) { in.Universe[1].Symbol = "A" }},
		{"mixed_intervals", func(in *simulate.Input) { in.Universe[1].Bars = weekly }},
		{"mixed_intervals", func(in *simulate.Input) { in.Of = map[string]*series.Series{"B": weekly} }},
		{"unknown_symbol", func(in *simulate.Input) { in.Universe[1].Symbol = "C" }},
		{"missing_column", func(in *simulate.Input) { in.Universe[0].Bars.Volume = []float64{math.NaN(), math.NaN()} }},
		{"no_bars_in_range", func(in *simulate.Input) { in.Start = enginetest.Day("2030-01-01") }},
		{"no_bars_in_range", func(in *simulate.Input) { in.End = enginetest.Day("2000-01-01") }},
		{"no_bars_in_range", func(in *simulate.Input) { in.Benchmark = enginetest.Prices(1, 2, 3).Slice(2, 3) }},
		{"invalid_spec", func(in *simulate.Input) { in.Strategy.Risk.MaxNet = 0 }},
		{"invalid_spec", func(in *simulate.Input) { in.Strategy.Rank = momentum(1) }},
		{"invalid_spec", func(in *simulate.Input) { in.Strategy = free(momentum(0)) }},
		{"invalid_spec", func(in *simulate.Input) { in.Strategy = free(&simulate.Allocate{Weights: map[string]string{"Z": "1"}}) }},
	} {
		in := input(free(&simulate.Signals{EnterLong: `volume > of("B", volume)`}), enginetest.Prices(1, 2), enginetest.Prices(1, 2))
		c.spoil(&in)
		if _, err := simulate.Run(t.Context(), in); fault.Code(err) != c.code {
			t.Errorf("case %d: err = %v, want %s", i, err, c.code)
		}
	}
}

func TestRunsPastTheLimitsAreRefused(t *testing.T) {
	bars, churn := enginetest.Prices(slices.Repeat([]float64{1}, 100_001)...), free(&simulate.Signals{EnterLong: "true", ExitLong: "true"})
	for symbols, want := range map[int]string{21: "too_many_orders", 1000: "run_too_large"} {
		if _, err := simulate.Run(t.Context(), input(churn, slices.Repeat([]*series.Series{bars}, symbols)...)); fault.Code(err) != want {
			t.Errorf("%d symbols: err = %v, want %s", symbols, err, want)
		}
	}
}

func TestACancelledRunStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := simulate.Run(ctx, input(free(momentum(1)), enginetest.Walk(1, 10))); fault.Code(err) != "interrupted" {
		t.Errorf("err = %v", err)
	}
}

func TestReplayRefusesOrdersOfOtherBars(t *testing.T) {
	in := input(free(momentum(1)), enginetest.Walk(1, 10))
	for _, orders := range [][]simulate.Order{{{Bar: 10}}, {{Symbol: 1}}, {{Bar: -1}}, {{Bar: 5}, {Bar: 4}}} {
		if _, err := simulate.Replay(t.Context(), in, orders); err == nil {
			t.Errorf("%v was replayed", orders)
		}
	}
}

func TestRunnersTogetherKeepToTheLimitOnMemory(t *testing.T) {
	universe := slices.Repeat([]*series.Series{enginetest.Walk(1, 100_000)}, 500)
	for rule, want := range map[string]int{"close > open": 2000, "cs_rank(close) > 0.5": 3} {
		plan, err := simulate.Prepare(t.Context(), input(free(&simulate.Signals{EnterLong: rule}), universe...))
		if err != nil {
			t.Fatal(err)
		}
		if got := plan.MostRunners(); got != want {
			t.Errorf("%s: %d runners, want %d", rule, got, want)
		}
	}
	// The priorities are kept for every bar, beside three cross-sections.
	rules := &simulate.Signals{EnterLong: "cs_rank(close) > cs_rank(open) + cs_rank(high)", Priority: "roc(close, 1)"}
	if _, err := simulate.Run(t.Context(), input(free(rules), universe...)); fault.Code(err) != "run_too_large" {
		t.Errorf("200 million values and more gave %v", err)
	}
}
