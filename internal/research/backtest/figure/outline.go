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
	// A value below floor is in the deepest fall so far.
	summit, floor := values[0], values[0]
	for s := range stretches {
		from, to := s*n/stretches, (s+1)*n/stretches
		low, high, least, most := from, from, values[from], values[from]
		for k, v := range values[from:to] {
			if v < least {
				low, least = from+k, v
			} else if v > most {
				high, most = from+k, v
			}
			if v > summit {
				peak, summit, floor = from+k, v, deepest*v
			} else if v < floor {
				top, bottom, deepest, floor = peak, from+k, v/summit, v
			}
		}
		kept = append(kept, low, high)
	}
	kept = append(kept, 0, n-1, top, bottom)
	slices.Sort(kept)
	return slices.Compact(kept)
}
