// Package optimize finds long-only weights that add up to one. Every asset's variance must be above zero.
package optimize

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"assay/internal/platform/fault"
)

// maxSteps bounds the moves of one search.
const maxSteps = 1_000_000

var errUnsettled = fault.Invalid("degenerate_data", "The weights do not settle, because some series nearly repeat or cancel others; leave those out.")

// Covariance is a symmetric matrix, a row for each asset.
type Covariance [][]float64

// Marginal returns each asset's covariance with a portfolio.
func (c Covariance) Marginal(weights []float64) []float64 {
	marginal := make([]float64, len(c))
	for i, row := range c {
		marginal[i] = floats.Dot(row, weights)
	}
	return marginal
}

// Variance returns a portfolio's variance.
func (c Covariance) Variance(weights []float64) float64 {
	return floats.Dot(weights, c.Marginal(weights))
}

// Equal returns n equal weights.
func Equal(n int) []float64 { return slices.Repeat([]float64{1 / float64(n)}, n) }

// InverseVolatility weighs each asset by one over its standard deviation.
func (c Covariance) InverseVolatility() []float64 {
	weights := make([]float64, len(c))
	for i := range c {
		weights[i] = 1 / math.Sqrt(c[i][i])
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}

// RiskParity gives every asset the same share of the variance, by cyclical coordinate descent.
func (c Covariance) RiskParity(ctx context.Context) ([]float64, error) {
	weights := c.InverseVolatility()
	budget := weights[0] * weights[0] * c[0][0]
	for step := 0; step < maxSteps && ctx.Err() == nil; step += len(c) {
		moved := 0.0
		for i, row := range c {
			others := floats.Dot(row, weights) - row[i]*weights[i]
			next := (math.Sqrt(others*others+4*row[i]*budget) - others) / (2 * row[i])
			moved, weights[i] = max(moved, math.Abs(next/weights[i]-1)), next
		}
		if moved < 1e-11 {
			floats.Scale(1/floats.Sum(weights), weights)
			return weights, nil
		}
	}
	return nil, unsettled(ctx)
}

// MinVariance returns the least risky weights, none above limit, which is at least an equal share.
func (c Covariance) MinVariance(ctx context.Context, limit float64) ([]float64, error) {
	weights := Equal(len(c))
	return weights, c.descend(ctx, weights, make([]float64, len(c)), 0, limit)
}

// MaxSharpe returns the weights with the most mean excess return for their deviation.
// It bisects the efficient frontier for the point where the appetite for return
// equals variance over mean, which is the condition of tangency.
func (c Covariance) MaxSharpe(ctx context.Context, means []float64, limit float64) ([]float64, error) {
	weights := Equal(len(c))
	low, high := 1e-12, 1e9
	for high > low*(1+1e-10) {
		appetite := math.Sqrt(low * high)
		if err := c.descend(ctx, weights, means, appetite, limit); err != nil {
			return nil, err
		}
		if appetite*floats.Dot(weights, means) < c.Variance(weights) {
			low = appetite
		} else {
			high = appetite
		}
	}
	if floats.Dot(weights, means) <= 0 {
		return nil, fault.Invalid("degenerate_data", "No allowed portfolio earned more than the risk-free rate in this period; use min_variance or risk_parity.")
	}
	return weights, nil
}

// descend minimises half the variance less appetite times the mean. Each step
// moves weight from the asset with the steepest slope to the partner that gains
// most, so the sum and the bounds always hold.
func (c Covariance) descend(ctx context.Context, weights, means []float64, appetite, limit float64) error {
	slope := c.Marginal(weights)
	tolerance := 1e-13 * (floats.Norm(slope, math.Inf(1)) + appetite*floats.Norm(means, math.Inf(1)))
	floats.AddScaled(slope, -appetite, means)
	for step := 0; step < maxSteps && ctx.Err() == nil; step++ {
		from, to, best, amount := -1, -1, 0.0, 0.0
		for i, w := range weights {
			if w > 0 && (from < 0 || slope[i] > slope[from]) {
				from = i
			}
		}
		for i, w := range weights {
			gap, curve := slope[from]-slope[i], max(c[from][from]+c[i][i]-2*c[from][i], 1e-30)
			if w < limit && gap > tolerance && gap*gap/curve > best {
				to, best, amount = i, gap*gap/curve, gap/curve
			}
		}
		if to < 0 {
			return nil
		}
		amount = min(amount, weights[from], limit-weights[to])
		weights[from], weights[to] = weights[from]-amount, min(limit, weights[to]+amount)
		floats.AddScaled(slope, amount, c[to])
		floats.AddScaled(slope, -amount, c[from])
	}
	return unsettled(ctx)
}

func unsettled(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return errUnsettled
}
