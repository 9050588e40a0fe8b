package simulate_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"assay/internal/engine/calendar"
	"assay/internal/engine/formula"
	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/engine/sweep"
)

const dates = 90

var (
	conditions = []string{
		"cross_above(sma(close, n), ema(close, 9))", "cross_below(close, wma(open, n))", "rsi(close, n) < 45", "rsi(close, 4) > 10 * m + 30",
		"close > lag(highest(high, n), 1)", "not (zscore(close, n) < 0.5) or volume < 300", `of("A", roc(close, m) > 1) and close > open`,
		"cs_rank(roc(close, n)) > 0.6", "adx(m) > 40 and close > sar(0.02, 0.2)", "lag(close < open, m)", "true",
	}
	scores = []string{
		"roc(close, n) / 10", "-stddev(log(close), n)", "cs_zscore(mom(close, m))", "cs_rank(sma(cs_rank(volume), n)) - 0.3",
		`correl(close, of("A", close), n + 2)`, "close > kama(close, m) ? 0.7 : -0.4", "m / 4", "(close / open) ^ 1.5 - exp(-n / 9)",
	}
)

func pick[T any](t *rapid.T, options ...T) T { return rapid.SampledFrom(options).Draw(t, "option") }

func drawStrategy(t *rapid.T, symbols int) simulate.Strategy {
	sometimes := func(options ...string) string { return pick(t, "", pick(t, options...)) }
	fraction := func() simulate.Number { return number(pick(t, 0, 0, 0.02, 0.06)) }
	count := func() simulate.Number { return pick(t, number(0), number(1), number(2), simulate.Number{Param: "m"}) }
	period := pick(t, calendar.Daily, calendar.Weekly, calendar.Monthly, calendar.Quarterly)
	var s simulate.Strategy
	switch pick(t, "signals", "rank", "signals", "allocate") {
	case "signals":
		s.Signals = &simulate.Signals{
			EnterLong: pick(t, conditions...), ExitLong: sometimes(conditions...), EnterShort: sometimes(conditions...), ExitShort: sometimes(conditions...),
			StopLoss: fraction(), TakeProfit: fraction(), TrailingStop: fraction(), MaxBars: count(), MaxPositions: count(), Priority: sometimes(scores...),
		}
	case "rank":
		s.Rank = &simulate.Rank{
			Score: pick(t, scores...), Where: sometimes(conditions...), Top: pick(t, number(1), simulate.Number{Param: "m"}), Bottom: count(),
			Weights: pick(t, simulate.Equal, simulate.ByRank, simulate.InverseVolatility), Rebalance: period,
		}
	default:
		s.Allocate = &simulate.Allocate{Weights: map[string]string{}, Rebalance: period}
		for i := range pick(t, 1, symbols, symbols) {
			s.Allocate.Weights[string(rune('A'+i))] = pick(t, scores...)
		}
	}
	s.Params = map[string]float64{"n": pick(t, 3.0, 8), "m": pick(t, 2.0, 3)}
	s.Risk = simulate.Risk{MaxGross: pick(t, 1, 0.6, 2), MaxNet: pick(t, 1, 0.3, 2), MaxNameWeight: pick(t, 1, 0.4, 2)}
	s.Execution = simulate.Execution{
		Cash: 50_000, CostBps: pick(t, 5.0, 0), SlippageBps: pick(t, 5.0, 0), BorrowBps: pick(t, 0.0, 300),
		Fractional: pick(t, true, false), MaxVolumeShare: pick(t, 0, 0, 0.05),
	}
	return s
}

// inputs makes any kind of strategy on symbols that list late, skip dates and end
// early. Symbol A has every date.
var inputs = rapid.Custom(func(t *rapid.T) simulate.Input {
	all := []*series.Series{enginetest.Walk(rapid.Uint64().Draw(t, "seed"), dates)}
	for i := range pick(t, 0, 2, 4) {
		first, end, skip := pick(t, 0, 0, 17), pick(t, dates, dates, 61), pick(t, dates, 3, 7)
		bars := enginetest.Walk(rapid.Uint64().Draw(t, "seed")+uint64(i)+1, dates)
		all = append(all, enginetest.Keep(bars, func(bar int) bool { return bar >= first && bar < end && (bar+1)%skip != 0 }))
	}
	in := input(drawStrategy(t, len(all)), all...)
	for i := range in.Universe {
		in.Universe[i].Ended = pick(t, true, false)
	}
	in.Start = time.Unix(all[0].Time[pick(t, 0, 40, 70)], 0)
	return in
})

