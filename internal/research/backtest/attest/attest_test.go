package attest

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/engine/calendar"
	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/research/backtest/figure"
)

var firstDay = time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC)

const days = 200

// bars returns a series that trades every day and rises gently.
func bars() *series.Series {
	s := &series.Series{Interval: series.Daily}
	for i := range days {
		s.Time = append(s.Time, firstDay.AddDate(0, 0, i).Unix())
		s.Open, s.Close, s.Volume = append(s.Open, 100+float64(i)/10), append(s.Close, 100.05+float64(i)/10), append(s.Volume, 1000)
	}
	return s
}

// sound returns the evidence of a run with nothing against it.
func sound() *Evidence {
	return &Evidence{
		Strategy: simulate.Strategy{Signals: &simulate.Signals{}, Risk: simulate.DefaultRisk(), Execution: simulate.DefaultExecution()},
		Result: &simulate.Result{
			Curve:  simulate.Curve{Symbols: []string{"A"}, Dates: bars(), Equity: slices.Repeat([]float64{1e5}, days)},
			Orders: []simulate.Order{{Bar: 150, Shares: 10}},
			Peaks:  simulate.Peaks{Gross: 1.01, Net: 1, NameWeight: 1}, Ruin: -1, EquityAtTwiceTheCosts: 140_000,
		},
		Metrics: metrics.Report{
			Metrics:   metrics.Metrics{FinalEquity: 150_000, TotalReturn: new(0.5), Sharpe: new(1.0), MaxDrawdown: new(-0.25), Trades: 30},
			Benchmark: metrics.Metrics{TotalReturn: new(0.75), Sharpe: new(0.5)},
		},
		MaxDrawdown: 0.25,
		Sources:     []Source{{Symbol: "A", Basis: series.FromActions, Bars: bars()}},
	}
}

func judge(e *Evidence) Attestation {
	var surveyor Surveyor
	for i := range e.Sources {
		e.Sources[i].Survey = surveyor.Inspect(e.Sources[i].Bars)
	}
	return Judge(e)
}

func (e *Evidence) widen(symbols ...string) {
	for _, symbol := range symbols {
		e.Result.Symbols = append(e.Result.Symbols, symbol)
		e.Sources = append(e.Sources, Source{Symbol: symbol, Basis: series.FromActions, Bars: bars()})
	}
}

func without(s *series.Series, from, to int) {
	s.Time, s.Open = slices.Delete(s.Time, from, to), slices.Delete(s.Open, from, to)
	s.Close, s.Volume = slices.Delete(s.Close, from, to), slices.Delete(s.Volume, from, to)
}

func jump(s *series.Series, at int, ratio float64) {
	for i := at; i < s.Len(); i++ {
		s.Open[i], s.Close[i] = s.Open[i]*ratio, s.Close[i]*ratio
	}
}

