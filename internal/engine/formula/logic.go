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
	b = b[:len(a)]
	// Nearly always every pair is defined and well apart, and the signs of the
	// differences are the whole answer.
	var below uint64
	for i, x := range a {
		difference := x - b[i]
		if !(difference*difference > x*x*(4*Tolerance*Tolerance)) {
			return orderWithCare(a, b)
		}
		below = below>>1 | math.Float64bits(difference)&(1<<63)
	}
	unused := block - len(a)
	return ^below >> unused, below >> unused
}

func orderWithCare(a, b []float64) (atLeast, atMost uint64) {
	for i, x := range a {
		y := b[i]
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
	half := len(dst) / 2
	for start := 0; start < len(dst); start += half {
		to, from := dst[start:start+half], a[start:start+half]
		clear(to[:min(words, half)])
		var carry uint64
		for i := words; i < half; i++ {
			word := from[i-words]
			to[i], carry = word<<shift|carry, word>>(block-shift)
		}
	}
}