// knownAt returns an input with only the bars up to a time.
func knownAt(in simulate.Input, now int64) simulate.Input {
	in.Universe = slices.Clone(in.Universe)
	for i, u := range in.Universe {
		bars := u.Bars.Slice(0, u.Bars.Search(now+1))
		in.Universe[i] = simulate.Instrument{Symbol: u.Symbol, Bars: bars, Ended: u.Ended && bars.Len() == u.Bars.Len()}
	}
	return in
}

func ordersBefore(orders []simulate.Order, bar int) []simulate.Order {
	return slices.DeleteFunc(slices.Clone(orders), func(o simulate.Order) bool { return int(o.Bar) >= bar })
}

func TestLaterBarsNeverChangeEarlierOrders(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := inputs.Draw(t, "input")
		before := run(t, in)
		cut := rapid.IntRange(1, len(before.Equity)-1).Draw(t, "cut")
		changed := in
		changed.Universe = slices.Clone(in.Universe)
		for i, u := range in.Universe {
			bars, other := enginetest.Keep(u.Bars, func(int) bool { return true }), enginetest.Walk(uint64(i), dates)
			from := bars.Search(before.Dates.Time[cut])
			for _, column := range []series.Columns{series.Open, series.High, series.Low, series.Close, series.Volume} {
				copy(formula.Column(bars, column)[from:], formula.Column(other, column))
			}
			changed.Universe[i].Bars = bars
		}
		for _, after := range []*simulate.Result{run(t, changed), run(t, knownAt(in, before.Dates.Time[cut-1]))} {
			if !slices.Equal(ordersBefore(before.Orders, cut), ordersBefore(after.Orders, cut)) || !slices.Equal(before.Equity[:cut], after.Equity[:cut]) {
				t.Fatal("the past changed")
			}
		}
	})
}

func TestReplayEqualsTheRunAndAddsUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := inputs.Draw(t, "input")
		result := run(t, in)
		ledger := replay(t, in, result)
		if !slices.Equal(ledger.Equity, result.Equity) || ledger.Cash[len(ledger.Cash)-1] != result.Cash {
			t.Fatal("the replay differs")
		}
		total, gross, peak := slices.Clone(ledger.Cash), make([]float64, len(ledger.Cash)), 0.0
		for h := range ledger.Holdings() {
			total[h.Bar] += h.Shares * h.Close
			gross[h.Bar] += math.Abs(h.Shares * h.Close)
			peak = max(peak, gross[h.Bar]/result.Equity[h.Bar])
		}
		wantAll(t, "cash and holdings", total, result.Equity...)
		cash := in.Strategy.Execution.Cash - measure(t, result).BorrowCost
		for _, o := range result.Orders {
			cash += map[simulate.Side]float64{simulate.Buy: -1, simulate.Sell: 1}[o.Side]*o.Shares*o.Price - o.Fee
		}
		wantAll(t, "cash and peak", []float64{1000 + result.Cash, result.Peaks.Gross}, 1000+cash, peak)
	})
}

func TestOrdersKeepToTheExecutionSettings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := inputs.Draw(t, "input")
		result, execution, traded := run(t, in), in.Strategy.Execution, map[[2]int32]float64{}
		for _, o := range result.Orders {
			if !(o.Shares > 0) || !execution.Fractional && o.Shares != math.Trunc(o.Shares) {
				t.Fatalf("order = %+v", o)
			}
			bars, key := in.Universe[o.Symbol].Bars, [2]int32{o.Bar, o.Symbol}
			if traded[key] += o.Shares; execution.MaxVolumeShare > 0 && o.Reason != simulate.Delisted &&
				traded[key] > execution.MaxVolumeShare*bars.Volume[bars.Search(result.Dates.Time[o.Bar])]+1e-9 {
				t.Fatalf("order %+v passes the volume cap", o)
			}
		}
		ledger, held, short := replay(t, in, result), map[int]int{}, false
		for h := range ledger.Holdings() {
			held[h.Bar]++
			short = short || h.Shares < 0
		}
		if !short && in.Strategy.Risk.MaxNet <= 1 && slices.Min(ledger.Cash) < 0 {
			t.Fatalf("cash falls to %v without leverage", slices.Min(ledger.Cash))
		}
		if s := in.Strategy.Signals; s != nil && s.MaxPositions.Value > 0 {
			for bar, count := range held {
				if count > int(s.MaxPositions.Value) {
					t.Fatalf("%d positions on bar %d", count, bar)
				}
			}
		}
	})
}

