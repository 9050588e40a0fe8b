// Package analysis holds OpenAlgo's nine tools of technical analysis. Each is
// some formulas, evaluated on an account's bars by the engine that runs strategies.
package analysis

import (
	"context"
	"math"
	"slices"

	"assay/internal/engine/calendar"
	"assay/internal/engine/formula"
	"assay/internal/engine/series"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/quote"
)

// Service serves the verbs of analysis.
type Service struct{ quotes quote.Service }

// New returns the service.
func New(d *desk.Desk) Service { return Service{quote.Service{Desk: d}} }

func reading(name, title, summary string) verb.Spec {
	spec := quote.Reading(name, title, summary)
	spec.Tier = verb.Analysis
	return spec
}

// Verbs returns the verbs of analysis.
func (s Service) Verbs() []verb.Verb {
	return []verb.Verb{
		verb.New(reading("calculate_indicator", "Calculate an indicator", "Return an indicator's latest values, by its name or as a formula such as rsi(close, 14)."), s.calculate),
		verb.New(reading("multi_timeframe_analysis", "Compare timeframes", "Return an indicator's latest value at each of several intervals."), s.timeframes),
		verb.New(reading("get_trend_snapshot", "Read the trend", "Return the latest moving averages, ADX, parabolic SAR and Supertrend."), s.snapshot(trend)),
		verb.New(reading("get_momentum_snapshot", "Read momentum", "Return the latest RSI, MACD, stochastic, CCI, Williams' %R and rate of change."), s.snapshot(momentum)),
		verb.New(reading("get_volatility_snapshot", "Read volatility", "Return the latest ATR, Bollinger bands, and historical volatility in percent a year."), s.snapshot(volatility)),
		verb.New(reading("get_support_resistance", "Find support and resistance", "Return the classic pivot levels of the latest bar, and the highest high and lowest low of a period."), s.levels),
		verb.New(reading("detect_signals", "Find signals", "List the latest bars on which averages or MACD crossed, RSI left a threshold, or Supertrend turned."), s.signals),
		verb.New(reading("screen_instruments", "Screen instruments", "Say which of up to 50 instruments meet a condition on their latest bar."), s.screen),
		verb.New(reading("correlation_beta", "Correlate two instruments", "Return the correlation of two instruments' returns, and the first's beta on the second, over a period and over all the bars read."), s.correlate),
	}
}

// Span is the arguments that say which bars to analyse, at whatever interval.
type Span struct {
	Lookback int `json:"lookback_bars" min:"2" max:"100000" default:"252" doc:"How many bars to read, without start_date or lookback_days."`
	quote.Window
}

// Timed is a Span at one interval.
type Timed struct {
	Interval string `json:"interval" max:"10" doc:"Such as 5m, 1h or D, the default."`
	Span
}

func (s Service) bars(ctx context.Context, call *verb.Call, named quote.Named, t Timed) (*series.Series, error) {
	a, err := s.quotes.Feeding(ctx, call, t.Choice)
	if err != nil {
		return nil, err
	}
	return s.barsOn(ctx, call, a, named, t)
}

func (s Service) barsOn(ctx context.Context, call *verb.Call, a *ledger.Account, named quote.Named, t Timed) (*series.Series, error) {
	interval, err := quote.Interval(t.Interval)
	if err != nil {
		return nil, err
	}
	return s.quotes.Bars(ctx, call, a, named, interval, t.Window, t.Lookback)
}

// Latest says which bar a reply is about.
type Latest struct {
	Symbol   string          `json:"symbol"`
	Interval series.Interval `json:"interval"`
	Date     string          `json:"date"`
	Close    float64         `json:"close"`
	// BarsRead says how much history the values rest on. One that needs more is null.
	BarsRead int `json:"bars_read"`
}

func latestOf(named quote.Named, bars *series.Series) Latest {
	last := bars.Len() - 1
	return Latest{market.Symbol(named.Symbol), bars.Interval, bars.Date(last), bars.Close[last], bars.Len()}
}

// output is a named formula.
type output struct{ name, text string }

// columns holds each output's value on every bar.
type columns map[string][]float64

// at returns the values on one bar.
func (c columns) at(bar int) map[string]*float64 {
	values := map[string]*float64{}
	for name, column := range c {
		values[name] = quote.Defined(column[bar])
	}
	return values
}

// evaluate computes some formulas on a series. Field names the argument that a fault in them is blamed on.
func evaluate(ctx context.Context, bars *series.Series, field string, params map[string]float64, outputs ...output) (columns, error) {
	formulas := make([]formula.Formula, len(outputs))
	for slot, o := range outputs {
		formulas[slot] = formula.Formula{Field: field, Text: o.text, Want: formula.Number, Slot: slot}
	}
	program, faults := formula.Compile(formulas, params, false)
	if len(faults) == 0 && len(program.Needs.Of) > 0 {
		faults.Add(field, "of() has no other symbol to read here.", "Use run_skill with analytics.indicators.")
	}
	if err := faults.Err("invalid_arguments"); err != nil {
		return nil, err
	}
	data := &formula.Data{Symbols: []string{"it"}, Universe: []*series.Series{bars}}
	var err error
	if data.Calendar, err = calendar.Join(ctx, data.Universe, series.MaxBars); err != nil {
		return nil, err
	}
	e, err := formula.NewEvaluator(program, data, nil, 1)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	values := make([]float64, len(program.Params))
	for n, name := range program.Params {
		values[n] = params[name]
	}
	if err := e.Bind(values); err != nil {
		return nil, err
	}
	if err := e.Evaluate(ctx, values, 0); err != nil {
		return nil, err
	}
	found := columns{}
	for slot, o := range outputs {
		found[o.name] = slices.Clone(e.Numbers(0, slot))
	}
	found.supertrend(bars.Close)
	return found, nil
}

// The bands of a Supertrend, which no formula can finish, as each bar's depends on the side that the last was on.
const upperBand, lowerBand = "supertrend upper", "supertrend lower"

// supertrend replaces a pair of bands, if there is one, with the line that trails the close, and its direction: 1 for up.
func (c columns) supertrend(closes []float64) {
	upper, lower := c[upperBand], c[lowerBand]
	if upper == nil {
		return
	}
	line, direction := slices.Repeat([]float64{math.NaN()}, len(closes)), slices.Repeat([]float64{math.NaN()}, len(closes))
	for i, last := range closes {
		if math.IsNaN(upper[i]) {
			continue
		}
		if direction[i] = -1; i > 0 && !math.IsNaN(line[i-1]) {
			if closes[i-1] <= upper[i-1] {
				upper[i] = min(upper[i], upper[i-1])
			}
			if closes[i-1] >= lower[i-1] {
				lower[i] = max(lower[i], lower[i-1])
			}
			if direction[i-1] < 0 && last > upper[i] || direction[i-1] > 0 && last >= lower[i] {
				direction[i] = 1
			}
		}
		if line[i] = upper[i]; direction[i] > 0 {
			line[i] = lower[i]
		}
	}
	delete(c, upperBand)
	delete(c, lowerBand)
	c["supertrend"], c["direction"] = line, direction
}
