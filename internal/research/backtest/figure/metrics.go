package figure

import (
	"math"
	"reflect"

	"assay/internal/engine/metrics"
)

// Metric says how one of a backtest's metrics is shown.
type Metric struct {
	// Name is the metric's key in replies and in metrics.json.
	Name  string
	Label string
	write func(float64) string
}

// Of writes the metric's value in a set of metrics, from which undefined ones are absent.
func (m Metric) Of(values map[string]float64) string {
	value, ok := values[m.Name]
	if !ok {
		value = math.NaN()
	}
	return m.write(value)
}

// Group is a set of metrics that belong side by side.
type Group struct {
	Title   string
	Metrics []Metric
	// Compared says whether the benchmark has these metrics too.
	Compared bool
}

// The metrics by topic.
var (
	Headline = Group{"Headline", []Metric{
		{"total_return", "Total return", Percent},
		{"annual_return", "Annual return", Percent},
		{"annual_volatility", "Annual volatility", Percent},
		{"sharpe", "Sharpe ratio", Ratio},
		{"max_drawdown", "Max drawdown", Percent},
		{"final_equity", "Final equity", Whole},
	}, true}
	Risk = Group{"Risk", []Metric{
		{"sortino", "Sortino ratio", Ratio},
		{"calmar", "Calmar ratio", Ratio},
		{"omega", "Omega ratio", Ratio},
		{"tail_ratio", "Tail ratio", Ratio},
		{"downside_risk", "Downside risk", Percent},
		{"value_at_risk_5", "Value at risk, 5%", Percent},
		{"conditional_value_at_risk_5", "Mean of worst 5%", Percent},
		{"stability", "Stability", Ratio},
	}, true}
	Relative = Group{"Against the benchmark", []Metric{
		{"alpha", "Alpha, a year", Percent},
		{"beta", "Beta", Ratio},
		{"excess_sharpe", "Excess Sharpe, a bar", func(x float64) string { return Fixed(x, 4) }},
		{"up_capture", "Up capture", Ratio},
		{"down_capture", "Down capture", Ratio},
	}, false}
	Trading = Group{"Trading", []Metric{
		{"orders", "Orders", Whole},
		{"trades", "Closed trades", Whole},
		{"fees", "Fees", Whole},
		{"turnover", "Turnover, × a year", Ratio},
		{"exposure", "Time in the market", Percent},
		{"win_rate", "Win rate", Percent},
		{"profit_factor", "Profit factor", Ratio},
	}, false}
)

// Values returns the defined metrics by name.
func Values(m metrics.Metrics) map[string]float64 {
	values := map[string]float64{}
	for field, value := range reflect.ValueOf(m).Fields() {
		if value = reflect.Indirect(value); value.IsValid() {
			values[field.Tag.Get("json")] = value.Convert(reflect.TypeFor[float64]()).Float()
		}
	}
	return values
}
