package indicator

import "math"

// Statistic is a figure that follows from a window's first and second moments.
type Statistic uint8

// The statistics. Those of one column take the bar number as the other.
const (
	// StdDev is the standard deviation, dividing by n.
	StdDev Statistic = iota
	// WeightedMean weighs the oldest value 1 and the newest n.
	WeightedMean
	// Slope is the least-squares change a bar.
	Slope
	// Correlation is Pearson's, of two columns.
	Correlation
)

// sumsPerBar is how many values of spare Moments uses for each bar of a window.
const sumsPerBar = 5

// MomentsSpare returns the length of spare that Moments needs.
func MomentsSpare(bars, n int) int { return sumsPerBar * min(bars, n) }

// Moments computes a statistic of the last n values. Only Correlation has a y.
func Moments(dst, x, y []float64, n int, statistic Statistic, spare []float64) {
	undefine(dst, n-1)
	size := float64(n)
	inverse := 1 / size
	for start := n - 1; start < len(x); start += n {
		differences := func(i int) (dx, dy float64) {
			if y == nil {
				return x[i] - x[start], float64(i - start)
			}
			return x[i] - x[start], y[i] - y[start]
		}
		var sx, sy, sxx, syy, sxy float64
		for i := n - 1; i >= 0; i-- {
			dx, dy := differences(start - n + 1 + i)
			sx, sy, sxx, syy, sxy = sx+dx, sy+dy, sxx+float64(dx*dx), syy+float64(dy*dy), sxy+float64(dx*dy)
			s := (*[sumsPerBar]float64)(spare[sumsPerBar*i:])
			s[0], s[1], s[2], s[3], s[4] = sx, sy, sxx, syy, sxy
		}
		sx, sy, sxx, syy, sxy = 0, 0, 0, 0, 0
		for i := start; i < min(start+n, len(x)); i++ {
			dx, dy := differences(i)
			sx, sy, sxx, syy, sxy = sx+dx, sy+dy, sxx+float64(dx*dx), syy+float64(dy*dy), sxy+float64(dx*dy)
			s := (*[sumsPerBar]float64)(spare[sumsPerBar*(i-start):])
			totalX, totalY := sx+s[0], sy+s[1]
			meanX := float64(totalX * inverse)
			xx := sxx + s[2] - float64(totalX*meanX)
			yy := syy + s[3] - float64(totalY*totalY*inverse)
			xy := sxy + s[4] - float64(totalY*meanX)
			switch statistic {
			case StdDev:
				dst[i] = math.Sqrt(max(xx, 0) * inverse)
			case WeightedMean:
				dst[i] = x[start] + meanX + (xy+xy)/(size*(size+1))
			case Slope:
				dst[i] = xy / yy
			case Correlation:
				dst[i] = xy / math.Sqrt(xx*yy)
			}
		}
	}
}
