package calendar

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"assay/internal/engine/series"
)

// PeriodsPerYear returns how many of a series' bars make a year: 12 months, 52
// weeks, 365 days if it trades all week and 252 if not, and for intraday bars
// those days times the bars of a usual day.
func PeriodsPerYear(s *series.Series) float64 {
	count, unit := splitInterval(s.Interval)
	period := periodOf(unit)
	days, bars := period.split(s)
	year := map[Period]float64{Weekly: 52, Monthly: 12}[period]
	if period == Daily {
		year = daysPerYear(days)
	}
	if period != Daily || unit == "d" {
		year /= count
	}
	if len(bars) == 0 {
		return year
	}
	slices.Sort(bars)
	return year * float64(bars[len(bars)/2])
}

// daysPerYear returns 365 or 252. A calendar that has weekends for only part of its length, as when
// a coin joins older shares, counts each part at its own rate.
func daysPerYear(days []int64) float64 {
	const leastPart = 4 * daysPerWeek
	from, to := weekends(days)
	if within, outside := to-from, len(days)-(to-from); min(within, outside) > leastPart && tradesAllWeek(days[from:to]) {
		return float64(len(days)) / (float64(within)/365 + float64(outside)/252)
	}
	if tradesAllWeek(days) {
		return 365
	}
	return 252
}

// weekends returns the part of some days from their first whole weekend to their last.
func weekends(days []int64) (from, to int) {
	for i := 1; i < len(days); i++ {
		if days[i] == days[i-1]+1 && weekday(days[i]) == time.Sunday {
			if to == 0 {
				from = i - 1
			}
			to = i + 1
		}
	}
	return from, to
}

// periodOf returns the period that holds a bar of an interval's unit.
func periodOf(unit string) Period {
	return cmp.Or(map[string]Period{"w": Weekly, "mo": Monthly}[unit], Daily)
}

func splitInterval(interval series.Interval) (count float64, unit string) {
	unit = strings.TrimLeft(string(interval), "0123456789")
	n, _ := strconv.Atoi(strings.TrimSuffix(string(interval), unit))
	return float64(max(n, 1)), unit
}

// split returns, for each period that has bars, the local day of the first in days
// since 1970, and how many there are.
func (p Period) split(s *series.Series) (days []int64, bars []int) {
	for i := 0; i < s.Len(); {
		end := p.End(s, i)
		days, bars = append(days, dayOf(s.Local(i))), append(bars, end-i)
		i = end
	}
	return days, bars
}

// End returns the first bar after the period that holds bar i, or s.Len().
func (p Period) End(s *series.Series, i int) int {
	next := p.Next(s.Local(i))
	// Doubling the reach keeps the search as short as the period.
	reach := 1
	for i+reach < s.Len() && s.Local(i+reach) < next {
		reach *= 2
	}
	from, to := i+reach/2+1, min(i+reach, s.Len())
	return from + sort.Search(to-from, func(k int) bool { return s.Local(from+k) >= next })
}

// TradesAllWeek reports whether a series has bars on weekends, as a coin does.
func TradesAllWeek(s *series.Series) bool {
	days, _ := Daily.split(s)
	return tradesAllWeek(days)
}

// tradesAllWeek reports whether Saturdays and Sundays each have at least half
// their share of the days. A few special sessions, or a week that runs from
// Sunday to Thursday, do not count.
func tradesAllWeek(days []int64) bool {
	var counts [daysPerWeek]int
	for _, day := range days {
		counts[weekday(day)]++
	}
	return len(days) > 0 && min(counts[time.Saturday], counts[time.Sunday])*2*daysPerWeek >= len(days)
}