func TestEachCheckAnswersToItsOwnEvidenceAlone(t *testing.T) {
	for _, c := range []struct {
		name   string
		status Status
		value  float64
		says   string
		change func(*Evidence)
	}{
		{"max_drawdown", Pass, -0.25, "within", func(*Evidence) {}},
		{"max_drawdown", Fail, -0.25, "limit of 20.0%", func(e *Evidence) { e.MaxDrawdown = 0.2 }},
		{"max_gross", Warn, 1.5, "150.0%", func(e *Evidence) { e.Result.Peaks.Gross = 1.5 }},
		{"max_net", Warn, 1, "limited to 50.0%", func(e *Evidence) { e.Strategy.Risk.MaxNet = 0.5 }},
		{"max_name_weight", Warn, 1, "largest position", func(e *Evidence) { e.Strategy.Risk.MaxNameWeight = 0.5 }},
		{"ruin", Fail, -0.5, "2021-01-04", func(e *Evidence) { e.Result.Ruin, e.Result.Equity[3] = 3, -50_000 }},
		{"ruin", Fail, 0.005, "all but 0.50%", func(e *Evidence) { e.Result.Equity[3] = 500 }},
		{"gaps", Pass, 1, "1 session", func(e *Evidence) { without(e.Sources[0].Bars, 10, 11) }},
		{"gaps", Warn, 4, "4 in a row from 2021-01-11", func(e *Evidence) { without(e.Sources[0].Bars, 10, 14) }},
		{"gaps", Warn, 4, "B has no bar", func(e *Evidence) {
			e.widen("B")
			without(e.Sources[0].Bars, 0, 4)
			without(e.Sources[1].Bars, 10, 14)
		}},
		{"stale_data", Pass, 0, "No close", func(e *Evidence) { copy(e.Sources[0].Bars.Close[31:], slices.Repeat([]float64{99}, 4)) }},
		{"stale_data", Warn, 5, "from 2021-02-01", func(e *Evidence) { copy(e.Sources[0].Bars.Close[31:], slices.Repeat([]float64{99}, 5)) }},
		{"coverage", Pass, 0, "cover", func(e *Evidence) { e.Start = firstDay.AddDate(0, 0, -3) }},
		{"coverage", Warn, 30, "30 days", func(e *Evidence) { e.End = firstDay.AddDate(0, 0, days-1+30) }},
		{"coverage", Warn, 100, "INDEX", func(e *Evidence) {
			e.Sources = append(e.Sources, Source{Symbol: "INDEX", Basis: series.FromActions, Bars: bars().Slice(100, days)})
		}},
		{"synthetic_data", Warn, 1, "generated", func(e *Evidence) { e.Sources[0].Synthetic = true }},
		{"unrecorded_splits", Warn, 1, "-75.0% overnight on 2021-02-01", func(e *Evidence) { jump(e.Sources[0].Bars, 31, 0.25) }},
		{"unrecorded_splits", Warn, 1, "if that was a split", func(e *Evidence) { jump(e.Sources[0].Bars, 31, 20) }},
		{"unrecorded_splits", Pass, 0, "No overnight", func(e *Evidence) { jump(e.Sources[0].Bars, 31, 0.6) }},
		{"survivors", Warn, 0, "All 3 symbols", func(e *Evidence) { e.widen("B", "C") }},
		{"survivors", Pass, 1, "bars of C stop", func(e *Evidence) { e.widen("B", "C"); without(e.Sources[2].Bars, 100, days) }},
		{"dropped_symbols", Warn, 2, "Y, Z", func(e *Evidence) { e.Dropped = []string{"Y", "Z"} }},
		{"dropped_symbols", Warn, 1, ": B", func(e *Evidence) { e.widen("B"); without(e.Sources[1].Bars, 0, days) }},
		{"adjustment_bases", Warn, 2, "B is used as given", func(e *Evidence) { e.widen("B"); e.Sources[1].Basis = series.AsGiven }},
		{"price_level", Warn, 1, "raw_close", func(e *Evidence) { e.Needs.PriceLevel = true }},
		{"trades", Warn, 29, "29 closed trades", func(e *Evidence) { e.Metrics.Trades = 29 }},
		{"trades", Warn, 1, "1 rebalance", func(e *Evidence) { e.Strategy.Signals = nil }},
		{"trades", Fail, 0, "need 250 bars", func(e *Evidence) { e.Result.Orders, e.Needs.Warmup = nil, 250 }},
		{"order_volume", Warn, 0.5, "A on 2021-05-31", func(e *Evidence) { e.Sources[0].Bars.Volume[150] = 20; without(e.Sources[0].Bars, 10, 11) }},
		{"double_costs", Warn, -0.25, "cheap fills", func(e *Evidence) { e.Result.EquityAtTwiceTheCosts = 75_000 }},
		{"double_costs", Warn, 0.4, "no fee", func(e *Evidence) { e.Strategy.Execution.CostBps, e.Strategy.Execution.SlippageBps = 0, 0 }},
		{"benchmark", Warn, -0.25, "did better", func(e *Evidence) { e.Metrics.Sharpe = new(0.4) }},
	} {
		e := sound()
		c.change(e)
		a := judge(e)
		if a.Verdict != c.status || !slices.ContainsFunc(a.Checks, func(got Check) bool { return got.Name == c.name }) {
			t.Errorf("%s: verdict %s, want %s", c.name, a.Verdict, c.status)
		}
		for _, got := range a.Checks {
			switch {
			case got.Name != c.name && got.Status != Pass:
				t.Errorf("%s: also %+v", c.name, got)
			case got.Name != c.name:
			case got.Status != c.status || got.Value == nil || math.Abs(*got.Value-c.value) > 1e-12 || !strings.Contains(got.Message, c.says):
				t.Errorf("%s is %s with %v and %q; want %s with %v and %q", c.name, got.Status, figure.OrNaN(got.Value), got.Message, c.status, c.value, c.says)
			}
		}
	}
}

func TestHolidaysOfAnUnknownMarketAreNoGapUnlessThereAreTooMany(t *testing.T) {
	for unsure, want := range map[int]Status{20: Pass, 30: Warn} {
		e := sound()
		e.Sources[0].Survey.Gaps = calendar.Gaps{Sessions: 260, Missing: unsure, Unsure: unsure, Longest: 4}
		if got := e.gaps(); got.Status != want {
			t.Errorf("%d weekdays: %+v", unsure, got)
		}
	}
}

func TestAFailureOutranksWarningsAndUndefinedValuesAreNil(t *testing.T) {
	e := sound()
	e.MaxDrawdown, e.Dropped, e.Result.EquityAtTwiceTheCosts = 0.1, []string{"Z"}, math.NaN()
	e.Sources[0].Bars.Volume[150] = math.NaN()
	a := judge(e)
	if a.Verdict != Fail {
		t.Errorf("verdict = %s", a.Verdict)
	}
	for _, c := range a.Checks {
		if undefined := c.Name == "order_volume" || c.Name == "double_costs"; undefined != (c.Value == nil) {
			t.Errorf("%s has the value %v", c.Name, figure.OrNaN(c.Value))
		}
	}
}

func TestOverfittingWarnsAndFailsAtItsThresholds(t *testing.T) {
	// These are the figures of the paper's example, whose deflated ratio is 0.9505 at 46 trials.
	m := &metrics.Metrics{Sharpe: new(2.5), Skewness: new(-3.0), Kurtosis: new(10.0), Returns: 1250, PeriodsPerYear: 250}
	for count, want := range map[int]Status{1: Pass, 46: Pass, 47: Warn, 1000: Warn, 10_000: Fail} {
		a := judge(sound()).Counting(m, metrics.Trials{Count: count, Variance: 0.5})
		if last := a.Checks[len(a.Checks)-1]; last.Status != want || a.Verdict != want || a.Trials != count || *last.Value != *a.DeflatedSharpe {
			t.Errorf("%d trials: %+v, want %s", count, last, want)
		}
	}
	if c := Overfitting(&metrics.Metrics{}, metrics.Trials{Count: 1}); c.Status != Warn || c.Value != nil {
		t.Errorf("without a Sharpe ratio: %+v", c)
	}
}
