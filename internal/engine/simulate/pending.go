package simulate

import (
	"context"
	"errors"
	"iter"

	"assay/internal/engine/formula"
	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
)

// Check returns what the strategy reads, for its formulas and for its fills, or
// every fault in it: in parameter names, formulas, and the range of each number.
// The prefix, such as "spec.", is put before each fault's field.
func (s *Strategy) Check(prefix string) (formula.Needs, fault.List) { return formula.Needs{}, nil }

// Curve is an account's value at each close in range.
type Curve struct {
	// Symbols is the universe in alphabetical order.
	Symbols []string
	// Dates is the joint calendar in range: a series with times and no prices.
	Dates  *series.Series
	Equity []float64
}

// Peaks are the largest exposures at any close, as fractions of equity.
type Peaks struct {
	Gross      float64 `json:"gross"`
	Net        float64 `json:"net"`
	NameWeight float64 `json:"name_weight"`
}

// Result is the outcome of a run. Replay gives the cash and positions at each close.
type Result struct {
	Curve
	// Orders are in the order of execution.
	Orders []Order
	// Cash is the cash at the last close.
	Cash  float64
	Peaks Peaks
	// Ruin is the first bar that closed with no equity left, or -1.
	Ruin int
}

// Run backtests a strategy. Its refusals are faults.
func Run(ctx context.Context, in Input) (*Result, error) { return nil, errors.ErrUnsupported }

// Measure returns every metric of the run and of its benchmark.
func (r *Result) Measure(ctx context.Context) (metrics.Report, error) {
	return metrics.Report{}, errors.ErrUnsupported
}

// Release lets later runs reuse the memory of Equity and Orders, which must not
// be read again. Calling it is optional.
func (r *Result) Release() {}

// Ledger is an account rebuilt from its orders.
type Ledger struct {
	Curve
	// Cash is the cash at each close.
	Cash []float64
	// Benchmark is the starting cash held in the benchmark, at each close.
	Benchmark []float64
}

// Holding is one position at one close.
type Holding struct {
	// Bar indexes Curve.Dates, and Symbol indexes Curve.Symbols.
	Bar, Symbol int
	// Shares is negative for a short position. Close is the symbol's latest.
	Shares, Close float64
}

// Replay rebuilds the account of a run from its input and orders, bit for bit.
// It reads only the closes and Strategy.Execution, and evaluates no formula.
func Replay(ctx context.Context, in Input, orders []Order) (*Ledger, error) {
	return nil, errors.ErrUnsupported
}

// Holdings yields every position at every close, by bar and then by symbol.
func (l *Ledger) Holdings() iter.Seq[Holding] { return func(func(Holding) bool) {} }
