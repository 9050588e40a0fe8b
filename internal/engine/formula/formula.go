// Package formula checks the formulas of a strategy and evaluates them a whole
// column at a time. docs/formulas.md describes the language.
package formula

import "assay/internal/engine/series"

// Limits on a formula.
const (
	// MaxLength is the most characters in a formula.
	MaxLength = 4000
	// MaxDepth is how deeply calls and operators may nest.
	MaxDepth = 100
	// MaxWindow is the most bars in a window or a lag.
	MaxWindow = 100_000
	// MaxOperations is the most distinct operations in the formulas of a strategy.
	MaxOperations = 50_000
	// MaxHeldValues bounds the values in memory at once: those of every of(),
	// cs_rank and cs_zscore, the results, and one symbol's columns that are still to be read.
	MaxHeldValues = 200_000_000
	// MaxFaults is the number of faults after which no further formula is checked.
	MaxFaults = 500
)

// MaxStaleBars is the most bars for which of() repeats the last value of a symbol
// that has no new bar. After that it is undefined.
const MaxStaleBars = 10

// FaultCode is the type of a refusal that lists the faults of a strategy.
const FaultCode = "invalid_spec"

// Kind is what a formula yields on each bar.
type Kind uint8

// The kinds.
const (
	Number Kind = iota + 1
	Condition
)

// Needs says what formulas read.
type Needs struct {
	// Columns are the columns read from each symbol of the universe.
	Columns series.Columns
	// Of holds the symbols named in of(), as written, with the columns read from each.
	Of map[string]series.Columns
	// Facts are those that fact() asks for, of any symbol.
	Facts []Fact
	// Params are the parameters used, in alphabetical order.
	Params []string
	// Warmup is the number of bars before the first on which every part is defined.
	Warmup int
	// PriceLevel says that the outcome changes when a symbol's whole history is
	// rescaled, as a later split rescales it. Such a rule can see the future.
	PriceLevel bool
}

// Function describes one function of the language.
type Function struct {
	Name string `json:"name"`
	// Signature is a call with its arguments named, such as "sma(x, n)".
	Signature   string `json:"signature"`
	Description string `json:"description"`
}
