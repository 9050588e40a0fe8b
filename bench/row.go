package main

import (
	"math"
	"strconv"
)

// row is one line of the table. Its cells are text, and empty where they do not apply.
type row struct {
	measure, ours, against, theirs, ratio, target, result string
}

// unit writes a figure with its unit.
type unit func(float64) string

// digits writes a number to three significant digits, or whole if it has more, and never with an exponent.
func digits(value float64) string {
	decimals := 0
	if value != 0 {
		decimals = max(0, 2-int(math.Floor(math.Log10(math.Abs(value)))))
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

func duration(seconds float64) string {
	if seconds < 1 {
		return digits(seconds*1000) + " ms"
	}
	return digits(seconds) + " s"
}

func megabytes(value float64) string { return digits(value) + " MB" }
func perSecond(value float64) string { return digits(value) + "/s" }
func multiple(value float64) string  { return digits(value) + "×" }

// target is a bound on a figure. The zero value sets none.
type target struct {
	bound float64
	upper bool
}

func atLeast(bound float64) target { return target{bound: bound} }
func atMost(bound float64) target  { return target{bound: bound, upper: true} }

// judge fills in whether a figure, before any rounding, meets a target.
func (r row) judge(figure float64, t target, in unit) row {
	if t == (target{}) {
		return r
	}
	sign, met := "≥ ", figure >= t.bound
	if t.upper {
		sign, met = "≤ ", figure <= t.bound
	}
	r.target, r.result = sign+in(t.bound), "**missed**"
	if met {
		r.result = "met"
	}
	return r
}

// alone is a figure with nothing beside it, whose target is in its own unit.
func alone(measure string, in unit, ours float64, t target) row {
	return row{measure: measure, ours: in(ours)}.judge(ours, t, in)
}

// beside is a figure next to another. Its ratio is ours over theirs.
func beside(measure string, in unit, ours float64, against string, theirs float64, t target) row {
	return row{measure: measure, ours: in(ours), against: against, theirs: in(theirs)}.withRatio(ours/theirs, t)
}

// faster is a time next to a peer's. Its ratio is how many times faster ours is.
func faster(measure string, seconds float64, p peer, t target) row {
	r := row{measure: measure, ours: duration(seconds), against: p.Name, theirs: duration(p.Seconds)}.withRatio(p.Seconds/seconds, t)
	r.ratio += " as fast"
	return r
}

func (r row) withRatio(ratio float64, t target) row {
	r.ratio = multiple(ratio)
	return r.judge(ratio, t, multiple)
}
