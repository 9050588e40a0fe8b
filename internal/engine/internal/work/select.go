package work

import (
	"math/bits"
	"slices"
)

// Select reorders values, which hold no NaN, so that values[k] is in its sorted
// place with none greater before it and none less after it. It takes linear
// time, or at worst that of a sort.
func Select(values []float64, k int) {
	for rounds := 4 * bits.Len(uint(len(values))); len(values) > 8 && rounds > 0; rounds-- {
		a, b, c := values[0], values[len(values)/2], values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		below := partition(values, func(v float64) bool { return v < pivot })
		if below == 0 {
			// The pivot is the least value, so set its equals apart to make progress.
			if below = partition(values, func(v float64) bool { return v == pivot }); k < below {
				return
			}
		}
		if k < below {
			values = values[:below]
		} else {
			values, k = values[below:], k-below
		}
	}
	slices.Sort(values)
}

// partition moves the values that pass to the front and counts them. It swaps
// every value, which costs less than a branch that cannot be predicted.
func partition(values []float64, passes func(float64) bool) int {
	front := 0
	for i, v := range values {
		values[i], values[front] = values[front], v
		front += OneIf(passes(v))
	}
	return front
}

// OneIf returns 1 or 0. It compiles to a flag and not a branch.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
