package metrics

import (
	"math"

	"assay/internal/engine/portable"
)

// Trials describes the search that a strategy was picked from.
type Trials struct {
	// Count is the number of variants tried.
	Count int
	// Variance is the variance of their annual Sharpe ratios.
	Variance float64
}

// DeflatedSharpe returns the probability that the true Sharpe ratio is above the
// best that so many trials would show by luck (Bailey and López de Prado, 2014).
// It is nil without a Sharpe ratio. One trial is tested against zero.
func (m *Metrics) DeflatedSharpe(trials Trials) *float64 {
	if m.Sharpe == nil || m.Skewness == nil || m.Kurtosis == nil {
		return nil
	}
	const eulerGamma = 0.5772156649015329
	returns := float64(m.Returns)
	luck := 0.0
	if count := float64(trials.Count); count > 1 {
		// The floor is the variance of pure noise, so look-alikes cannot lower the bar.
		variance := 1 / returns
		if observed := trials.Variance / m.PeriodsPerYear; observed > variance {
			variance = observed
		}
		best := float64((eulerGamma-1)*portable.NormalQuantile(1/count)) -
			float64(eulerGamma*portable.NormalQuantile(1/(count*math.E)))
		luck = float64(math.Sqrt(variance) * best)
	}
	sharpe := *m.Sharpe / math.Sqrt(m.PeriodsPerYear)
	spread := 1 - float64(*m.Skewness*sharpe) + float64((*m.Kurtosis-1)/4*sharpe*sharpe)
	return figure(portable.NormalCDF((sharpe - luck) * math.Sqrt((returns-1)/spread)))
}
