package figure

import "slices"

// landmarks counts the points that Outline always keeps: both ends, and the
// top and bottom of the deepest fall.
const landmarks = 4

// Outline picks at most limit rising indices that keep a curve's shape: its
// ends, the top and bottom of its deepest fall, and the highest and lowest
// point of each of a number of equal stretches. The limit must be at least 6.
func Outline(values []float64, limit int) []int {
	n := len(values)
	kept := make([]int, 0, min(n, limit))
	if n <= limit {
		for i := range n {
			kept = append(kept, i)
		}
		return kept
	}
	stretches := (limit - landmarks) / 2
	peak, top, bottom, deepest := 0, 0, 0, 1.0
	for s := range stretches {
		from, to := s*n/stretches, (s+1)*n/stretches
		low, high := from, from
		for i := from; i < to; i++ {
			v := values[i]
			if v < values[low] {
				low = i
			} else if v > values[high] {
				high = i
			}
			if v > values[peak] {
				peak = i
			} else if v < deepest*values[peak] {
				top, bottom, deepest = peak, i, v/values[peak]
			}
		}
		kept = append(kept, low, high)
	}
	kept = append(kept, 0, n-1, top, bottom)
	slices.Sort(kept)
	return slices.Compact(kept)
}
