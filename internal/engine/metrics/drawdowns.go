package metrics

import (
	"cmp"
	"slices"
)

// Drawdown is one spell below a peak, given by positions in the curve.
type Drawdown struct {
	// End is the first close back at the peak, or the curve's length if there is none.
	Peak, Trough, End int
	// Depth is negative: the trough over the peak, less one.
	Depth float64
}

// Depths returns how far each close lies below the highest so far, as a fraction of that.
func Depths(equity []float64) []float64 {
	depths, peak := make([]float64, len(equity)), equity[0]
	for i, value := range equity {
		peak = max(peak, value)
		depths[i] = value/peak - 1
	}
	return depths
}

// Drawdowns returns every spell of a curve that starts above zero, deepest first.
func Drawdowns(equity []float64) []Drawdown {
	var spells []Drawdown
	for at := 0; at < len(equity); {
		d := Drawdown{Peak: at, Trough: at}
		for at++; at < len(equity) && equity[at] < equity[d.Peak]; at++ {
			if equity[at] < equity[d.Trough] {
				d.Trough = at
			}
		}
		if d.End, d.Depth = at, equity[d.Trough]/equity[d.Peak]-1; d.Depth < 0 {
			spells = append(spells, d)
		}
	}
	slices.SortStableFunc(spells, func(a, b Drawdown) int { return cmp.Compare(a.Depth, b.Depth) })
	return spells
}
