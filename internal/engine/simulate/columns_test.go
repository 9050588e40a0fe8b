package simulate

import (
	"slices"
	"testing"

	"assay/internal/engine/internal/enginetest"
)

func TestHoldingsAddUpToTheSameBitsInFoursAsOneByOne(t *testing.T) {
	const dates = 101
	var total adder
	got, want := make([]float64, dates), make([]float64, dates)
	for symbol := range 11 {
		shares, closes := 1000/float64(symbol+3), total.spare(dates)
		copy(closes, enginetest.Walk(uint64(symbol), dates).Close)
		for i, price := range closes {
			want[i] += float64(shares * price)
		}
		total.add(got, shares, closes)
	}
	if total.flush(got); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
