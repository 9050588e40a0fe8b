// Package bond values a bond with a fixed coupon and regular periods, for each 100 of face value.
package bond

import (
	"math"
	"time"

	"assay/internal/engine/internal/work"
)

// The range in which a yield is sought.
const (
	MinYield = -0.5
	MaxYield = 10
)

// Bond is a bond on the day it is bought, which is before its maturity.
type Bond struct {
	Settlement, Maturity time.Time
	// Coupon is the annual rate, paid in Frequency parts. Frequency divides 12.
	Coupon    float64
	Frequency int
	// Thirty360 counts days by the US 30/360 rule, and not as they fall.
	Thirty360 bool
}

// Value is a bond's worth at a yield. Durations are in years, and Convexity in years squared.
type Value struct{ Clean, Dirty, Accrued, Macaulay, Modified, Convexity float64 }

// Value discounts every payment at a yield that is compounded as often as coupons are paid.
func (b Bond) Value(yield float64) Value {
	coupons := 1
	for AddMonths(b.Maturity, -coupons*12/b.Frequency).After(b.Settlement) {
		coupons++
	}
	frequency := float64(b.Frequency)
	previous, next := AddMonths(b.Maturity, -coupons*12/b.Frequency), AddMonths(b.Maturity, -(coupons-1)*12/b.Frequency)
	elapsed := float64(b.Settlement.Sub(previous)) / float64(next.Sub(previous))
	if b.Thirty360 {
		elapsed = days360(previous, b.Settlement) * frequency / 360
	}
	coupon, growth := 100*b.Coupon/frequency, 1+yield/frequency
	v := Value{Accrued: coupon * elapsed}
	for i := 1; i <= coupons; i++ {
		payment, periods := coupon, float64(i)-elapsed
		if i == coupons {
			payment += 100
		}
		present := payment / math.Pow(growth, periods)
		v.Dirty, v.Macaulay, v.Convexity = v.Dirty+present, v.Macaulay+present*periods, v.Convexity+present*periods*(periods+1)
	}
	v.Macaulay /= v.Dirty * frequency
	v.Convexity /= v.Dirty * frequency * frequency * growth * growth
	v.Clean, v.Modified = v.Dirty-v.Accrued, v.Macaulay/growth
	return v
}

// Yield returns the yield to maturity at a clean price, and false if there is none.
func (b Bond) Yield(clean float64) (float64, bool) {
	return work.Bisect(func(yield float64) float64 { return -b.Value(yield).Clean }, -clean, MinYield, MaxYield)
}

// AddMonths moves a day by whole months. A month's last day stays the last, and no day spills into the next month.
func AddMonths(day time.Time, months int) time.Time {
	last := time.Date(day.Year(), day.Month()+time.Month(months)+1, 0, 0, 0, 0, 0, time.UTC)
	if endsMonth(day) {
		return last
	}
	return last.AddDate(0, 0, min(0, day.Day()-last.Day()))
}

func endsMonth(day time.Time) bool { return day.AddDate(0, 0, 1).Day() == 1 }

func days360(from, to time.Time) float64 {
	first, last := from.Day(), to.Day()
	if endsMonth(from) {
		first = 30
	}
	if last == 31 && first == 30 || from.Equal(to) {
		last = first
	}
	return float64(360*(to.Year()-from.Year()) + 30*int(to.Month()-from.Month()) + last - first)
}
