package optimize

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// market returns the sample moments of assets that share a factor and differ a hundredfold in risk.
func market(n int) (means []float64, c Covariance) {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	draw := func() []float64 {
		x := make([]float64, 2*n+24)
		for i := range x {
			x[i] = random.NormFloat64() / math.Sqrt(float64(len(x)))
		}
		return x
	}
	factor, returns := draw(), make([][]float64, n)
	for i := range returns {
		size := math.Pow(100, -random.Float64())
		returns[i] = draw()
		floats.AddScaled(returns[i], 3*random.Float64()-0.5, factor)
		floats.Scale(size, returns[i])
		means = append(means, size*random.Float64())
	}
	for _, own := range returns {
		c = append(c, Covariance(returns).Marginal(own))
	}
	return means, c
}

func TestWeightsMeetTheirConditionsOfOptimality(t *testing.T) {
	for _, n := range []int{2, 3, 10, 60, 300} {
		means, c := market(n)
		parity, err := c.RiskParity(t.Context())
		if err != nil {
			t.Fatal(n, err)
		}
		if shares := floats.MulTo(make([]float64, n), parity, c.Marginal(parity)); floats.Max(shares) > floats.Min(shares)*(1+1e-6) {
			t.Errorf("%d assets: the risks differ", n)
		}
		for _, limit := range []float64{1, 1.5 / float64(n), 1 / float64(n)} {
			safest, err := c.MinVariance(t.Context(), limit)
			if err != nil {
				t.Fatal(n, err)
			}
			wantNoBetterMove(t, safest, c.Marginal(safest), limit)
			best, err := c.MaxSharpe(t.Context(), means, limit)
			if err != nil {
				t.Fatal(n, err)
			}
			wantNoBetterMove(t, best, floats.AddScaledTo(make([]float64, n), c.Marginal(best), -c.Variance(best)/floats.Dot(best, means), means), limit)
		}
	}
}

// wantNoBetterMove requires allowed weights from which no transfer runs down the slope.
func wantNoBetterMove(t *testing.T, weights, slope []float64, limit float64) {
	t.Helper()
	if math.Abs(floats.Sum(weights)-1) > 1e-9 || floats.Min(weights) < 0 || floats.Max(weights) > limit {
		t.Fatalf("not allowed: %v", weights)
	}
	for from := range weights {
		for to := range weights {
			if weights[from] > 0 && weights[to] < limit && slope[from]-slope[to] > 1e-9 {
				t.Fatalf("%d assets, limit %g: moving from %d to %d gains %g", len(weights), limit, from, to, slope[from]-slope[to])
			}
		}
	}
}
