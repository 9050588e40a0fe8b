package sweep_test

import (
	"fmt"
	"os"
	"testing"

	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/engine/sweep"
)

// oneSeries returns 5,000 generated bars, or sweep/ONE.csv of ASSAY_BENCH_DATA.
func oneSeries(b *testing.B) *series.Series {
	if root := os.Getenv("ASSAY_BENCH_DATA"); root != "" {
		return enginetest.ReadBars(b, os.DirFS(root), "sweep/ONE.csv")
	}
	return enginetest.Walk(1, 5000)
}

func benchmark(b *testing.B, in simulate.Input, options sweep.Options) {
	var result *sweep.Result
	for b.Loop() {
		result = run(b, in, options)
	}
	orders, best := 0, result.Best[0]
	for _, cell := range result.Cells {
		orders += cell.Orders
	}
	b.Logf("%d cells, %d orders; best %v with Sharpe %v", len(result.Cells), orders, options.Grid.Params(best), result.Cells[best].Sharpe)
}

func BenchmarkCross(b *testing.B) {
	benchmark(b, cross(oneSeries(b)), sweep.Options{Grid: sweep.Grid{axis(b, "fast", 2, 101, 1), axis(b, "slow", 102, 201, 1)}})
}

func BenchmarkCrossValidated(b *testing.B) {
	grid := sweep.Grid{axis(b, "fast", 2, 101, 1), axis(b, "slow", 102, 201, 1)}
	benchmark(b, cross(oneSeries(b)), sweep.Options{Grid: grid, Folds: 5, Overfitting: true})
}

func BenchmarkMillionCells(b *testing.B) {
	benchmark(b, cross(oneSeries(b)), sweep.Options{Grid: sweep.Grid{axis(b, "fast", 2, 1001, 1), axis(b, "slow", 102, 1101, 1)}})
}

func BenchmarkRSIWithStops(b *testing.B) {
	in := input(oneSeries(b))
	in.Strategy.Params = map[string]float64{"n": 14, "level": 30, "stop": 0.05}
	in.Strategy.Signals = &simulate.Signals{
		EnterLong: "rsi(close, n) < level", ExitLong: "rsi(close, n) > 100 - level", StopLoss: simulate.Number{Param: "stop"},
	}
	grid := sweep.Grid{axis(b, "n", 5, 29, 1), axis(b, "level", 21, 40, 1), axis(b, "stop", 0.01, 0.2, 0.01)}
	benchmark(b, in, sweep.Options{Grid: grid})
}

func BenchmarkRotation(b *testing.B) {
	in := input()
	for i := range 50 {
		in.Universe = append(in.Universe, simulate.Instrument{Symbol: fmt.Sprint("S", i), Bars: enginetest.Walk(uint64(i), 5000)})
	}
	in.Strategy.Params = map[string]float64{"n": 126, "top": 5}
	in.Strategy.Rank = &simulate.Rank{Score: "roc(close, n)", Top: simulate.Number{Param: "top"}}
	benchmark(b, in, sweep.Options{Grid: sweep.Grid{axis(b, "n", 20, 218, 2), axis(b, "top", 1, 10, 1)}})
}
