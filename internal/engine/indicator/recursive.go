package indicator

import "math"

// The indicators of this file carry a state from bar to bar. An undefined input
// makes its own bar undefined and leaves the state as it was, so one hole does
// not end or restart them.

// seed returns the mean of the first n defined values of x and the bar of the
// last, or len(x) if there are too few.
func seed(x []float64, n int) (mean float64, bar int) {
	pivot, sum, seen := 0.0, 0.0, 0
	for i, v := range x {
		if math.IsNaN(v) {
			continue
		}
		if seen == 0 {
			pivot = v
		}
		sum += v - pivot
		if seen++; seen == n {
			return pivot + sum/float64(n), i
		}
	}
	return math.NaN(), len(x)
}

// Smooth starts with the mean of n values, then moves by alpha of the distance to
// each new one. It passes over the first skip defined values.
func Smooth(dst, x []float64, n, skip int, alpha float64) {
	from := 0
	if skip > 0 {
		_, from = seed(x, skip)
		from = min(from+1, len(x))
	}
	level, bar := seed(x[from:], n)
	bar += from
	undefine(dst, bar)
	if bar == len(x) {
		return
	}
	dst[bar] = level
	for i := bar + 1; i < len(x); i++ {
		if dst[i] = x[i]; !math.IsNaN(x[i]) {
			level += float64(alpha * (x[i] - level))
			dst[i] = level
		}
	}
}

// WilderSum starts with the sum of n-1 values, then drops an nth of itself and
// adds each new one.
func WilderSum(dst, x []float64, n int) {
	sum, seen, keep := 0.0, 0, 1-1/float64(n)
	for i, v := range x {
		dst[i] = math.NaN()
		switch {
		case math.IsNaN(v):
		case seen < n-1:
			sum, seen = sum+v, seen+1
		default:
			sum = float64(sum*keep) + v
			dst[i] = sum
		}
	}
}

// Total is the sum of all values so far.
func Total(dst, x []float64) {
	sum := 0.0
	for i, v := range x {
		if dst[i] = v; !math.IsNaN(v) {
			sum += v
			dst[i] = sum
		}
	}
}

// SignedVolume is the volume, negated where the close fell and 0 where it stood.
// The first bar counts as a rise.
func SignedVolume(dst, closes, volume []float64) {
	for i, v := range volume {
		switch {
		case i == 0 || closes[i] > closes[i-1]:
			dst[i] = v
		case closes[i] < closes[i-1]:
			dst[i] = -v
		default:
			dst[i] = 0 * v
		}
	}
}

// Adaptive is Kaufman's average of x, between a 2-bar and a 30-bar EMA as
// efficiency goes from 1 to 0. It starts from the value before the first
// efficiency, which must be defined.
func Adaptive(dst, x, efficiency []float64) {
	const fast, slow = 2.0 / 3, 2.0 / 31
	level := math.NaN()
	for i, e := range efficiency {
		if dst[i] = e; math.IsNaN(e) {
			continue
		}
		if math.IsNaN(level) {
			level = x[max(i-1, 0)]
		}
		speed := float64(e*(fast-slow)) + slow
		level += float64((x[i] - level) * speed * speed)
		dst[i] = level
	}
}

// SAR is Wilder's parabolic stop and reverse. It starts on the second bar, short
// if that bar reached further down than up. Every input must be defined.
func SAR(dst, high, low []float64, step, limit float64) {
	undefine(dst, 1)
	if len(high) < 2 {
		return
	}
	// A short is a long on negated prices: ahead is the side of the bar that the
	// trend moves towards, and behind is the side that can touch the stop.
	sign, ahead, behind := 1.0, high, low
	if fall := low[0] - low[1]; fall > 0 && fall > high[1]-high[0] {
		sign, ahead, behind = -1, low, high
	}
	step = min(step, limit)
	stop, best, speed := float64(sign*behind[0]), float64(sign*ahead[1]), step
	for i := 1; i < len(high); i++ {
		previous := max(i-1, 1)
		if sign*behind[i] <= stop {
			sign, ahead, behind = -sign, behind, ahead
			stop = min(-best, sign*behind[previous], sign*behind[i])
			best, speed = float64(sign*ahead[i]), step
		} else if reach := float64(sign * ahead[i]); reach > best {
			best, speed = reach, min(speed+step, limit)
		}
		dst[i] = sign * stop
		stop = min(stop+float64(speed*(best-stop)), sign*behind[previous], sign*behind[i])
	}
}
