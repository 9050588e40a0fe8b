package simulate_test

import (
	"math"
	"testing"

	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
)

func TestAGapFillsAtTheOpenAndNotAtTheStop(t *testing.T) {
	s := free(&simulate.Signals{EnterLong: "true", StopLoss: number(0.05)})
	wantOrders(t, run(t, input(s, enginetest.Prices(200, 200, 140))), "1 A buy 6@200 entry", "2 A sell 6@140 stop_gap")
}

func TestFeesOnBothSidesTurnASmallGainIntoALoss(t *testing.T) {
	s := free(&simulate.Signals{EnterLong: "true", ExitLong: "true"})
	s.Execution.Cash, s.Execution.CostBps = 10_040, 40
	result := run(t, input(s, enginetest.Prices(100, 100, 100.5)))
	wantOrders(t, result, "1 A buy 100@100 entry", "2 A sell 100@100.5 exit")
	m := measure(t, result)
	wantAll(t, "loss, fees and win rate", []float64{m.FinalEquity - 10_040, m.Fees, *m.WinRate}, -30.20, 80.20, 0)
}

func TestHourlyBarsAreAnnualisedByTheHoursTraded(t *testing.T) {
	bars := enginetest.Walk(1, 140)
	bars.Interval, bars.Clock = "1h", series.Wall
	daily := measure(t, run(t, input(free(&simulate.Signals{EnterLong: "true"}), enginetest.Walk(1, 140))))
	for i, days := 0, enginetest.Weekdays(20); i < bars.Len(); i++ {
		bars.Time[i] = days[i/7] + int64(9+i%7)*3600
	}
	hourly := measure(t, run(t, input(free(&simulate.Signals{EnterLong: "true"}), bars)))
	wantAll(t, "periods and Sharpe", []float64{hourly.PeriodsPerYear, *hourly.Sharpe}, 252*7, *daily.Sharpe*math.Sqrt(7))
}

func TestStopsAndTargets(t *testing.T) {
	long := simulate.Signals{EnterLong: "volume == 1", StopLoss: number(0.1), TakeProfit: number(0.2)}
	short := simulate.Signals{EnterShort: "volume == 1", StopLoss: number(0.1), TakeProfit: number(0.2)}
	trailing := simulate.Signals{EnterLong: "volume == 1", TrailingStop: number(0.1), StopLoss: number(0.06)}
	trailingShort := simulate.Signals{EnterShort: "volume == 1", TrailingStop: number(0.1)}
	flat := [4]float64{100, 100, 100, 100}
	for _, c := range []struct {
		rules         simulate.Signals
		entry, second [4]float64
		want          string
	}{
		{long, [4]float64{100, 130, 80, 100}, flat, "1 A sell 12@90 stop"},
		{long, flat, [4]float64{100, 121, 95, 100}, "2 A sell 12@120 target"},
		{long, flat, [4]float64{125, 125, 80, 100}, "2 A sell 12@125 target_gap"},
		{short, flat, [4]float64{100, 115, 70, 100}, "2 A buy 12@110 stop"},
		{short, flat, [4]float64{100, 105, 70, 100}, "2 A buy 12@80 target"},
		{short, flat, [4]float64{112, 115, 70, 100}, "2 A buy 12@112 stop_gap"},
		// A bar's own high does not move the stop that the bar is tested against.
		{trailing, [4]float64{100, 120, 99, 115}, [4]float64{115, 150, 100, 140}, "2 A sell 12@108 trailing_stop"},
		{trailing, [4]float64{100, 120, 99, 115}, flat, "2 A sell 12@100 trailing_stop_gap"},
		{trailing, flat, [4]float64{100, 100, 80, 85}, "2 A sell 12@94 stop"},
		{trailingShort, [4]float64{100, 101, 80, 85}, [4]float64{85, 90, 60, 70}, "2 A buy 12@88 trailing_stop"},
		{simulate.Signals{EnterLong: "volume == 1", MaxBars: number(2)}, flat, flat, "3 A sell 12@100 max_bars"},
	} {
		bars, entry := enginetest.Bars(flat, c.entry, c.second, flat), "1 A buy 12@100 entry"
		if bars.Volume[0] = 1; c.rules.EnterShort != "" {
			entry = "1 A sell 12@100 entry"
		}
		wantOrders(t, run(t, input(free(&c.rules), bars)), entry, c.want)
	}
}

