package backtest_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/testenv"
)

const (
	up   = "cross_above(sma(close, 20), sma(close, 50))"
	down = "cross_below(sma(close, 20), sma(close, 50))"
)

var referenceSignals = map[string]args{
	"sma_cross":       {"enter_long": up, "exit_long": down},
	"rsi_reversion":   {"enter_long": "rsi(close, 14) < 30", "exit_long": "rsi(close, 14) > 70"},
	"donchian":        {"enter_long": "close > lag(highest(high, 55), 1)", "exit_long": "close < lag(lowest(low, 20), 1)"},
	"sma_stops":       {"enter_long": up, "exit_long": down, "stop_loss": 0.05, "take_profit": 0.15},
	"sma_stops_tight": {"enter_long": up, "exit_long": down, "stop_loss": 0.02, "take_profit": 0.02},
	"sma_long_short":  {"enter_long": up, "enter_short": down},
}

func TestRunsMatchTheIndependentReferences(t *testing.T) {
	t.Parallel()
	clean, references := os.DirFS(testenv.Shared(t, "data/prices/clean")), os.DirFS(testenv.Shared(t, "data/reference/strategies"))
	files, err := filepath.Glob(testenv.Shared(t, "data/prices/clean") + "/*.csv")
	if err != nil || len(files) != 24 {
		t.Fatalf("found %d price files: %v", len(files), err)
	}
	c := apptest.New(t).As(t, "acme")
	var all, sectors []string
	for _, file := range files {
		symbol := strings.TrimSuffix(filepath.Base(file), ".csv")
		c.Call(t, "import_bars", args{"symbol": symbol, "text": read(t, clean, symbol+".csv")})
		if all = append(all, symbol); strings.HasPrefix(symbol, "XL") {
			sectors = append(sectors, symbol)
		}
	}

	rotation := args{"score": "close / lag(close, 126) - 1", "top": 3}
	specs := map[string]args{
		"momentum_rotation":        {"universe": sectors, "rank": rotation},
		"momentum_rotation_ragged": {"universe": all, "rank": rotation},
	}
	for name, signals := range maps.All(referenceSignals) {
		specs[name] = args{"universe": "AAPL", "signals": signals}
	}
	for name, spec := range specs {
		t.Run(name, func(t *testing.T) {
			bundle := bundleOf(t, c, succeed(t, c, args{"spec": spec}).RunID)
			for _, file := range []string{"orders.csv", "equity.csv"} {
				sameTable(t, file, read(t, bundle, file), read(t, references, name+"."+file))
			}
		})
	}

	t.Run("all_symbols", func(t *testing.T) {
		totals := rows(t, read(t, references, "all_symbols.csv"))[1:]
		if len(totals) != len(all)*len(referenceSignals) {
			t.Fatalf("there are %d reference runs", len(totals))
		}
		for _, want := range totals {
			r := succeed(t, c, args{"spec": args{"universe": want[1], "signals": referenceSignals[want[0]]}})
			m := r.Metrics
			got := fmt.Sprintf("%d,%d,%v,%v,%v,%v", r.Bars, m.Orders, m.FinalEquity, m.Fees, *m.Sharpe, *m.MaxDrawdown)
			sameTable(t, want[0]+" on "+want[1], got, strings.Join(want[2:8], ","))
		}
	})
}
