package simulate

import (
	"context"
	"math"
)

// RunHolding is Run, and also returns each symbol's fraction of equity at each of some closes.
func (r *Runner) RunHolding(ctx context.Context, params []float64, cell int, bars ...int) (equity []float64, weights [][]float64, err error) {
	r.orders = []Order{}
	defer func() { r.orders = nil }()
	if equity, _, err = r.Run(ctx, params, cell); err != nil {
		return nil, nil, err
	}
	for _, bar := range bars {
		held := make([]float64, len(r.symbols))
		for _, o := range r.orders {
			if int(o.Bar) > bar || !(equity[bar] > 0) {
				break
			}
			weight := o.Shares * r.bars[o.Symbol].Close[r.Members[o.Symbol].Latest(r.from+bar)] / equity[bar]
			if o.Side == Sell {
				weight = -weight
			}
			held[o.Symbol] += weight
		}
		weights = append(weights, held)
	}
	return equity, weights, nil
}

// SwitchCost returns the fraction of equity that fees and slippage take in trading from some weights to others.
func (r *Runner) SwitchCost(from, to []float64) float64 {
	traded := 0.0
	for symbol, weight := range to {
		traded += math.Abs(weight - from[symbol])
	}
	return min(traded*(r.fee+r.slippage), 1)
}
