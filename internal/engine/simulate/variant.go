package simulate

import (
	"maps"
	"slices"

	"assay/internal/engine/formula"
)

// Variants tells apart the strategies that one strategy becomes as its parameters
// change. It is not safe for concurrent use.
type Variants struct {
	strategy *Strategy
	names    []string
	values   []float64
	formulas *formula.Fingerprinter
	// fixed covers all that no parameter can change.
	fixed uint64
}

// Variants returns the strategy's variants. A symbol named in its rules is
// whatever identify makes of it.
func (s *Strategy) Variants(identify func(symbol string) uint64) (*Variants, error) {
	program, faults := s.compile()
	if err := faults.Err(formula.FaultCode); err != nil {
		return nil, err
	}
	v := &Variants{strategy: s, names: slices.Sorted(maps.Keys(s.Params)), formulas: formula.NewFingerprinter(program, identify)}
	for _, name := range v.names {
		v.values = append(v.values, s.Params[name])
	}
	kind, period := s.rebalance()
	words := kind + string(period)
	if s.Rank != nil && s.Rank.Weights != Equal {
		words += string(s.Rank.Weights)
	}
	e := s.Execution
	if e.Fractional {
		words += " fractional"
	}
	for _, letter := range words {
		v.fixed = formula.Mix(v.fixed, uint64(letter))
	}
	for _, n := range []float64{s.Risk.MaxGross, s.Risk.MaxNet, s.Risk.MaxNameWeight, e.Cash, e.CostBps, e.SlippageBps, e.BorrowBps, e.MaxVolumeShare} {
		v.fixed = formula.MixNumber(v.fixed, n)
	}
	return v, nil
}

// Set changes one of the strategy's parameters, for later calls of Key.
func (v *Variants) Set(param string, value float64) {
	index, _ := slices.BinarySearch(v.names, param)
	v.values[index] = value
}

// Key returns a hash that two variants share if their rules, numbers and account
// are the same, however they are named and written.
func (v *Variants) Key() uint64 {
	key := formula.Mix(v.fixed, v.formulas.Of(v.values))
	set, _ := v.strategy.settle(v.names, v.values)
	for _, n := range set {
		key = formula.MixNumber(key, n)
	}
	return key
}
