package formula

import (
	"math"
	"math/bits"
)

// Bits has one bit for each bar, set where a condition is true. A nil Bits is
// never true.
type Bits []uint64

// Has reports whether the condition is true on a bar.
func (b Bits) Has(bar int) bool { return bar/block < len(b) && b[bar/block]>>(bar%block)&1 == 1 }

// Next returns the first bar in [from, to) on which the condition is true, or to.
func (b Bits) Next(from, to int) int {
	skip := from % block
	for word := from / block; word < len(b) && word*block < to; word++ {
		if rest := b[word] >> skip; rest != 0 {
			return min(word*block+skip+bits.TrailingZeros64(rest), to)
		}
		skip = 0
	}
	return to
}

// truths is a condition: the words of the bars on which it is true, then those of
// the bars on which it is false. A bar in neither is undefined, and the logic is
// Kleene's: undefined spreads unless the other operand settles the answer.
//
// The result of opOrder has the same shape, and holds the bars on which a is at
// least b, then those on which it is at most b.
type truths []uint64

func (t truths) halves() (first, second []uint64) { return t[:len(t)/2], t[len(t)/2:] }

func wordsFor(bars int) int { return (bars + block - 1) / block }

// Tolerance is the relative difference below which two numbers are equal. Without
// it, averages that are equal in exact arithmetic would cross on rounding error.
const Tolerance = 1e-12

// order compares one block of values.
func order(a, b []float64) (atLeast, atMost uint64) {
	if len(a) < block {
		return orderWithCare(a, b)
	}
	// Nearly always every pair is defined and well apart, and the signs of the
	// differences are the whole answer. Four pairs are tested against one margin,
	// from a sum that is at least as large as each of their squares.
	const margin = 4 * Tolerance * Tolerance
	var below uint64
	x, y := (*[block]float64)(a), (*[block]float64)(b)
	for i := 0; i <= block-4; i += 4 {
		x0, x1, x2, x3 := x[i], x[i+1], x[i+2], x[i+3]
		d0, d1, d2, d3 := x0-y[i], x1-y[i+1], x2-y[i+2], x3-y[i+3]
		least := (x0*x0 + x1*x1 + (x2*x2 + x3*x3)) * margin
		if !(d0*d0 > least && d1*d1 > least && d2*d2 > least && d3*d3 > least) {
			return orderWithCare(a, b)
		}
		signs := math.Float64bits(d0)>>63 + math.Float64bits(d1)>>63*2 + (math.Float64bits(d2)>>63+math.Float64bits(d3)>>63*2)*4
		below = below>>4 | signs<<60
	}
	return ^below, below
}

func orderWithCare(a, b []float64) (atLeast, atMost uint64) {
	for i, x := range a {
		y := b[i]
		if math.IsNaN(x) || math.IsNaN(y) {
			continue
		}
		margin := Tolerance * max(math.Abs(x), math.Abs(y))
		if x-y >= -margin {
			atLeast |= 1 << i
		}
		if x-y <= margin {
			atMost |= 1 << i
		}
	}
	return atLeast, atMost
}

// logic applies an operation on conditions. Only opAnd has a b.
func logic(o op, dst, a, b truths) {
	yes, no := dst.halves()
	first, second := a.halves()
	switch o {
	case opAbove:
		for i := range yes {
			yes[i], no[i] = first[i]&^second[i], second[i]
		}
	case opBelow:
		for i := range yes {
			yes[i], no[i] = second[i]&^first[i], first[i]
		}
	case opEqual:
		for i := range yes {
			yes[i], no[i] = first[i]&second[i], first[i]^second[i]
		}
	case opNot:
		copy(yes, second)
		copy(no, first)
	case opAnd:
		otherYes, otherNo := b.halves()
		for i := range yes {
			yes[i], no[i] = first[i]&otherYes[i], second[i]|otherNo[i]
		}
	}
}

// delay moves a condition later by some bars. Bits past the last bar may be left
// set: nothing reads them, and nothing moves them back.
func delay(dst, a truths, bars int) {
	words, shift := bars/block, bars%block
	half, low := len(dst)/2, uint64(1)<<shift-1
	words = min(words, half)
	for start := 0; start < len(dst); start += half {
		clear(dst[start : start+words])
		to := dst[start+words : start+half]
		var carry uint64
		for i, word := range a[start:][:len(to)] {
			turned := bits.RotateLeft64(word, shift)
			to[i], carry = turned&^low|carry, turned&low
		}
	}
}
