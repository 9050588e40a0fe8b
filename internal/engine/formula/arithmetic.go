package formula

import (
	"math"

	"assay/internal/engine/portable"
)

// block is the number of bars that an operation takes at a time: those of one
// word of a Bits.
const block = 64

// operand is a column of numbers, or a scalar repeated, read a block at a time.
type operand struct {
	column   []float64
	repeated [block]float64
}

func (o *operand) set(column []float64, scalar float64) {
	if o.column = column; column == nil {
		for i := range o.repeated {
			o.repeated[i] = scalar
		}
	}
}

func (o *operand) block(from, length int) []float64 {
	if o.column == nil {
		return o.repeated[:length]
	}
	return o.column[from : from+length]
}

// finite turns an infinity into NaN, so that NaN is the only undefined value.
func finite(v float64) float64 { return v + float64(v*0) }

func scalarArithmetic(o op, a, b float64) float64 {
	var dst [1]float64
	arithmetic(o, dst[:], []float64{a}, []float64{b})
	return dst[0]
}

// arithmetic applies an operation to each pair of values. One that has a single
// argument ignores b.
func arithmetic(o op, dst, a, b []float64) {
	dst, b = dst[:len(a)], b[:len(a)]
	each := func(f func(x, y float64) float64) {
		for i, x := range a {
			dst[i] = finite(f(x, b[i]))
		}
	}
	switch o {
	case opAdd:
		each(func(x, y float64) float64 { return x + y })
	case opSubtract:
		each(func(x, y float64) float64 { return x - y })
	case opMultiply:
		each(func(x, y float64) float64 { return float64(x * y) })
	case opDivide:
		each(func(x, y float64) float64 { return x / y })
	case opPower:
		each(portable.Pow)
	case opMin:
		each(func(x, y float64) float64 { return min(x, y) })
	case opMax:
		each(func(x, y float64) float64 { return max(x, y) })
	case opAbs:
		each(func(x, _ float64) float64 { return math.Abs(x) })
	case opLog:
		each(func(x, _ float64) float64 { return portable.Log(x) })
	case opExp:
		each(func(x, _ float64) float64 { return portable.Exp(x) })
	case opSqrt:
		each(func(x, _ float64) float64 { return math.Sqrt(x) })
	case opFloor:
		each(func(x, _ float64) float64 { return math.Floor(x) })
	}
}

// choose takes a where a condition is true and b where it is false.
func choose(dst, a, b []float64, yes, no uint64) {
	for i := range dst {
		options := [4]float64{math.NaN(), a[i], b[i]}
		dst[i] = options[yes&1|no&1<<1]
		yes, no = yes>>1, no>>1
	}
}
