package metrics

import (
	"math"
	"slices"

	"assay/internal/engine/internal/work"
)

// tailShare is the share of returns in each tail.
const tailShare = 0.05

// measureTails sets the figures made from the 5th and 95th percentiles.
func (m *Metrics) measureTails(returns []float64) {
	spare := work.Floats.Get(len(returns))
	defer work.Floats.Put(spare)
	low, mean := lowerTail(returns, 1, tailShare, spare)
	high, _ := lowerTail(returns, -1, tailShare, spare)
	m.ValueAtRisk5, m.ConditionalValueAtRisk5 = figure(low), figure(mean)
	m.TailRatio = figure(math.Abs(high / low))
}

// Tail returns the percentile below which a share of the returns lie, and the
// mean of those up to it. The share is at most a half.
func Tail(returns []float64, share float64) (percentile, mean float64) {
	return lowerTail(returns, 1, share, make([]float64, len(returns)))
}

// lowerTail is Tail of sign times returns.
func lowerTail(returns []float64, sign, share float64, spare []float64) (percentile, mean float64) {
	position := float64(float64(len(returns)-1) * share)
	k := int(position)
	// Only values below a bound guessed from a sample take part in the selection.
	tail := keepUpTo(spare, returns, sign, guessBound(returns, sign, share, spare))
	if len(tail) < k+2 {
		tail = keepUpTo(spare, returns, sign, math.Inf(1))
	}
	work.Select(tail, k)
	sum := 0.0
	for _, r := range tail[:k+1] {
		sum += r
	}
	percentile = tail[k]
	if k+1 < len(tail) {
		percentile += float64((slices.Min(tail[k+1:]) - percentile) * (position - float64(k)))
	}
	return percentile, sum / float64(k+1)
}

// guessBound returns a value that a little more than the tail is likely to be under.
func guessBound(returns []float64, sign, share float64, spare []float64) float64 {
	const sampleSize = 4096
	sample := spare[:0]
	for i := 0; i < len(returns); i += len(returns)/sampleSize | 1 {
		sample = append(sample, sign*returns[i])
	}
	k := int(float64(len(sample)) * 1.3 * share)
	work.Select(sample, k)
	return sample[k]
}

func keepUpTo(spare, returns []float64, sign, bound float64) []float64 {
	kept := 0
	for _, r := range returns {
		spare[kept] = sign * r
		kept += work.OneIf(sign*r <= bound)
	}
	return spare[:kept]
}
