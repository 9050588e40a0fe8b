// Package spec reads, checks and hashes StrategySpec 1.0, the declarative form
// of a strategy.
package spec

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strconv"

	"assay/internal/platform/fault"
)

// Version is the only version of the format.
const Version = "1.0"

// Limits on a spec.
const (
	MaxBytes   = 1 << 20
	MaxSymbols = 5000
	MaxParams  = 100

	maxNameLength        = 100
	maxDescriptionLength = 1000
	maxSymbolBytes       = 64
	maxDepth             = 16
	maxValues            = 50_000
	// maxFaults stops the search for faults in something that is plainly no spec.
	maxFaults = 1000
)

// What to do about a symbol without data.
const (
	FailOnMissing = "fail"
	DropOnMissing = "drop"
)

// Spec is a valid strategy with its defaults filled in. Exactly one of Signals,
// Rank and Allocate is set.
type Spec struct {
	SpecVersion string `json:"spec_version"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Universe is sorted and has no repeats.
	Universe []string `json:"universe"`
	// Interval is empty for the one that is stored.
	Interval string `json:"interval,omitempty"`
	// Benchmark is empty for the universe held in equal parts.
	Benchmark string             `json:"benchmark,omitempty"`
	OnMissing string             `json:"on_missing"`
	Params    map[string]float64 `json:"params,omitempty"`
	Signals   *Signals           `json:"signals,omitempty"`
	Rank      *Rank              `json:"rank,omitempty"`
	Allocate  *Allocate          `json:"allocate,omitempty"`
	Risk      Risk               `json:"risk"`
	Execution Execution          `json:"execution"`
}

// Signals enters and exits each symbol on conditions.
type Signals struct {
	EnterLong    string `json:"enter_long,omitempty"`
	ExitLong     string `json:"exit_long,omitempty"`
	EnterShort   string `json:"enter_short,omitempty"`
	ExitShort    string `json:"exit_short,omitempty"`
	StopLoss     Number `json:"stop_loss,omitzero"`
	TakeProfit   Gain   `json:"take_profit,omitzero"`
	TrailingStop Number `json:"trailing_stop,omitzero"`
	MaxBars      Number `json:"max_bars,omitzero"`
	MaxPositions Number `json:"max_positions,omitzero"`
	Priority     string `json:"priority,omitempty"`
}

// Rank holds the symbols with the highest scores, and shorts those with the lowest.
type Rank struct {
	Score     string `json:"score"`
	Where     string `json:"where,omitempty"`
	Top       Number `json:"top,omitzero"`
	Bottom    Number `json:"bottom,omitzero"`
	Weights   string `json:"weights"`
	Rebalance string `json:"rebalance"`
}

// Allocate holds each symbol at a weight of its own.
type Allocate struct {
	Weights   map[string]Weight `json:"weights"`
	Rebalance string            `json:"rebalance"`
}

// Risk holds the limits, as fractions of equity.
type Risk struct {
	MaxGross      float64 `json:"max_gross"`
	MaxNet        float64 `json:"max_net"`
	MaxNameWeight float64 `json:"max_name_weight"`
	// MaxDrawdown is 0 for none.
	MaxDrawdown float64 `json:"max_drawdown,omitempty"`
}

// Execution describes the account and its costs.
type Execution struct {
	Cash        float64 `json:"cash"`
	CostBps     float64 `json:"cost_bps"`
	SlippageBps float64 `json:"slippage_bps"`
	Fractional  bool    `json:"fractional"`
	BorrowBps   float64 `json:"borrow_bps"`
	// MaxVolumeShare is 0 for none.
	MaxVolumeShare float64 `json:"max_volume_share,omitempty"`
}

// Number is a number, or the name of the parameter that holds it. Its zero value is absent.
type Number struct {
	Value float64
	Param string
}

// MarshalJSON writes the number or the parameter's name.
func (n Number) MarshalJSON() ([]byte, error) {
	if n.Param != "" {
		return json.Marshal(n.Param)
	}
	return json.Marshal(n.Value)
}

// Gain is a fraction that may exceed 1. It is then written as a percentage,
// because a bare 2 more often means 2% than 200%.
type Gain struct{ Number }

// MarshalJSON writes the gain as Parse accepts it.
func (g Gain) MarshalJSON() ([]byte, error) {
	if g.Value > 1 {
		return json.Marshal(asPercent(g.Value))
	}
	return g.Number.MarshalJSON()
}

// Weight is a share of equity: a formula, or else a number.
type Weight struct {
	Value   float64
	Formula string
}

// MarshalJSON writes the number or the formula.
func (w Weight) MarshalJSON() ([]byte, error) {
	if w.Formula != "" {
		return compact(w.Formula), nil
	}
	return json.Marshal(w.Value)
}

// Text returns the weight as a formula.
func (w Weight) Text() string {
	if w.Formula != "" {
		return w.Formula
	}
	return strconv.FormatFloat(w.Value, 'g', -1, 64)
}

var kindNames = []string{"signals", "rank", "allocate"}

// kinds names the rules that are set, of which a valid spec has one.
func (s *Spec) kinds() (given []string) {
	for i, set := range []bool{s.Signals != nil, s.Rank != nil, s.Allocate != nil} {
		if set {
			given = append(given, kindNames[i])
		}
	}
	return given
}

// Kind names the spec's rules: "signals", "rank" or "allocate".
func (s *Spec) Kind() string { return s.kinds()[0] }

// Subject names the universe in a few words.
func (s *Spec) Subject() string {
	const named = 4
	return fault.Some(s.Universe, named)
}

// Canonical returns the spec's one spelling: compact JSON with fields in a fixed
// order. Parsing it gives the same spec again.
func (s *Spec) Canonical() json.RawMessage { return compact(s) }

// Hash returns the SHA-256 of a spec's canonical form, in hexadecimal.
func Hash(canonical []byte) string {
	sum := sha256.Sum256(canonical)
	return hex.EncodeToString(sum[:])
}

// compact encodes a value that holds only text and finite numbers, which cannot fail.
func compact(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(out.Bytes())
}
