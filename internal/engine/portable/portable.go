// Package portable has elementary functions that give the same bits on every
// processor, which those of package math do not.
//
// They use only operations that IEEE 754 defines exactly. Here and throughout
// the engine, a product is wrapped in float64() before it is added to anything:
// the conversion rounds it, and so stops the compiler fusing the two steps.
package portable

import "math"

// The logarithm of 2 in two parts. The first has few enough bits that its product
// with any exponent is exact.
const (
	ln2High = 2977044471.0 / (1 << 32)
	ln2Low  = math.Ln2 - ln2High
)

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case !(x > 0):
		return math.NaN()
	case x > math.MaxFloat64:
		return x
	}
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = fraction+fraction, exponent-1
	}
	// log(f) = 2 atanh(s), whose series needs ten terms for |s| < 0.172.
	s := (fraction - 1) / (fraction + 1)
	z := float64(s * s)
	tail := 0.0
	for _, c := range [...]float64{2. / 21, 2. / 19, 2. / 17, 2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3} {
		tail = float64((tail + c) * z)
	}
	k := float64(exponent)
	return float64(k*ln2High) + (s + s + (float64(s*tail) + float64(k*ln2Low)))
}

// Log1p returns log(1 + x). It is accurate and quick for an x the size of one
// bar's return.
func Log1p(x float64) float64 {
	z := float64(x * x)
	if !(z < 1.0/(64*64)) {
		return Log(1 + x)
	}
	even := float64(z * (1./2 + float64(z*(1./4+float64(z*(1./6+float64(z*(1./8))))))))
	odd := float64(z * (1./3 + float64(z*(1./5+float64(z*(1./7+float64(z*(1./9))))))))
	return x + (float64(x*odd) - even)
}

// Exp returns e to the power of x.
func Exp(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case x > 710:
		return math.Inf(1)
	case x < -746:
		return 0
	}
	k := math.Round(x / math.Ln2)
	r := x - float64(k*ln2High) - float64(k*ln2Low)
	sum := 0.0
	for _, c := range inverseFactorials {
		sum = float64((sum + c) * r)
	}
	return math.Ldexp(1+sum, int(k))
}

// inverseFactorials runs from 1/14! to 1/1!.
var inverseFactorials = [...]float64{
	1. / 87178291200, 1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880,
	1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1,
}

// Pow returns x to the power of y. It is NaN if either is.
func Pow(x, y float64) float64 {
	const maxMultiplied = 64
	whole := y == math.Trunc(y)
	switch {
	case math.IsNaN(x):
		return x
	case whole && math.Abs(y) <= maxMultiplied:
		product := 1.0
		for n := int(math.Abs(y)); n > 0; n >>= 1 {
			if n&1 == 1 {
				product = float64(product * x)
			}
			x = float64(x * x)
		}
		if y < 0 {
			return 1 / product
		}
		return product
	case whole && x < 0:
		return Pow(-x, y) * Pow(-1, math.Mod(y, 2))
	}
	return Exp(float64(y * Log(x)))
}

// Erfc returns 1 - erf(x).
func Erfc(x float64) float64 {
	if x < 0 {
		return 2 - Erfc(-x)
	}
	square := float64(x * x)
	scale := Exp(-square) / math.SqrtPi
	if x < 1.5 {
		// This series for erf has only positive terms, so nothing cancels.
		sum, term := 0.0, x+x
		for n := 3.0; sum+term != sum; n += 2 {
			sum += term
			term = term * (square + square) / n
		}
		return 1 - float64(scale*sum)
	}
	fraction := x
	for n := 100.0; n > 0; n -= 0.5 {
		fraction = x + n/fraction
	}
	return scale / fraction
}

// NormalCDF returns the probability that a standard normal value is below x.
func NormalCDF(x float64) float64 { return float64(Erfc(-x/math.Sqrt2) * 0.5) }

// NormalQuantile inverts NormalCDF, for p between 0 and 1.
func NormalQuantile(p float64) float64 {
	x := 0.0
	for step := 32.0; step > 1e-17; step = float64(step * 0.5) {
		if NormalCDF(x) < p {
			x += step
		} else {
			x -= step
		}
	}
	return x
}
