package metrics

import (
	"math"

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
	if benchmark == nil {
		return
	}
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
	m.measureCapture(returns, benchmark)
}

// measureCapture compares growth on the bars where the benchmark rose, and fell.
func (m *Metrics) measureCapture(returns, benchmark []float64) {
	// Products are cheaper than logarithms, and over one batch they stay in range.
	const batch, up, down = 128, 1, 2
	var counts [4]int
	var own, theirs [4]float64
	for start := 0; start < len(returns); start += batch {
		ownProduct, theirProduct := [4]float64{1, 1, 1, 1}, [4]float64{1, 1, 1, 1}
		for i := start; i < min(start+batch, len(returns)); i++ {
			b := benchmark[i]
			side := (oneIf(b > 0)*up + oneIf(b < 0)*down) & 3
			counts[side]++
			ownProduct[side] *= 1 + returns[i]
			theirProduct[side] *= 1 + b
		}
		for _, side := range [...]int{up, down} {
			own[side] += portable.Log(ownProduct[side])
			theirs[side] += portable.Log(theirProduct[side])
		}
	}
	capture := func(side int) *float64 {
		times := m.PeriodsPerYear / float64(counts[side])
		return figure(annualize(own[side], times) / finite(annualize(theirs[side], times)))
	}
	m.UpCapture, m.DownCapture = capture(up), capture(down)
}

// oneIf compiles to a flag and not a branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
