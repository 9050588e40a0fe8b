package formula

import "assay/internal/engine/indicator"

// kernel is a column operation that looks back over earlier bars. Its arguments
// are one or two columns and then its settings.
type kernel struct {
	columns int
	run     func(c kernelCall)
	// The first defined bar comes lead bars after its inputs', plus the sum of its
	// first windows settings.
	windows, lead int
	scaling       scaling
	// usesSpare asks for the room that indicator.Moments needs.
	usesSpare bool
}

type kernelCall struct {
	dst, x, y, spare []float64
	settings         [maxArguments - 1]float64
}

func (c kernelCall) n() int { return int(c.settings[0]) }

func window(run func(dst, x []float64, n int), lead int) kernel {
	return kernel{columns: 1, windows: 1, lead: lead, run: func(c kernelCall) { run(c.dst, c.x, c.n()) }}
}

func moments(columns int, statistic indicator.Statistic, s scaling) kernel {
	return kernel{columns: columns, windows: 1, lead: -1, scaling: s, usesSpare: true, run: func(c kernelCall) {
		indicator.Moments(c.dst, c.x, c.y, c.n(), statistic, c.spare)
	}}
}

var (
	mean      = window(indicator.Mean, -1)
	sum       = window(indicator.Sum, -1)
	highest   = window(indicator.Highest, -1)
	lowest    = window(indicator.Lowest, -1)
	wilderSum = window(indicator.WilderSum, -1)
	lag       = window(indicator.Lag, 0)

	weightedMean = moments(1, indicator.WeightedMean, followsLevel)
	deviation    = moments(1, indicator.StdDev, followsSpread)
	slope        = moments(1, indicator.Slope, followsSpread)
	correlation  = moments(2, indicator.Correlation, followsNothing)

	smooth = kernel{columns: 1, windows: 2, lead: -1, run: func(c kernelCall) {
		indicator.Smooth(c.dst, c.x, c.n(), int(c.settings[1]), c.settings[2])
	}}
	meanDeviation = kernel{columns: 2, scaling: followsSpread, run: func(c kernelCall) {
		indicator.MeanDeviation(c.dst, c.x, c.y, c.n())
	}}
	aroon = kernel{columns: 1, windows: 1, scaling: followsNothing, run: func(c kernelCall) {
		indicator.Aroon(c.dst, c.x, c.n(), c.settings[1])
	}}
	parabolic = kernel{columns: 2, lead: 1, run: func(c kernelCall) {
		indicator.SAR(c.dst, c.x, c.y, c.settings[0], c.settings[1])
	}}
	total        = kernel{columns: 1, run: func(c kernelCall) { indicator.Total(c.dst, c.x) }}
	signedVolume = kernel{columns: 2, run: func(c kernelCall) { indicator.SignedVolume(c.dst, c.y, c.x) }}
	adaptive     = kernel{columns: 2, run: func(c kernelCall) { indicator.Adaptive(c.dst, c.x, c.y) }}
)
