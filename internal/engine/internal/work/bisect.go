package work

// Bisect returns where a rising function reaches a target between two bounds,
// and reports false unless it crosses the target there.
func Bisect(f func(float64) float64, target, low, high float64) (float64, bool) {
	if !(f(low) < target && target < f(high)) {
		return 0, false
	}
	for range 64 {
		if middle := (low + high) / 2; f(middle) < target {
			low = middle
		} else {
			high = middle
		}
	}
	return high, true
}
