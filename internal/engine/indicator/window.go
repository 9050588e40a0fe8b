// Package indicator computes technical indicators over whole columns. Each
// function fills dst, which has the length of its inputs and overlaps none.
// NaN is an undefined value, and no output depends on a later input.
//
// A window's value is undefined while the window holds an undefined one.
//
// Windows are never kept as running sums, which drift and remember values long
// gone. The bars are cut into blocks of n, so that each window is the end of one
// block and the start of the next, and each of those parts is summed afresh. The
// sums are of differences from the first bar of the later block, which lies in
// every such window, so flat prices give exact results.
package indicator

import (
	"math"

	"assay/internal/engine/internal/work"
)

// undefine fills the first n values of dst, or all of them, with NaN.
func undefine(dst []float64, n int) {
	for i := range dst[:min(n, len(dst))] {
		dst[i] = math.NaN()
	}
}

// Lag is x as it was n bars earlier.
func Lag(dst, x []float64, n int) {
	undefine(dst, n)
	if n < len(x) {
		copy(dst[n:], x)
	}
}

// Mean is the mean of the last n values.
func Mean(dst, x []float64, n int) { windowSum(dst, x, n, 1, 1/float64(n)) }

// Sum is the sum of the last n values.
func Sum(dst, x []float64, n int) { windowSum(dst, x, n, float64(n), 1) }

func windowSum(dst, x []float64, n int, pivotWeight, sumWeight float64) {
	undefine(dst, n-1)
	if !work.IsLong(len(x)) {
		sumBlocks(dst, x, n, pivotWeight, sumWeight)
		return
	}
	// Parts are whole blocks, so the cuts do not change a result.
	work.Parts(len(x), n, func(from, to int) {
		to = min(to+n-1, len(x))
		sumBlocks(dst[from:to], x[from:to], n, pivotWeight, sumWeight)
	})
}

func sumBlocks(dst, x []float64, n int, pivotWeight, sumWeight float64) {
	for start := n - 1; start < len(x); start += n {
		pivot := x[start]
		before, block := x[start-n+1:start+1], x[start:min(start+n, len(x))]
		out := dst[start:][:len(block)]
		// Taking two values a step halves the chain of additions that wait on each other.
		sum, i := 0.0, len(before)-1
		for ; i > 0; i -= 2 {
			late, early := before[i]-pivot, before[i-1]-pivot
			if i < len(out) {
				out[i] = sum + late
			}
			if sum += late + early; i <= len(out) {
				out[i-1] = sum
			}
		}
		if i == 0 {
			out[0] = sum + (before[0] - pivot)
		}
		base := float64(pivot * pivotWeight)
		for sum, i = 0, 0; i < len(block)-1; i += 2 {
			early, late := block[i]-pivot, block[i+1]-pivot
			out[i] = base + float64((out[i]+(sum+early))*sumWeight)
			sum += early + late
			out[i+1] = base + float64((out[i+1]+sum)*sumWeight)
		}
		if i < len(block) {
			out[i] = base + float64((out[i]+(sum+(block[i]-pivot)))*sumWeight)
		}
	}
}

// Highest is the greatest of the last n values.
func Highest(dst, x []float64, n int) { extreme(dst, x, n, -1) }

// Lowest is the least of the last n values.
func Lowest(dst, x []float64, n int) { extreme(dst, x, n, 1) }

// extreme finds the least of sign times x.
func extreme(dst, x []float64, n int, sign float64) {
	undefine(dst, n-1)
	for start := n - 1; start < len(x); start += n {
		before, block := x[start-n+1:start+1], x[start:min(start+n, len(x))]
		out := dst[start:][:len(block)]
		least := math.Inf(1)
		for i := len(before) - 1; i >= 0; i-- {
			least = min(least, sign*before[i])
			if i < len(out) {
				out[i] = least
			}
		}
		least = math.Inf(1)
		for i, v := range block {
			least = min(least, sign*v)
			out[i] = sign * min(least, out[i])
		}
	}
}

// Aroon is 100 if this bar is the highest (sign 1) or lowest (sign -1) of the
// last n+1, falling to 0 if the oldest is. Of equal bars the latest counts. Every
// x must be defined.
func Aroon(dst, x []float64, n int, sign float64) {
	undefine(dst, n)
	for start := n; start < len(x); start += n + 1 {
		best := start
		for i := start; i >= start-n; i-- {
			if sign*x[i] > sign*x[best] {
				best = i
			}
			if i+n < len(x) {
				dst[i+n] = float64(best)
			}
		}
		best = start
		for i := start; i <= min(start+n, len(x)-1); i++ {
			if sign*x[i] >= sign*x[best] {
				best = i
			}
			at := best
			if earlier := int(dst[i]); sign*x[earlier] > sign*x[best] {
				at = earlier
			}
			dst[i] = 100 * float64(n-(i-at)) / float64(n)
		}
	}
}

// MeanDeviation is the mean distance of the last n values from mean, their mean.
// Unlike the other windows, its cost grows with n.
func MeanDeviation(dst, x, mean []float64, n int) {
	undefine(dst, n-1)
	for i := n - 1; i < len(x); i++ {
		sum, centre := 0.0, mean[i]
		for _, v := range x[i-n+1 : i+1] {
			sum += math.Abs(v - centre)
		}
		dst[i] = sum / float64(n)
	}
}
