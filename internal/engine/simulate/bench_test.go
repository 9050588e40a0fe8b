package simulate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/metrics"
	"assay/internal/engine/simulate"
)

// workload returns generated bars, or the files in a folder of ASSAY_BENCH_DATA.
func workload(b *testing.B, folder string, symbols, bars int) (universe []simulate.Instrument) {
	if root := os.Getenv("ASSAY_BENCH_DATA"); root != "" {
		return readUniverse(b, filepath.Join(root, folder), "*")
	}
	for i := range symbols {
		universe = append(universe, simulate.Instrument{Symbol: fmt.Sprint("S", i), Bars: enginetest.Walk(uint64(i), bars)})
	}
	return universe
}

// benchmark times a run with its summary, and then with every metric.
func benchmark(b *testing.B, in simulate.Input) {
	b.Run("engine", func(b *testing.B) {
		var summary metrics.Summary
		var orders int
		for b.Loop() {
			result := run(b, in)
			summary, orders = metrics.Summarize(result.Equity, 252), len(result.Orders)
			result.Release()
		}
		b.Logf("%d orders, equity %v, Sharpe %v, drawdown %v", orders, summary.FinalEquity, summary.Sharpe, summary.MaxDrawdown)
	})
	b.Run("measured", func(b *testing.B) {
		for b.Loop() {
			result := run(b, in)
			measure(b, result)
			result.Release()
		}
	})
}

func BenchmarkLong(b *testing.B) {
	benchmark(b, simulate.Input{Strategy: withCosts(referenceSignals["sma_cross"]), Universe: workload(b, "long", 1, 1_000_000)})
}

func BenchmarkWide(b *testing.B) {
	benchmark(b, simulate.Input{Strategy: withCosts(momentum(50)), Universe: workload(b, "wide", 500, 5000)})
}
