package simulate

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"assay/internal/engine/formula"
	"assay/internal/engine/internal/work"
)

// mostTerms bounds the calls that are read out of a strategy's formulas.
const mostTerms = 24

// Reading is the value of a formula, or of a call inside one, at a close.
type Reading struct {
	// Name is the formula's field in the spec, and is empty for a call.
	Name    string `json:"name,omitempty"`
	Formula string `json:"formula"`
	// Value is a number or a truth, or nil where it is undefined.
	Value any `json:"value"`
}

var callStart = regexp.MustCompile(`[A-Za-z_]\w*\s*\(`)

// calls returns the text of each call in a formula.
func calls(text string) (found []string) {
	for _, at := range callStart.FindAllStringIndex(text, -1) {
		for end, depth := at[1], 1; end < len(text); end++ {
			if depth += strings.Count(text[end:end+1], "(") - strings.Count(text[end:end+1], ")"); depth == 0 {
				found = append(found, text[at[0]:end+1])
				break
			}
		}
	}
	return found
}

// named returns the formulas that bear on a symbol.
func (s *Strategy) named(symbol string) []Reading {
	var all []Reading
	switch {
	case s.Signals != nil:
		r := s.Signals
		all = []Reading{
			{Name: "enter_long", Formula: r.EnterLong}, {Name: "exit_long", Formula: r.ExitLong}, {Name: "enter_short", Formula: r.EnterShort},
			{Name: "exit_short", Formula: r.ExitShort}, {Name: "priority", Formula: r.Priority},
		}
	case s.Rank != nil:
		all = []Reading{{Name: "score", Formula: s.Rank.Score}, {Name: "where", Formula: s.Rank.Where}}
	default:
		all = []Reading{{Name: "weight", Formula: s.Allocate.Weights[symbol]}}
	}
	all = append(slices.DeleteFunc(all, func(r Reading) bool { return r.Formula == "" }), Reading{Formula: "close"})
	for _, r := range all {
		for _, call := range calls(r.Formula) {
			if len(all) < mostTerms && !slices.ContainsFunc(all, func(r Reading) bool { return r.Formula == call }) {
				all = append(all, Reading{Formula: call})
			}
		}
	}
	return all
}

// Read returns, for some symbols, the values at the last close of the strategy's formulas and of the calls in them.
func Read(ctx context.Context, in Input, symbols []string) (map[string][]Reading, error) {
	plan, err := Prepare(ctx, in)
	if err != nil {
		return nil, err
	}
	var formulas []formula.Formula
	readings, kinds := map[string][]Reading{}, map[string]formula.Kind{}
	for _, symbol := range symbols {
		for _, r := range in.Strategy.named(symbol) {
			kind, known := kinds[r.Formula]
			for _, want := range []formula.Kind{formula.Number, formula.Condition} {
				if !known && kind == 0 {
					if _, faults := formula.Check("", r.Formula, in.Strategy.Params, want); len(faults) == 0 {
						kind = want
					}
				}
			}
			// What only looks like a call, such as "and (a or b)", is of neither kind.
			if kinds[r.Formula] = kind; kind != 0 {
				formulas = append(formulas, formula.Formula{Text: r.Formula, Want: kind, Symbol: symbol, Slot: len(readings[symbol])})
				readings[symbol] = append(readings[symbol], r)
			}
		}
	}
	program, faults := formula.Compile(formulas, in.Strategy.Params, true)
	if err := faults.Err(formula.FaultCode); err != nil {
		return nil, err
	}
	plan.data.Rows, plan.data.Latest = []int32{int32(plan.market.last())}, true
	values, err := formula.NewEvaluator(program, &plan.data, nil, work.Cores())
	if err != nil {
		return nil, err
	}
	defer values.Close()
	if err := values.Evaluate(ctx, plan.Params, 0); err != nil {
		return nil, err
	}
	for name, list := range readings {
		symbol, _ := slices.BinarySearch(plan.market.symbols, name)
		for slot, r := range list {
			if kinds[r.Formula] == formula.Condition {
				list[slot].Value = values.Bits(symbol, slot).Has(0)
			} else if value := values.Numbers(symbol, slot)[0]; !math.IsNaN(value) && !math.IsInf(value, 0) {
				list[slot].Value = value
			}
		}
	}
	return readings, nil
}
