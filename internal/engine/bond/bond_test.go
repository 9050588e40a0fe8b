package bond

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestYieldInvertsPriceAndDurationIsItsSlope(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		settlement := time.Date(2020, 1, rapid.IntRange(1, 1500).Draw(t, "day"), 0, 0, 0, 0, time.UTC)
		b := Bond{
			Settlement: settlement, Maturity: settlement.AddDate(0, 0, rapid.IntRange(10, 11000).Draw(t, "days")), Coupon: rapid.Float64Range(0, 0.15).Draw(t, "coupon"),
			Frequency: rapid.SampledFrom([]int{1, 2, 4, 12}).Draw(t, "frequency"), Thirty360: rapid.Bool().Draw(t, "30/360"),
		}
		yield := rapid.Float64Range(-0.02, 0.3).Draw(t, "yield")
		v := b.Value(yield)
		if found, ok := b.Yield(v.Clean); !ok || math.Abs(found-yield) > 1e-9 {
			t.Errorf("yield %g, want %g", found, yield)
		}
		if slope := (b.Value(yield-1e-6).Dirty - b.Value(yield+1e-6).Dirty) / 2e-6 / v.Dirty; math.Abs(slope-v.Modified) > 1e-6 {
			t.Errorf("duration %g, slope %g", v.Modified, slope)
		}
		if v.Accrued < 0 || v.Accrued > 100*b.Coupon/float64(b.Frequency)+1e-12 {
			t.Errorf("accrued %g is not part of one coupon", v.Accrued)
		}
	})
}