func TestADeploymentMakesTheBacktestsOrders(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := inputs.Draw(t, "input")
		in = knownAt(in, in.Start.Unix()+50*series.DaySeconds)
		want := run(t, in)
		var got []simulate.Order
		state := simulate.State{Cash: in.Strategy.Execution.Cash}
		for bar, now := range want.Dates.Time {
			known, next := knownAt(in, now), want.Dates.Time[min(bar+1, want.Dates.Len()-1)]
			orders, err := state.Fill(t.Context(), known)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, orders...)
			if _, err := state.Decide(t.Context(), known, time.Unix(next, 0)); err != nil {
				t.Fatal(err)
			}
			stored, err := json.Marshal(state)
			if state = (simulate.State{}); err != nil || json.Unmarshal(stored, &state) != nil {
				t.Fatalf("the state cannot be stored: %v", err)
			}
		}
		if !slices.Equal(got, want.Orders) || state.Cash != want.Cash {
			t.Fatalf("orders = %v\nwant     %v", got, want.Orders)
		}
	})
}

func TestASweepsCellEqualsTheSingleBacktest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := inputs.Draw(t, "input")
		needs, _ := in.Strategy.Check("")
		var grid sweep.Grid
		for _, param := range needs.Params {
			grid = append(grid, sweep.Axis{Param: param, Values: []float64{2, 5, 3}})
		}
		if len(grid) == 0 {
			t.Skip("no parameter is used")
		}
		result, err := sweep.Run(t.Context(), in, sweep.Options{Grid: grid})
		if err != nil {
			t.Fatal(err)
		}
		for i, got := range result.Cells {
			maps.Copy(in.Strategy.Params, grid.Params(i))
			single := run(t, in)
			m := measure(t, single)
			if want := (sweep.Cell{Summary: metrics.Summarize(single.Equity, 252), Orders: m.Orders, Fees: m.Fees}); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("cell %d = %+v, want %+v", i, got, want)
			}
		}
	})
}

func TestAWarmRunnerAllocatesNothing(t *testing.T) {
	for seed := range 30 {
		plan, err := simulate.Prepare(t.Context(), inputs.Example(seed))
		if err != nil {
			t.Fatal(err)
		}
		runner, err := plan.NewRunner(formula.NewCache(plan.Program, []formula.Axis{{Param: "n", Size: 2}}, 1<<20), 1)
		if err != nil {
			t.Fatal(err)
		}
		if got := testing.AllocsPerRun(10, func() { _, _, err = runner.Run(t.Context(), plan.Params, 0) }); got != 0 || err != nil {
			t.Errorf("strategy %d: %v allocations a run, error %v", seed, got, err)
		}
	}
}

// fingerprint is the hash of many runs' every bit. It must be the same on every
// processor. A change to it is a change of the engine's version.
const fingerprint = "f4debd240b3982c84b05c713"

func TestResultsAreTheSameBitsOnAnyMachine(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	long := input(withCosts(referenceSignals["sma_long_short"]), enginetest.Walk(1, 140_000))
	all := []simulate.Input{long}
	for i, score := range scores {
		for j, condition := range conditions {
			s := withCosts(&simulate.Signals{EnterLong: condition, EnterShort: "(" + score + ") < 0", TrailingStop: number(0.05), TakeProfit: number(0.1)})
			if j%2 == 1 {
				s = withCosts(&simulate.Allocate{Weights: map[string]string{"A": score, "B": condition + " ? 0.4 : -0.2"}, Rebalance: calendar.Daily})
			}
			s.Params, s.Execution.BorrowBps = map[string]float64{"n": 7, "m": 3}, 100
			all = append(all, input(s, enginetest.Walk(uint64(i), 200), enginetest.Walk(uint64(100+j), 180), enginetest.Walk(99, 200)))
		}
	}
	for _, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		hash := sha256.New()
		for _, in := range all {
			result := run(t, in)
			report := measure(t, result)
			deflated := report.DeflatedSharpe(metrics.Trials{Count: 9, Variance: 2})
			if err := json.NewEncoder(hash).Encode([]any{result.Orders, result.Equity, result.Peaks, report, deflated}); err != nil {
				t.Fatal(err)
			}
			result.Release()
		}
		if got := fmt.Sprintf("%x", hash.Sum(nil)[:12]); got != fingerprint {
			t.Errorf("on %d cores the fingerprint is %s", cores, got)
		}
	}
}
