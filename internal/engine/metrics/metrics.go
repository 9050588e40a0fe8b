// Package metrics measures an equity curve. docs/engine.md defines each figure.
package metrics

import (
	"context"
	"math"

	"assay/internal/engine/internal/work"
)

// Metrics are the figures of one equity curve. A figure that is undefined, such
// as the Sharpe ratio of a flat curve, is nil.
type Metrics struct {
	FinalEquity             float64  `json:"final_equity"`
	TotalReturn             *float64 `json:"total_return"`
	AnnualReturn            *float64 `json:"annual_return"`
	AnnualVolatility        *float64 `json:"annual_volatility"`
	Sharpe                  *float64 `json:"sharpe"`
	SharpeRF1bpPerBar       *float64 `json:"sharpe_rf_1bp_per_bar"`
	DownsideRisk            *float64 `json:"downside_risk"`
	Sortino                 *float64 `json:"sortino"`
	MaxDrawdown             *float64 `json:"max_drawdown"`
	Calmar                  *float64 `json:"calmar"`
	Omega                   *float64 `json:"omega"`
	TailRatio               *float64 `json:"tail_ratio"`
	ValueAtRisk5            *float64 `json:"value_at_risk_5"`
	ConditionalValueAtRisk5 *float64 `json:"conditional_value_at_risk_5"`
	Stability               *float64 `json:"stability"`
	Beta                    *float64 `json:"beta"`
	Alpha                   *float64 `json:"alpha"`
	ExcessSharpe            *float64 `json:"excess_sharpe"`
	UpCapture               *float64 `json:"up_capture"`
	DownCapture             *float64 `json:"down_capture"`
	Skewness                *float64 `json:"skewness"`
	// Kurtosis is 3 for normal returns.
	Kurtosis *float64 `json:"kurtosis"`

	Orders int `json:"orders"`
	// Trades counts the positions that were opened and closed again.
	Trades       int      `json:"trades"`
	Fees         float64  `json:"fees"`
	BorrowCost   float64  `json:"borrow_cost"`
	Turnover     *float64 `json:"turnover"`
	Exposure     *float64 `json:"exposure"`
	WinRate      *float64 `json:"win_rate"`
	ProfitFactor *float64 `json:"profit_factor"`

	// Returns is the number of returns measured: one fewer than the closes.
	Returns        int     `json:"returns"`
	PeriodsPerYear float64 `json:"periods_per_year"`
}

// Report holds a strategy's figures beside those of holding its benchmark.
type Report struct {
	Metrics
	Benchmark Metrics `json:"benchmark"`
	// Overlap is set where the benchmark has bars for only part of the run. Its
	// figures, and those that compare the two, are then of that part.
	Overlap *Overlap `json:"overlap,omitempty"`
}

// Overlap is the part of a run that its benchmark covers, with the strategy's own figures there.
type Overlap struct {
	Start       string   `json:"start"`
	End         string   `json:"end"`
	TotalReturn *float64 `json:"total_return"`
	Sharpe      *float64 `json:"sharpe"`
}

// Narrow replaces all that depends on the benchmark with what was measured on a part of the run.
func (r *Report) Narrow(part Report, start, end string) {
	r.Benchmark, r.Overlap = part.Benchmark, &Overlap{Start: start, End: end, TotalReturn: part.TotalReturn, Sharpe: part.Sharpe}
	r.Beta, r.Alpha, r.ExcessSharpe, r.UpCapture, r.DownCapture = part.Beta, part.Alpha, part.ExcessSharpe, part.UpCapture, part.DownCapture
}

// Trading is what a run's orders add to its equity curve.
type Trading struct {
	Orders           int
	Fees, BorrowCost float64
	// Turnover sums each order's value as a fraction of equity at the close before.
	Turnover float64
	// Invested counts the closes at which anything was held.
	Invested int
	// Trades counts closed positions, and Wins those that made money after costs.
	Trades, Wins int
	// Profit sums what the winners made, and Loss what the others lost.
	Profit, Loss float64
}

// Measure returns every figure of an equity curve and of a benchmark's curve on
// the same closes. Both start above zero.
func Measure(ctx context.Context, equity, benchmark []float64, periodsPerYear float64, trading Trading) (Report, error) {
	var report Report
	curves := [...][]float64{equity, benchmark}
	figures := [...]*Metrics{&report.Metrics, &report.Benchmark}
	var returns [2][]float64
	var summaries [2]Summary
	err := work.Each(ctx, work.Cores(), len(curves), func(_, i int) {
		summaries[i] = Summarize(curves[i], periodsPerYear)
		*figures[i] = summaries[i].metrics()
		if !summaries[i].Ruined && len(equity) > 1 {
			returns[i] = fillReturns(work.Floats.Get(len(equity)-1), curves[i])
		}
	})
	if err != nil {
		return Report{}, err
	}
	// Each task writes figures of its own.
	var tasks []func()
	for i, m := range figures {
		if r := returns[i]; r != nil {
			defer work.Floats.Put(r)
			tasks = append(tasks,
				func() { m.measureTails(r) },
				func() { m.measureShape(r, summaries[i]) },
				func() { m.measureStability(r) })
		}
	}
	if r, b := returns[0], returns[1]; r != nil && b != nil {
		tasks = append(tasks,
			func() { report.measureAgainst(r, b, summaries[0].mean, summaries[1].mean) },
			func() { report.UpCapture = report.capture(r, b, 1) },
			func() { report.DownCapture = report.capture(r, b, -1) })
	}
	if err := work.Each(ctx, work.Cores(), len(tasks), func(_, i int) { tasks[i]() }); err != nil {
		return Report{}, err
	}
	report.Benchmark.measureAgainstItself(&report.Metrics)
	report.measureTrading(trading)
	report.Benchmark.measureTrading(Trading{Invested: len(equity)})
	return report, nil
}

// Returns gives the simple return of each close after the first.
func Returns(closes []float64) []float64 { return fillReturns(make([]float64, len(closes)-1), closes) }

// fillReturns fills dst, which is one shorter than equity, with each close's return.
func fillReturns(dst, equity []float64) []float64 {
	for i, value := range equity[1:] {
		dst[i] = value/equity[i] - 1
	}
	return dst
}

func (m *Metrics) measureTrading(t Trading) {
	m.Orders, m.Trades, m.Fees, m.BorrowCost = t.Orders, t.Trades, t.Fees, t.BorrowCost
	m.Turnover = figure(t.Turnover * m.PeriodsPerYear / float64(m.Returns))
	m.Exposure = figure(float64(t.Invested) / float64(m.Returns+1))
	m.WinRate = figure(float64(t.Wins) / float64(t.Trades))
	m.ProfitFactor = figure(t.Profit / t.Loss)
}

// figure returns nil for a value that is not finite.
func figure(value float64) *float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	if value == 0 {
		value = 0 // JSON would show a negative zero.
	}
	return &value
}
