// Package figure writes numbers for people, the same way in reports, checks and terminals.
package figure

import (
	"math"
	"strconv"
	"strings"
)

// Undefined stands for a figure that has no value.
const Undefined = "n/a"

// largest is the size from which a number is written with an exponent, since
// a float64 no longer holds all of its digits.
const largest = 1e15

// Fixed writes x with a number of decimals and with its thousands grouped.
func Fixed(x float64, decimals int) string {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return Undefined
	case math.Abs(x) >= largest:
		return strconv.FormatFloat(x, 'e', 2, 64)
	}
	text := strconv.FormatFloat(math.Abs(x), 'f', decimals, 64)
	whole, _, _ := strings.Cut(text, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	if x < 0 && strings.ContainsAny(text, "123456789") {
		return "-" + text
	}
	return text
}

// Ratio writes x with two decimals.
func Ratio(x float64) string { return Fixed(x, 2) }

// Whole writes x without decimals.
func Whole(x float64) string { return Fixed(x, 0) }

// Percent writes a fraction as a percentage, with two decimals below 1% and one from there on.
func Percent(x float64) string {
	decimals := 1
	if x != 0 && math.Abs(x) < 0.01 {
		decimals = 2
	}
	text := Fixed(100*x, decimals)
	if text == Undefined {
		return text
	}
	return text + "%"
}

// Count writes a count with its noun, which takes an s unless the count is one.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Whole(float64(n)) + " " + noun
}

// OrNaN unwraps a metric, which is nil where it is undefined.
func OrNaN(metric *float64) float64 {
	if metric == nil {
		return math.NaN()
	}
	return *metric
}
