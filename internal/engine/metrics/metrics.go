// Package metrics measures an equity curve. docs/engine.md defines each figure.
package metrics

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
}
