package calendar

import (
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
	switch unit {
	case "mo":
		return 12 / count
	case "w":
		return 52 / count
	}
	days, bars := tradingDays(s)
	year := 252.0
	if tradesAllWeek(days) {
		year = 365
	}
	if unit == "d" || len(bars) == 0 {
		return year / count
	}
	slices.Sort(bars)
	return year * float64(bars[len(bars)/2])
}

func splitInterval(interval series.Interval) (count float64, unit string) {
	unit = strings.TrimLeft(string(interval), "0123456789")
	n, _ := strconv.Atoi(strings.TrimSuffix(string(interval), unit))
	return float64(max(n, 1)), unit
}

// tradingDays returns each local day that has bars, in days since 1970, and how many it has.
func tradingDays(s *series.Series) (days []int64, bars []int) {
	for i := 0; i < s.Len(); {
		end := Daily.End(s, i)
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
