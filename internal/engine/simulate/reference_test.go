package simulate_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/testenv"
)

const (
	crossUp   = "cross_above(sma(close, 20), sma(close, 50))"
	crossDown = "cross_below(sma(close, 20), sma(close, 50))"
)

var referenceSignals = map[string]*simulate.Signals{
	"sma_cross":       {EnterLong: crossUp, ExitLong: crossDown},
	"rsi_reversion":   {EnterLong: "rsi(close, 14) < 30", ExitLong: "rsi(close, 14) > 70"},
	"donchian":        {EnterLong: "close > lag(highest(high, 55), 1)", ExitLong: "close < lag(lowest(low, 20), 1)"},
	"sma_stops":       {EnterLong: crossUp, ExitLong: crossDown, StopLoss: number(0.05), TakeProfit: number(0.15)},
	"sma_stops_tight": {EnterLong: crossUp, ExitLong: crossDown, StopLoss: number(0.02), TakeProfit: number(0.02)},
	"sma_long_short":  {EnterLong: crossUp, EnterShort: crossDown},
}

func momentum(top float64) *simulate.Rank {
	return &simulate.Rank{Score: "close / lag(close, 126) - 1", Top: number(top)}
}

// readUniverse reads the files that match a pattern as symbols that have ended.
func readUniverse(t testing.TB, folder, pattern string) (universe []simulate.Instrument) {
	t.Helper()
	names, err := fs.Glob(os.DirFS(folder), pattern+".csv")
	if err != nil || len(names) == 0 {
		t.Fatalf("no files match %s in %s: %v", pattern, folder, err)
	}
	for _, name := range names {
		bars := enginetest.ReadBars(t, os.DirFS(folder), name)
		universe = append(universe, simulate.Instrument{Symbol: strings.TrimSuffix(name, ".csv"), Bars: bars, Ended: true})
	}
	return universe
}

func TestReferenceRunsMatchInOrdersCashAndEquity(t *testing.T) {
	prices, reference := testenv.Shared(t, "data/prices/clean"), os.DirFS(testenv.Shared(t, "data/reference/strategies"))
	inputs := map[string]simulate.Input{
		"momentum_rotation":        {Strategy: withCosts(momentum(3)), Universe: readUniverse(t, prices, "XL*")},
		"momentum_rotation_ragged": {Strategy: withCosts(momentum(3)), Universe: readUniverse(t, prices, "*")},
	}
	for name, signals := range referenceSignals {
		inputs[name] = simulate.Input{Strategy: withCosts(signals), Universe: readUniverse(t, prices, "AAPL")}
	}
	for name, in := range inputs {
		t.Run(name, func(t *testing.T) {
			result := run(t, in)
			want := enginetest.ReadTable(t, reference, name+".orders.csv")
			shares, price, fee := want.Numbers("shares"), want.Numbers("price"), want.Numbers("fee")
			if len(result.Orders) != len(shares) {
				t.Fatalf("%d orders, want %d", len(result.Orders), len(shares))
			}
			for i, o := range result.Orders {
				if result.Dates.Date(int(o.Bar)) != want["date"][i] || result.Symbols[o.Symbol] != want["symbol"][i] ||
					o.Side.String() != want["side"][i] || o.Reason.String() != want["reason"][i] ||
					!enginetest.Close(o.Shares, shares[i]) || !enginetest.Close(o.Price, price[i]) || !enginetest.Close(o.Fee, fee[i]) {
					t.Fatalf("order %d = %+v, want %s %s %v at %v", i, o, want["date"][i], want["symbol"][i], shares[i], price[i])
				}
			}
			want = enginetest.ReadTable(t, reference, name+".equity.csv")
			wantAll(t, "equity", result.Equity, want.Numbers("equity")...)
			wantAll(t, "cash", replay(t, in, result).Cash, want.Numbers("cash")...)
		})
	}
}

func TestReferenceTotalsMatchOnEverySymbol(t *testing.T) {
	want := enginetest.ReadTable(t, os.DirFS(testenv.Shared(t, "data/reference/strategies")), "all_symbols.csv")
	bars := map[string]*series.Series{}
	for _, u := range readUniverse(t, testenv.Shared(t, "data/prices/clean"), "*") {
		bars[u.Symbol] = u.Bars
	}
	for i, name := range want["strategy"] {
		m := measure(t, run(t, input(withCosts(referenceSignals[name]), bars[want["symbol"][i]])))
		for column, got := range map[string]float64{
			"bars": float64(m.Returns + 1), "orders": float64(m.Orders), "final_equity": m.FinalEquity,
			"fees": m.Fees, "sharpe": *m.Sharpe, "max_drawdown": *m.MaxDrawdown,
		} {
			wantAll(t, name+" "+want["symbol"][i]+" "+column, []float64{got}, want.Numbers(column)[i])
		}
	}
}

func TestHoldingAppleOverItsSplitGains(t *testing.T) {
	prices := os.DirFS(testenv.Shared(t, "data/prices"))
	traded := enginetest.ReadBars(t, prices, "unadjusted/AAPL.csv")
	actions := enginetest.ReadTable(t, prices, "actions/AAPL.csv")
	types := map[string]series.ActionType{"split": series.Split, "dividend": series.Dividend}
	for i, value := range actions.Numbers("value") {
		traded.Actions = append(traded.Actions, series.Action{Day: enginetest.Day(actions["date"][i]).Unix(), Type: types[actions["type"][i]], Value: value})
	}
	in := input(free(&simulate.Signals{EnterLong: "true"}), traded.Adjusted(series.AllColumns, series.Latest))
	in.Start, in.End = enginetest.Day("2020-08-27"), enginetest.Day("2020-08-31")
	equity := run(t, in).Equity
	if gain := equity[2]/equity[1] - 1; gain < 0.03385 || gain > 0.03395 {
		t.Errorf("gain over the split = %v, want 3.39%%", gain)
	}
}
