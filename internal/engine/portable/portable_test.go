package portable_test

import (
	"math"
	"testing"

	"assay/internal/engine/portable"
)

func TestFunctionsAgreeWithPackageMath(t *testing.T) {
	for name, c := range map[string]struct {
		got, want           func(float64) float64
		from, to, tolerance float64
	}{
		"log":      {portable.Log, math.Log, 1e-9, 20, 1e-15},
		"huge log": {portable.Log, math.Log, 1e290, 1e300, 1e-15},
		"log1p":    {portable.Log1p, math.Log1p, -0.1, 0.1, 2e-14},
		"exp":      {portable.Exp, math.Exp, -700, 700, 1e-15},
		"erfc":     {portable.Erfc, math.Erfc, -6, 10, 1e-13},
		"root":     {func(x float64) float64 { return portable.Pow(x, 0.37) }, func(x float64) float64 { return math.Pow(x, 0.37) }, 0.01, 99, 1e-14},
		"odd":      {func(x float64) float64 { return portable.Pow(x, -3) }, func(x float64) float64 { return math.Pow(x, -3) }, -9, 8, 1e-14},
		"long odd": {func(x float64) float64 { return portable.Pow(x, 101) }, func(x float64) float64 { return math.Pow(x, 101) }, -3, -1, 1e-13},
		"quantile": {func(x float64) float64 { return portable.NormalQuantile(portable.NormalCDF(x)) }, func(x float64) float64 { return x }, -8, -0.1, 1e-13},
	} {
		for i := range 1001 {
			x := c.from + (c.to-c.from)*float64(i)/1000
			if got, want := c.got(x), c.want(x); !(math.Abs(got-want) <= c.tolerance*math.Abs(want)) {
				t.Errorf("%s(%v) = %v, want %v", name, x, got, want)
				break
			}
		}
	}
}

func TestEdges(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for i, c := range [][2]float64{
		{portable.Log(1), 0}, {portable.Log(0), -inf}, {portable.Log(-1), nan}, {portable.Log(inf), inf}, {portable.Log1p(-1), -inf},
		{portable.Exp(0), 1}, {portable.Exp(800), inf}, {portable.Exp(-inf), 0}, {portable.Exp(nan), nan},
		{portable.Pow(0, 0.5), 0}, {portable.Pow(-1, 0.5), nan}, {portable.Pow(nan, 0), nan}, {portable.Pow(1, nan), nan},
		{portable.NormalCDF(inf), 1}, {portable.NormalCDF(-inf), 0}, {portable.NormalCDF(nan), nan},
	} {
		if c[0] != c[1] && (!math.IsNaN(c[0]) || !math.IsNaN(c[1])) {
			t.Errorf("case %d = %v, want %v", i, c[0], c[1])
		}
	}
}
