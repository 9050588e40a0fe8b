package simulate_test

import (
	"context"
	"fmt"
	"slices"

	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
)

// tester is what both testing.T and rapid.T offer.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

func number(value float64) simulate.Number { return simulate.Number{Value: value} }

// withCosts returns a strategy with default risk and execution around its rules.
func withCosts(rules any) simulate.Strategy {
	s := simulate.Strategy{Risk: simulate.DefaultRisk(), Execution: simulate.DefaultExecution()}
	s.Signals, _ = rules.(*simulate.Signals)
	s.Rank, _ = rules.(*simulate.Rank)
	s.Allocate, _ = rules.(*simulate.Allocate)
	return s
}

// free returns a strategy with 1200 in cash and no costs.
func free(rules any) simulate.Strategy {
	s := withCosts(rules)
	s.Execution = simulate.Execution{Cash: 1200, Fractional: true}
	return s
}

// input names the series A, B, C and so on.
func input(s simulate.Strategy, all ...*series.Series) simulate.Input {
	in := simulate.Input{Strategy: s}
	for i, bars := range all {
		in.Universe = append(in.Universe, simulate.Instrument{Symbol: string(rune('A' + i)), Bars: bars})
	}
	return in
}

func run(t tester, in simulate.Input) *simulate.Result {
	t.Helper()
	result, err := simulate.Run(t.Context(), in)
	if err != nil {
		t.Fatalf("run: %v", err)
	}
	return result
}

func replay(t tester, in simulate.Input, result *simulate.Result) *simulate.Ledger {
	t.Helper()
	ledger, err := simulate.Replay(t.Context(), in, result.Orders)
	if err != nil {
		t.Fatalf("replay: %v", err)
	}
	return ledger
}

func measure(t tester, result *simulate.Result) metrics.Report {
	t.Helper()
	report, err := result.Measure(t.Context())
	if err != nil {
		t.Fatalf("measure: %v", err)
	}
	return report
}

func wantAll(t tester, what string, got []float64, want ...float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !enginetest.Close(got[i], want[i]) {
			t.Fatalf("%s[%d] = %v, want %v", what, i, got[i], want[i])
		}
	}
}

// wantOrders compares orders written as "bar symbol side shares@price reason".
func wantOrders(t tester, result *simulate.Result, want ...string) {
	t.Helper()
	var got []string
	for _, o := range result.Orders {
		got = append(got, fmt.Sprintf("%d %s %s %.6g@%.6g %s", o.Bar, result.Symbols[o.Symbol], o.Side, o.Shares, o.Price, o.Reason))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("orders = %q\nwant     %q", got, want)
	}
}
