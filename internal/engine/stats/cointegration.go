package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"assay/internal/engine/portable"
)

// Cointegration is the outcome of the Engle-Granger test of y on x.
type Cointegration struct {
	// Spread is y less Intercept less HedgeRatio times x.
	Intercept, HedgeRatio float64
	Spread                []float64
	// Statistic is the spread's augmented Dickey-Fuller t, with so many Lags.
	Statistic, PValue float64
	Lags              int
	// HalfLife is in bars, and NaN unless the spread decays towards its mean.
	HalfLife float64
}

// EngleGranger tests whether two series of at least 30 values share a trend.
func EngleGranger(y, x []float64) (Cointegration, error) {
	fit, err := Regress(y, x)
	if err != nil {
		return Cointegration{}, err
	}
	if !(fit.R2 < 1-1e-12) || floats.Max(y) == floats.Min(y) {
		return Cointegration{}, errDegenerate
	}
	c := Cointegration{Intercept: fit.Coefficients[0], HedgeRatio: fit.Coefficients[1], Spread: fit.Residuals, HalfLife: math.NaN()}
	if c.Lags, err = chooseLags(c.Spread); err != nil {
		return Cointegration{}, err
	}
	test, err := leastSquares(dickeyFuller(c.Spread, c.Lags))
	if err != nil {
		return Cointegration{}, err
	}
	c.Statistic = test.Coefficients[0] / test.StandardError(0)
	c.PValue = macKinnon(c.Statistic)
	decay, err := Regress(c.Spread[1:], c.Spread[:len(y)-1])
	if err != nil {
		return Cointegration{}, err
	}
	if kept := decay.Coefficients[1]; kept > 0 && kept < 1 {
		c.HalfLife = -math.Ln2 / math.Log(kept)
	}
	return c, nil
}

// dickeyFuller returns a series' changes, and as regressors its level and so many earlier changes.
func dickeyFuller(level []float64, lags int) (y []float64, x [][]float64) {
	n := len(level) - 1
	changes := floats.SubTo(make([]float64, n), level[1:], level[:n])
	x = [][]float64{level[lags:n]}
	for lag := 1; lag <= lags; lag++ {
		x = append(x, changes[lags-lag:n-lag])
	}
	return changes[lags:], x
}

// chooseLags minimises Akaike's criterion up to Schwert's bound. The models are
// nested, so one factorisation gives what each further lag explains.
func chooseLags(level []float64) (int, error) {
	y, x := dickeyFuller(level, int(math.Ceil(12*math.Pow(float64(len(level))/100, 0.25))))
	factor, _, withY, err := products(y, x)
	if err != nil {
		return 0, err
	}
	var lower mat.TriDense
	var explained mat.VecDense
	if factor.LTo(&lower); explained.SolveVec(&lower, withY) != nil {
		return 0, errDegenerate
	}
	left, criteria := floats.Dot(y, y), make([]float64, len(x))
	for lags := range criteria {
		left -= explained.AtVec(lags) * explained.AtVec(lags)
		criteria[lags] = float64(len(y))*math.Log(left) + 2*float64(lags)
	}
	return floats.MinIdx(criteria), nil
}

// macKinnon is the asymptotic p-value for two series and a constant, by the response surface of MacKinnon (1994).
func macKinnon(t float64) float64 {
	switch {
	case t < -18.86:
		return 0
	case t <= -2.62:
		return portable.NormalCDF(2.92 + t*(1.5012+t*0.039796))
	case t <= 0.92:
		return portable.NormalCDF(2.1945 + t*(0.64695+t*(-0.29198-t*0.042377)))
	}
	return 1
}
