package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRegressionFitsAnscombesFirstSet(t *testing.T) {
	fit, err := Regress([]float64{8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68}, []float64{10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5})
	if err != nil {
		t.Fatal(err)
	}
	// Anscombe (1973) gives y = 3 + 0.5x, a slope's standard error of 0.118 and an R squared of 0.667.
	for want, got := range map[float64]float64{3: fit.Coefficients[0], 0.5: fit.Coefficients[1], 0.118: fit.StandardError(1), 0.667: fit.R2} {
		if math.Abs(got-want) > 5e-4 {
			t.Errorf("got %g, want %g", got, want)
		}
	}
}

func TestUnrelatedWalksSeemCointegratedOneTimeInTwenty(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	walk := func() []float64 {
		x := make([]float64, 300)
		for i := 1; i < len(x); i++ {
			x[i] = x[i-1] + random.NormFloat64()
		}
		return x
	}
	rejected := 0
	for range 1000 {
		c, err := EngleGranger(walk(), walk())
		if err != nil {
			t.Fatal(err)
		}
		if c.PValue < 0.05 {
			rejected++
		}
	}
	if rejected < 30 || rejected > 80 {
		t.Errorf("%d of 1000", rejected)
	}
}
