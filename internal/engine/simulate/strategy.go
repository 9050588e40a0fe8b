// Package simulate runs a strategy over price bars. docs/engine.md gives the
// rules of accounting and fills.
package simulate

import "assay/internal/engine/calendar"

// Strategy is what to trade and when. Exactly one of Signals, Rank and Allocate
// is set. Faults name its fields as a spec does, such as "signals.stop_loss".
type Strategy struct {
	// Params are named numbers for formulas and for any Number.
	Params    map[string]float64
	Signals   *Signals
	Rank      *Rank
	Allocate  *Allocate
	Risk      Risk
	Execution Execution
}

// Number is a constant, or the value of a parameter if Param is set. The zero
// Number leaves its setting off, or at its default.
type Number struct {
	Value float64
	Param string
}

// Signals enters and leaves each symbol on conditions. An empty formula is never true.
type Signals struct {
	EnterLong, ExitLong, EnterShort, ExitShort string
	// StopLoss and TakeProfit are fractions of the entry price, and TrailingStop
	// of the best price since.
	StopLoss, TakeProfit, TrailingStop Number
	// MaxBars closes a position that has been held for so many closes.
	MaxBars Number
	// MaxPositions is the number of equal parts of equity; by default, one a symbol.
	MaxPositions Number
	// Priority is a formula. The highest values enter first when places are short.
	Priority string
}

// Weighting is how one side of a ranking shares its money.
type Weighting string

// The weightings.
const (
	Equal             Weighting = "equal"
	ByRank            Weighting = "rank"
	InverseVolatility Weighting = "inverse_volatility"
)

// Rank holds the symbols with the highest scores and shorts those with the lowest.
type Rank struct {
	// Score is a formula, and Where an optional condition that a symbol must meet.
	Score, Where string
	Top, Bottom  Number
	// Weights is Equal by default.
	Weights Weighting
	// Rebalance is monthly by default.
	Rebalance calendar.Period
}

// Allocate holds stated fractions of equity.
type Allocate struct {
	// Weights gives symbols of the universe a formula each. A number or a
	// parameter's name is a formula too.
	Weights map[string]string
	// Rebalance is monthly by default.
	Rebalance calendar.Period
}

// Risk bounds target weights, as fractions of equity. Zero means zero: start
// from DefaultRisk.
type Risk struct {
	MaxGross, MaxNet, MaxNameWeight float64
}

// DefaultRisk allows all of equity to be invested, and no more.
func DefaultRisk() Risk { return Risk{MaxGross: 1, MaxNet: 1, MaxNameWeight: 1} }

// Execution holds the starting cash and the costs of trading.
type Execution struct {
	Cash                 float64
	CostBps, SlippageBps float64
	// BorrowBps is the yearly charge on the value of short positions.
	BorrowBps float64
	// Fractional allows parts of a share.
	Fractional bool
	// MaxVolumeShare is the most of a bar's volume that may be traded; 0 is no cap.
	MaxVolumeShare float64
}

// DefaultExecution returns the settings of a spec that names none.
func DefaultExecution() Execution {
	return Execution{Cash: 100_000, CostBps: 5, SlippageBps: 5, Fractional: true}
}