func TestAnEntryAgainstTheHeldSideReversesIt(t *testing.T) {
	s := free(&simulate.Signals{EnterLong: "close <= 100", EnterShort: "close >= 200"})
	result := run(t, input(s, enginetest.Prices(100, 100, 200, 200, 100, 300, 300)))
	wantOrders(t, result, "1 A buy 12@100 entry", "3 A sell 12@200 exit", "3 A sell 12@200 entry",
		"5 A buy 12@300 exit", "5 A buy 4@300 entry", "6 A sell 4@300 exit", "6 A sell 4@300 entry")
	m := measure(t, result)
	wantAll(t, "trading", []float64{float64(m.Trades), *m.WinRate, *m.ProfitFactor, *m.Exposure, *m.Turnover},
		3, 1.0/3, 1, 6.0/7, (1+2+4800.0/3600+2)*252/6)
}

func TestPlacesGoByPriorityAndThenByName(t *testing.T) {
	rules := &simulate.Signals{EnterLong: "close < 40", ExitLong: "close >= 40", MaxPositions: number(2), Priority: "close"}
	result := run(t, input(free(rules), enginetest.Prices(10, 10, 10, 10), enginetest.Prices(10, 10, 10, 10), enginetest.Prices(20, 20, 40, 40)))
	wantOrders(t, result, "1 A buy 60@10 entry", "1 C buy 30@20 entry", "3 C sell 30@40 exit", "3 B buy 90@10 entry")
}

func TestASignalWaitsForItsSymbolsNextBar(t *testing.T) {
	gappy := enginetest.Keep(enginetest.Prices(20, 20, 20, 30), func(bar int) bool { return bar == 0 || bar == 3 })
	result := run(t, input(free(&simulate.Signals{EnterLong: "close > 15"}), enginetest.Prices(10, 10, 10, 10), gappy))
	wantOrders(t, result, "3 B buy 20@30 entry")
}

func TestOnlyASeriesThatHasEndedIsSold(t *testing.T) {
	in := input(free(&simulate.Signals{EnterLong: "close > 15"}), enginetest.Prices(10, 10, 10, 10), enginetest.Prices(20, 20))
	wantOrders(t, run(t, in), "1 B buy 30@20 entry")
	in.Universe[1].Ended = true
	wantOrders(t, run(t, in), "1 B buy 30@20 entry", "2 B sell 30@20 delisted")
}

func TestBarsBeforeStartOnlyWarmUp(t *testing.T) {
	in := input(free(&simulate.Signals{EnterLong: "close > sma(close, 2)"}), enginetest.Prices(1, 2, 3, 4, 6, 9))
	in.Start, in.End = enginetest.Day("2021-01-06"), enginetest.Day("2021-01-08")
	result := run(t, in)
	wantOrders(t, result, "1 A buy 300@4 entry")
	wantAll(t, "equity", result.Equity, 1200, 1200, 1800)
	wantAll(t, "benchmark", replay(t, in, result).Benchmark, 1200, 1600, 2400)
}

func TestWholeSharesAndRiskLimitsShrinkAnEntry(t *testing.T) {
	s := free(&simulate.Signals{EnterLong: "true"})
	s.Execution.Fractional, s.Risk.MaxNameWeight = false, 0.5
	wantOrders(t, run(t, input(s, enginetest.Prices(70, 70))), "1 A buy 8@70 entry")
}

func TestAVolumeCapSpreadsOrdersOverBars(t *testing.T) {
	s := free(&simulate.Signals{EnterLong: "close == 10", ExitLong: "close == 20"})
	s.Execution.MaxVolumeShare = 0.1
	bars := enginetest.Prices(10, 10, 10, 20, 20, 20, 20)
	bars.Volume[5] = math.NaN()
	wantOrders(t, run(t, input(s, bars)), "1 A buy 100@10 entry", "2 A buy 20@10 entry", "4 A sell 100@20 exit", "6 A sell 20@20 exit")
}

func TestAShortPaysForEveryCalendarDay(t *testing.T) {
	s := free(&simulate.Signals{EnterShort: "true"})
	s.Execution.BorrowBps = 3650
	result := run(t, input(s, enginetest.Prices(10, 10, 10, 10, 10, 10)))
	wantAll(t, "equity", result.Equity, 1200, 1200, 1198.8, 1197.6, 1196.4, 1192.8)
	wantAll(t, "borrow cost", []float64{measure(t, result).BorrowCost}, 7.2)
}

func TestARuinedAccountOpensNothing(t *testing.T) {
	result := run(t, input(free(&simulate.Signals{EnterShort: "close == 10", EnterLong: "close == 30"}), enginetest.Prices(10, 10, 15, 30, 30, 30)))
	wantOrders(t, result, "1 A sell 120@10 entry", "4 A buy 120@30 exit")
	if m := measure(t, result); result.Ruin != 3 || m.Sharpe != nil || *m.TotalReturn != -2 || result.Peaks.Gross != 3 {
		t.Errorf("ruin on bar %d, peaks %+v, metrics %+v", result.Ruin, result.Peaks, m)
	}
}
