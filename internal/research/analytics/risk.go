package analytics

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/research/skill"
)

const valueAtRiskManifest = `
id: risk.var
summary: Value at risk and expected shortfall of a position, portfolio or equity curve, by the historical and normal methods.
description: >-
  Losses are positive. The portfolio is weights, a dataset with symbol and weight columns, or symbols in equal parts,
  rebalanced every bar. Real tails are usually fatter than the normal method's.
asset_classes: [equity, fund, index, crypto, fx, commodity, bond]
intents: [risk, portfolio]
keywords: [VaR, value at risk, CVaR, conditional VaR, expected shortfall, ES, tail risk, downside, potential loss, lose, bad day, worst case,
  confidence level, 95%, 99%, parametric, historical simulation, risk limit, money at risk]
questions:
  - How much could I lose in a day?
  - What does a bad week look like for my portfolio?
  - How risky are my holdings in dollars?
  - What is the average loss on the worst 5% of days?
  - What loss should I expect once in a hundred days?
  - How fat is the left tail of this strategy?
latency: milliseconds
columns:
  - {name: method, doc: historical or normal.}
  - {name: value_at_risk, type: number, unit: fraction, doc: The loss that is exceeded with a probability of one less confidence.}
  - {name: expected_shortfall, type: number, unit: fraction, doc: The mean loss from there on.}
  - {name: value_at_risk_amount, type: number, unit: the currency of value}
  - {name: expected_shortfall_amount, type: number, unit: the currency of value}
example: {weights: {SPY: 0.6, TLT: 0.4}, confidence: 0.99, value: 100000}
`

type valueAtRiskInput struct {
	Portfolio
	Confidence float64 `json:"confidence" default:"0.95" min:"0.8" max:"0.999"`
	Horizon    int     `json:"horizon" default:"1" min:"1" max:"260" doc:"In bars."`
	Worth
}

// Worth turns a portfolio's fractions into money.
type Worth struct {
	Value float64 `json:"value,omitempty" min:"0" max:"1e15" doc:"What the portfolio is worth, for results in money."`
}

func (w Worth) of(fraction float64) float64 {
	if w.Value == 0 {
		return math.NaN()
	}
	return w.Value * fraction
}

func (s *service) valueAtRisk(ctx context.Context, job *run.Job, in valueAtRiskInput) (*skill.Output, error) {
	l := s.loader(job, in.Source, maxSeries)
	// Rounding makes one less 0.95 the 0.05 that was meant.
	tail, horizon := math.Round((1-in.Confidence)*1e12)/1e12, float64(in.Horizon)
	// The tail must hold two returns, and the period ten horizons.
	curve, err := l.blend(ctx, in.Weights, max(30, int(math.Ceil(2/tail))+in.Horizon-1, 10*in.Horizon))
	if err != nil {
		return nil, err
	}
	add := func(method string, percentile, mean float64) {
		l.add(method, -percentile, -mean, in.of(-percentile), in.of(-mean))
	}
	spans := make([]float64, curve.Len()-in.Horizon)
	for i := range spans {
		spans[i] = curve.Close[i+in.Horizon]/curve.Close[i] - 1
	}
	percentile, mean := metrics.Tail(spans, tail)
	add("historical", percentile, mean)
	mean, deviation := stat.MeanStdDev(metrics.Returns(curve.Close), nil)
	mean, deviation = mean*horizon, deviation*math.Sqrt(horizon)
	z := distuv.UnitNormal.Quantile(tail)
	add("normal", mean+z*deviation, mean-deviation*distuv.UnitNormal.Prob(z)/tail)
	l.out.Meta["confidence"], l.out.Meta["horizon"] = in.Confidence, in.Horizon
	return l.out, nil
}

const stressManifest = `
id: risk.stress
summary: Replay historical crises and market crashes on a portfolio, to see what it would have lost.
description: >-
  The portfolio is bought at the close of a scenario's start and held to its end. It is weights, a dataset with symbol and weight
  columns, or symbols in equal parts. Give start and end for a scenario of your own. A scenario for which a holding has no
  prices has no figures, unless a proxy stands in.
asset_classes: [equity, fund, index, crypto, commodity, bond]
intents: [risk, portfolio]
keywords: [stress test, scenario, crisis, crash, meltdown, shock, replay, what if, "2008", financial crisis, GFC, Lehman, covid, pandemic, "2020", "2022",
  dot-com bubble, Black Monday, black swan, downturn, recession, survive]
questions:
  - What would happen to my portfolio in another 2008?
  - How would these holdings have done in the covid crash?
  - Could I stomach a repeat of the dot-com bust?
  - Does this mix hold up when markets panic?
  - Which holding would hurt most in a crisis?
  - Run my positions through past disasters.
latency: milliseconds
columns:
  - {name: scenario}
  - {name: start, type: date}
  - {name: end, type: date}
  - {name: return, type: number, unit: fraction}
  - {name: max_drawdown, type: number, unit: fraction}
  - {name: profit, type: number, unit: the currency of value, doc: Negative for a loss.}
  - {name: worst_holding, doc: The one that added least.}
  - {name: worst_contribution, type: number, unit: fraction}
  - {name: missing, doc: Holdings without prices for the scenario.}
example: {weights: {SPY: 0.6, TLT: 0.4}, value: 100000}
`

