// Package stats holds regressions and tests on time series. docs/analytics.md states their conventions.
package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"assay/internal/platform/fault"
)

// maxCondition is the condition number of the regressors' scaled products beyond
// which rounding would reach the sixth digit of a coefficient.
const maxCondition = 1e10

var errDegenerate = fault.Invalid("degenerate_data",
	"A series is constant, or is an exact combination of the others, so nothing can be estimated; leave it out.")

// Fit is a least-squares regression.
type Fit struct {
	// Coefficients are in the order of the regressors.
	Coefficients, Residuals []float64
	// R2 is the share of the variance about the mean that is explained.
	R2 float64

	x [][]float64
	// inverse is that of the regressors' products with each other.
	inverse *mat.SymDense
}

// Regress fits y to a constant, whose coefficient comes first, and the regressors.
func Regress(y []float64, regressors ...[]float64) (*Fit, error) {
	ones := make([]float64, len(y))
	floats.AddConst(1, ones)
	return leastSquares(y, append([][]float64{ones}, regressors...))
}

// products factorises the regressors' products, each scaled to unit length, and
// returns the lengths and the scaled products with y.
func products(y []float64, x [][]float64) (factor *mat.Cholesky, lengths []float64, withY *mat.VecDense, err error) {
	k := len(x)
	gram := mat.NewSymDense(k, nil)
	factor, lengths, withY = new(mat.Cholesky), make([]float64, k), mat.NewVecDense(k, nil)
	for i := range x {
		if lengths[i] = floats.Norm(x[i], 2); lengths[i] == 0 {
			return nil, nil, nil, errDegenerate
		}
		withY.SetVec(i, floats.Dot(x[i], y)/lengths[i])
		for j := range i + 1 {
			gram.SetSym(i, j, floats.Dot(x[i], x[j])/(lengths[i]*lengths[j]))
		}
	}
	if len(y) <= k || !factor.Factorize(gram) || factor.Cond() > maxCondition {
		return nil, nil, nil, errDegenerate
	}
	return factor, lengths, withY, nil
}

func leastSquares(y []float64, x [][]float64) (*Fit, error) {
	factor, lengths, withY, err := products(y, x)
	if err != nil {
		return nil, err
	}
	f := &Fit{Residuals: append([]float64(nil), y...), x: x, inverse: new(mat.SymDense)}
	var scaled mat.VecDense
	if factor.SolveVecTo(&scaled, withY) != nil || factor.InverseTo(f.inverse) != nil {
		return nil, errDegenerate
	}
	for i := range x {
		f.Coefficients = append(f.Coefficients, scaled.AtVec(i)/lengths[i])
		floats.AddScaled(f.Residuals, -f.Coefficients[i], x[i])
		for j := range i + 1 {
			f.inverse.SetSym(i, j, f.inverse.At(i, j)/(lengths[i]*lengths[j]))
		}
	}
	f.R2 = 1 - floats.Dot(f.Residuals, f.Residuals)/(stat.Variance(y, nil)*float64(len(y)-1))
	return f, nil
}

// Freedom returns the residuals' degrees of freedom.
func (f *Fit) Freedom() float64 { return float64(len(f.Residuals) - len(f.x)) }

// Deviation returns the standard error of the regression.
func (f *Fit) Deviation() float64 { return floats.Norm(f.Residuals, 2) / math.Sqrt(f.Freedom()) }

// StandardError returns a coefficient's classical standard error.
func (f *Fit) StandardError(i int) float64 { return f.Deviation() * math.Sqrt(f.inverse.At(i, i)) }

// NeweyWest returns a coefficient's standard error allowing for uneven variance
// and for autocorrelation up to so many lags, with the correction n/(n-k).
func (f *Fit) NeweyWest(i, lags int) float64 {
	n := len(f.Residuals)
	influence := make([]float64, n)
	for j, column := range f.x {
		floats.AddScaled(influence, f.inverse.At(i, j), column)
	}
	floats.Mul(influence, f.Residuals)
	variance := floats.Dot(influence, influence)
	for lag := 1; lag <= min(lags, n-1); lag++ {
		variance += 2 * (1 - float64(lag)/float64(lags+1)) * floats.Dot(influence[lag:], influence[:n-lag])
	}
	return math.Sqrt(variance * float64(n) / f.Freedom())
}

// NeweyWestLags returns the usual number of lags for n observations.
func NeweyWestLags(n int) int { return int(4 * math.Pow(float64(n)/100, 2.0/9)) }

// PValue returns the two-sided probability of a t statistic, or NaN if that is not finite.
func PValue(t, freedom float64) float64 {
	if math.IsNaN(t) || math.IsInf(t, 0) {
		return math.NaN()
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.Survival(math.Abs(t))
}

// MeanTest returns a sample's mean and its t statistic against zero, which is NaN for one value.
func MeanTest(sample []float64) (mean, t float64) {
	mean, deviation := stat.MeanStdDev(sample, nil)
	return mean, mean / deviation * math.Sqrt(float64(len(sample)))
}
