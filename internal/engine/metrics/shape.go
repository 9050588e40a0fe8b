package metrics

import (
	"math"

	"assay/internal/engine/internal/work"
	"assay/internal/engine/portable"
)

// measureShape sets omega, skewness and kurtosis.
func (m *Metrics) measureShape(returns []float64, s Summary) {
	var gains, losses, second, third, fourth float64
	for _, r := range returns {
		size, d := math.Abs(r), r-s.mean
		square := float64(d * d)
		gains, losses = gains+(size+r), losses+(size-r)
		second, third, fourth = second+square, third+float64(square*d), fourth+float64(square*square)
	}
	m.Omega = figure(gains / losses)
	if n := float64(len(returns)); s.deviation > 0 {
		variance := second / n
		m.Skewness = figure(third / n / (variance * math.Sqrt(variance)))
		m.Kurtosis = figure(fourth / n / (variance * variance))
	}
}

// measureStability sets the R squared of cumulative log return against time.
func (m *Metrics) measureStability(returns []float64) {
	n := float64(len(returns))
	// Starting the level at 0 on the first return moves the line and not its fit,
	// and leaves a curve that is flat from there exactly flat.
	var level, sum, squares, products float64
	x := float64((1 - n) * 0.5)
	for _, r := range returns[1:] {
		if r != 0 {
			level += portable.Log1p(r)
		}
		x++
		sum, squares, products = sum+level, squares+float64(level*level), products+float64(level*x)
	}
	spreadX := n * (float64(n*n) - 1) / 12
	m.Stability = figure(min(1, finite(products*products/(spreadX*(squares-sum*sum/n)))))
}

// measureAgainst sets the figures that compare returns with a benchmark's.
func (m *Metrics) measureAgainst(returns, benchmark []float64, mean, benchmarkMean float64) {
	var covariance, variance, excess, excessSquares float64
	for i, b := range benchmark {
		r, d := returns[i], b-benchmarkMean
		covariance, variance = covariance+float64((r-mean)*d), variance+float64(d*d)
		excess, excessSquares = excess+(r-b), excessSquares+float64((r-b)*(r-b))
	}
	n := float64(len(returns))
	if variance > 1e-30*n {
		beta := covariance / variance
		m.Beta = figure(beta)
		m.Alpha = figure(annualize(portable.Log1p(mean-float64(beta*benchmarkMean)), m.PeriodsPerYear))
	}
	m.ExcessSharpe = figure(excess / n / deviation(excess, excessSquares, n))
}

// capture compares growth on the bars where the benchmark rose (sign 1) or fell (sign -1).
func (m *Metrics) capture(returns, benchmark []float64, sign float64) *float64 {
	// Products are cheaper than logarithms, and over one batch they stay in range.
	const batch = 256
	var count, own, theirs float64
	zeroOrOne := [2]float64{0, 1}
	for start := 0; start < len(returns); start += batch {
		ownProduct, theirProduct := 1.0, 1.0
		part := returns[start:min(start+batch, len(returns))]
		for i, b := range benchmark[start:][:len(part)] {
			counted := zeroOrOne[work.OneIf(sign*b > 0)&1]
			count += counted
			ownProduct *= 1 + float64(counted*part[i])
			theirProduct *= 1 + float64(counted*b)
		}
		own, theirs = own+portable.Log(ownProduct), theirs+portable.Log(theirProduct)
	}
	times := m.PeriodsPerYear / count
	return figure(annualize(finite(own), times) / finite(annualize(finite(theirs), times)))
}

// measureAgainstItself sets what measureAgainst and capture would give for the
// benchmark, where they are defined.
func (m *Metrics) measureAgainstItself(strategy *Metrics) {
	if m.Sharpe != nil {
		m.Beta, m.Alpha = figure(1), figure(0)
	}
	if strategy.UpCapture != nil {
		m.UpCapture = figure(1)
	}
	if strategy.DownCapture != nil {
		m.DownCapture = figure(1)
	}
}