type stressInput struct {
	Portfolio
	Proxy string `json:"proxy,omitempty" max:"300" doc:"A symbol that stands in, one for one, for holdings without prices."`
	Worth
}

type scenario struct {
	name       string
	start, end verb.Day
}

// crises run from a close of US stocks before the fall to the close at its low, newest first.
var crises = []scenario{
	{"Tariff shock", "2025-02-19", "2025-04-08"},
	{"Inflation and rate rises", "2022-01-03", "2022-10-12"},
	{"Covid crash", "2020-02-19", "2020-03-23"},
	{"Late 2018 sell-off", "2018-09-20", "2018-12-24"},
	{"Volatility spike", "2018-01-26", "2018-02-08"},
	{"Yuan devaluation", "2015-08-10", "2015-08-25"},
	{"US downgrade and euro crisis", "2011-07-22", "2011-10-03"},
	{"Lehman collapse", "2008-09-12", "2008-11-20"},
	{"Global financial crisis", "2007-10-09", "2009-03-09"},
	{"September 11", "2001-09-10", "2001-09-21"},
	{"Dot-com bust", "2000-03-24", "2002-10-09"},
	{"Russian default and LTCM", "1998-07-17", "1998-08-31"},
	{"Black Monday", "1987-10-13", "1987-10-19"},
}

func (s *service) stress(ctx context.Context, job *run.Job, in stressInput) (*skill.Output, error) {
	scenarios := crises
	if (in.Start == "") != (in.End == "") {
		return nil, invalid("start", "A scenario of your own needs both start and end.")
	} else if in.Start != "" {
		scenarios = []scenario{{"Custom", in.Start, in.End}}
	}
	l := s.loader(job, in.Source, maxSeries)
	// A holding that was listed after a scenario is missing from it, and no reason to refuse.
	l.warm, l.End = true, ""
	assets, weights, err := l.holdings(ctx, in.Weights)
	if err != nil {
		return nil, err
	}
	var proxy asset
	if in.Proxy != "" {
		if proxy, err = l.one(ctx, "proxy", in.Proxy); err != nil {
			return nil, err
		}
		note(l.out, "%s stands in for the holdings listed as missing.", proxy.name)
	}
	replayed := false
	for _, sc := range scenarios {
		// Even the name of a later crisis would tell of the future.
		if job.Call.AsOf.Hides(sc.end) {
			continue
		}
		held, missing, complete := make([]asset, len(assets)), []string(nil), true
		for i, a := range assets {
			if held[i].Series = sc.cut(a); held[i].Series == nil {
				held[i].Series, missing = sc.cut(proxy), append(missing, a.name)
			}
			held[i].name, complete = a.name, complete && held[i].Series != nil
		}
		figures := make([]any, 5)
		if complete {
			figures, replayed = replay(held, weights, in.Worth), true
		}
		l.add(append(append([]any{sc.name, string(sc.start), string(sc.end)}, figures...), fault.Some(missing, 10))...)
	}
	if !replayed {
		return nil, tooLittle("No scenario has daily prices of every holding from its start to its end; give a proxy with a long history, or another start and end.")
	}
	return l.out, nil
}

// cut returns daily closes from the last by the start to the last by the end, or nil if the series does not span them.
func (sc scenario) cut(a asset) *series.Series {
	if a.Series == nil {
		return nil
	}
	a, err := a.resample(series.Daily)
	if err != nil {
		return nil
	}
	start, end := sc.start.Start().Unix(), sc.end.Start().Unix()
	from, to := a.Search(start+1)-1, a.Search(end+1)-1
	if from < 0 || to == from || start-a.Time[from] >= maxClosedSeconds || end-a.Time[to] >= maxClosedSeconds ||
		to == a.Len()-1 && a.trades(a.Time[to]+series.DaySeconds, end+1) {
		return nil
	}
	return a.Slice(from, to+1)
}

// replay holds shares through a scenario, each at its latest close, and returns the figures of its row.
func replay(held []asset, weights []float64, worth Worth) []any {
	first, last := held[0].Time[0], held[0].Time[0]
	for _, a := range held {
		first, last = min(first, a.Time[0]), max(last, a.Time[a.Len()-1])
	}
	var curve []float64
	worst, least := "", math.Inf(1)
	for day := first; day <= last; day += series.DaySeconds {
		value := 1.0
		for i, a := range held {
			gain := weights[i] * (a.Close[max(0, a.Search(day+1)-1)]/a.Close[0] - 1)
			if value += gain; day == last && gain < least {
				worst, least = a.name, gain
			}
		}
		curve = append(curve, value)
	}
	s := metrics.Summarize(curve, 1)
	return []any{s.TotalReturn, s.MaxDrawdown, worth.of(s.TotalReturn), worst, least}
}
