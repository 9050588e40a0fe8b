package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"assay/internal/engine/metrics"
	"assay/internal/research/backtest/figure"
)

const (
	// grid is the width and height of the square in which paths are drawn. The
	// browser stretches it to the page, while labels keep their size.
	grid = 2000
	// maxPoints bounds a path, at about one point for each pixel of a wide page.
	maxPoints = 1000
	// logSpan is the ratio of highest to lowest value from which a scale is logarithmic.
	logSpan = 5
)

// chart is two curves on one scale.
type chart struct {
	Log                       bool
	Strategy, Fill, Benchmark string
	Values, Dates             []tick
}

// tick is a label on an axis. At is its place, as a percentage from the left or the top.
type tick struct{ At, Label string }

func tickAt(fraction float64, label string) tick {
	return tick{At: strconv.FormatFloat(100*fraction, 'f', 1, 64) + "%", Label: label}
}

// scale places values between the top (0) and the bottom (1) of a chart.
type scale struct {
	low, high float64
	log       bool
}

func (s scale) place(v float64) float64 {
	if s.log {
		return math.Log(s.high/v) / math.Log(s.high/s.low)
	}
	return (s.high - v) / (s.high - s.low)
}

// marks returns about five round values on the scale.
func (s scale) marks() []float64 {
	if s.log {
		return s.logMarks()
	}
	step := 1e-9
	for i := 0; (s.high-s.low)/step > 6; i++ {
		step *= [...]float64{2, 2.5, 2}[i%3]
	}
	var marks []float64
	for k := math.Ceil(s.low / step); k*step <= s.high; k++ {
		marks = append(marks, k*step)
	}
	return marks
}

func (s scale) logMarks() []float64 {
	first, last := int(math.Floor(math.Log10(s.low))), int(math.Ceil(math.Log10(s.high)))
	digits := []float64{1}
	switch ratio := s.high / s.low; {
	case ratio < 20:
		digits = []float64{1, 1.5, 2, 3, 5, 7}
	case ratio < 200:
		digits = []float64{1, 2, 5}
	case ratio < 5000:
		digits = []float64{1, 3}
	}
	var marks []float64
	for power := first; power <= last; power += (last-first)/8 + 1 {
		for _, digit := range digits {
			if v := digit * math.Pow10(power); s.low <= v && v <= s.high {
				marks = append(marks, v)
			}
		}
	}
	return marks
}

// path draws a curve as SVG path data.
func (s scale) path(values []float64) string {
	var d []byte
	for k, i := range figure.Outline(values, maxPoints) {
		d = append(d, "M "[min(k, 1)])
		d = strconv.AppendInt(d, int64(i*grid/max(1, len(values)-1)), 10)
		d = append(d, ',')
		d = strconv.AppendInt(d, int64(math.Round(grid*s.place(values[i]))), 10)
	}
	return string(d)
}

// draw puts two curves on a scale, and shades the first as far as the edge at the given height.
func (c Curve) draw(s scale, strategy, benchmark []float64, edge int, label func(float64) string) chart {
	drawn := chart{Log: s.log, Strategy: s.path(strategy), Benchmark: s.path(benchmark), Dates: c.dateTicks()}
	drawn.Fill = drawn.Strategy + "V" + strconv.Itoa(edge) + "H0Z"
	for _, mark := range s.marks() {
		drawn.Values = append(drawn.Values, tickAt(s.place(mark), label(mark)))
	}
	return drawn
}

// growth charts equity against the benchmark.
func (c Curve) growth() chart {
	low := min(slices.Min(c.Equity), slices.Min(c.Benchmark))
	high := max(slices.Max(c.Equity), slices.Max(c.Benchmark))
	margin := max((high-low)/25, high/1000)
	s := scale{low: low - margin, high: high + margin}
	if low > 0 && high >= logSpan*low {
		s = scale{low: low / 1.1, high: high * 1.1, log: true}
	}
	return c.draw(s, c.Equity, c.Benchmark, grid, amount)
}

// underwater charts how far each curve lies below its own peak.
func (c Curve) underwater() chart {
	strategy, benchmark := metrics.Depths(c.Equity), metrics.Depths(c.Benchmark)
	depth := max(0.01, -min(slices.Min(strategy), slices.Min(benchmark)))
	return c.draw(scale{low: -1.04 * depth}, strategy, benchmark, 0, func(v float64) string { return short(100*v) + "%" })
}

// amount writes a round sum of money in few characters, such as 250k or 1.5M.
func amount(v float64) string {
	if size := math.Abs(v); size >= 1e15 || (size < 1e-3 && v != 0) {
		return strconv.FormatFloat(v, 'g', 2, 64)
	}
	unit := 0
	for ; math.Abs(v) >= 999.9999; v /= 1000 {
		unit++
	}
	return short(v) + [...]string{"", "k", "M", "B", "T", "Q"}[unit]
}

func short(v float64) string {
	return strings.TrimSuffix(strings.TrimRight(figure.Fixed(v, 4), "0"), ".")
}
