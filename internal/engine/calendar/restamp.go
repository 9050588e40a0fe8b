package calendar

import (
	"slices"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
)

// Restamp gives the bars of one week, or that end in one month, the same day in every series: the latest
// that any of the leading ones has. Vendors stamp such a bar with either end of its period, and one stamped
// early would otherwise show its close before another had opened. A series that changes is replaced by a copy.
func Restamp(all []*series.Series, leading int) error {
	interval, period := all[0].Interval, Weekly.Next
	if _, unit := splitInterval(interval); unit == "mo" {
		period = func(day int64) int64 { return Monthly.Next(interval.LastDay(day)) }
	} else if interval != series.Weekly {
		return nil
	}
	periods, stamps := map[int64]int64{}, map[int64]int64{}
	for i, s := range all {
		for _, day := range s.Time {
			if _, seen := periods[day]; seen {
				continue
			}
			periods[day] = period(day)
			if latest, ok := stamps[periods[day]]; i < leading && (!ok || day > latest) {
				stamps[periods[day]] = day
			}
		}
	}
	for i, s := range all {
		moved := *s
		moved.Time = slices.Clone(s.Time)
		for bar, day := range s.Time {
			stamp, ok := stamps[periods[day]]
			// Two bars of one series in a period keep their order.
			if !ok || stamp == day || bar+1 < s.Len() && stamp >= s.Time[bar+1] || bar > 0 && stamp <= moved.Time[bar-1] {
				continue
			}
			if interval == series.Weekly && weekday(dayOf(max(stamp, day))) == time.Sunday && bar+1 < s.Len() {
				return fault.Invalid("mixed_intervals", "Only some of the series stamp their weeks on a Sunday, which may be a week's first day or its last, "+
					"so they cannot be lined up; use daily bars, or weekly ones from one vendor.")
			}
			moved.Time[bar], all[i] = stamp, &moved
		}
	}
	return nil
}
