package series

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/platform/fault"
)

// DaySeconds is the length of a day on the Day clock.
const DaySeconds = 86400

// The intervals longer than a month.
const (
	Quarterly Interval = "3mo"
	Yearly    Interval = "12mo"
)

const (
	weekSeconds = 7 * DaySeconds
	// monthSeconds is a twelfth of the mean Gregorian year.
	monthSeconds = 2629746
	// maxIntervalCount bounds the count in an interval's name.
	maxIntervalCount = 100_000
	// inferenceGaps is how many gaps between bars InferInterval looks at.
	inferenceGaps = 1000
)

// units lists each unit's spellings, longest unit first. The first spelling is the canonical one.
var units = []struct {
	seconds int64
	names   []string
}{
	{monthSeconds, []string{"mo", "month", "months", "monthly"}},
	{weekSeconds, []string{"w", "wk", "week", "weeks", "weekly"}},
	{DaySeconds, []string{"d", "day", "days", "daily"}},
	{3600, []string{"h", "hr", "hour", "hours", "hourly"}},
	{60, []string{"m", "min", "mins", "minute", "minutes"}},
	{1, []string{"s", "sec", "second", "seconds"}},
}

// ParseInterval returns the canonical form of an interval as people write it:
// "60min" is "1h", "1wk" is "1w" and "daily" is "1d". As at most vendors, "1M"
// is a month and "1m" a minute.
func ParseInterval(text string) (Interval, error) {
	seconds := Interval(strings.TrimSpace(text)).Seconds()
	if seconds == 0 || (seconds > DaySeconds && seconds%DaySeconds != 0 && seconds%monthSeconds != 0) {
		return "", fault.Invalid("invalid_interval",
			"%s is not an interval; write a count and a unit, such as 1m, 15m, 1h, 1d, 1w or 1mo.", fault.Quote(text))
	}
	return intervalOf(seconds), nil
}

// Seconds returns the length of a bar, with a month as a twelfth of a year, or
// 0 if the interval is malformed.
func (iv Interval) Seconds() int64 {
	name := strings.TrimLeft(string(iv), "0123456789")
	count := int64(1)
	if digits := string(iv[:len(iv)-len(name)]); digits != "" {
		var err error
		if count, err = strconv.ParseInt(digits, 10, 64); err != nil || count > maxIntervalCount {
			return 0
		}
	}
	if name == "M" {
		name = "mo"
	}
	switch name = strings.ToLower(strings.TrimSpace(name)); name {
	case "q", "quarter", "quarterly":
		return count * 3 * monthSeconds
	case "y", "year", "yearly":
		return count * 12 * monthSeconds
	}
	for _, unit := range units {
		if slices.Contains(unit.names, name) {
			return count * unit.seconds
		}
	}
	return 0
}

// Intraday reports whether a bar is shorter than a day.
func (iv Interval) Intraday() bool { return iv.Seconds() < DaySeconds }

// LastDay returns the last day that a bar stamped on a day may cover. Vendors stamp a long bar
// with either end of its period, so only a stamp late in the week or month is taken as the end.
func (iv Interval) LastDay(day int64) int64 {
	length, stamp := iv.Seconds(), time.Unix(day, 0).UTC()
	switch {
	case length <= DaySeconds:
		return day
	case length%monthSeconds == 0:
		if stamp.Day() >= 24 {
			return day
		}
		return stamp.AddDate(0, int(length/monthSeconds), -stamp.Day()).Unix()
	case length == weekSeconds && stamp.Weekday() >= time.Friday:
		return day
	case length == weekSeconds:
		return day + int64(7-stamp.Weekday())*DaySeconds
	}
	return day + length - DaySeconds
}

func intervalOf(seconds int64) Interval {
	for _, unit := range units {
		if seconds%unit.seconds == 0 {
			return Interval(strconv.FormatInt(seconds/unit.seconds, 10) + unit.names[0])
		}
	}
	return ""
}

// InferInterval returns the length of the bars that start at these rising
// times. Nights, weekends and missing bars do not mislead it. Bars that are too
// few or too irregular to show a longer period are daily.
func InferInterval(times []int64) Interval {
	// The latest bars are looked at, since old history is often sparser.
	times = times[max(0, len(times)-inferenceGaps-1):]
	gaps := make([]int64, 0, len(times))
	for i := 1; i < len(times); i++ {
		if gap := times[i] - times[i-1]; gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return Daily
	}
	slices.Sort(gaps)
	// Daily stamps drift by hours with daylight saving and early closes.
	const shortestDay = 20 * 3600
	if short, _ := slices.BinarySearch(gaps, shortestDay); short*3 >= len(gaps) {
		return intervalOf(commonest(gaps[:short]))
	}
	if len(gaps) < 2 {
		return Daily
	}
	low, middle := (gaps[len(gaps)/4]+DaySeconds/2)/DaySeconds, gaps[len(gaps)/2]/DaySeconds
	switch {
	case low >= 6 && middle <= 8:
		return Weekly
	case low >= 13 && middle <= 15:
		return "2w"
	case low >= 26 && middle <= 34:
		return Monthly
	case low >= 85 && middle <= 96:
		return Quarterly
	case low >= 178 && middle <= 187:
		return "6mo"
	case low >= 360 && middle <= 370:
		return Yearly
	}
	return Daily
}

// commonest returns the most frequent of sorted values, and the least in a tie.
func commonest(sorted []int64) int64 {
	best, most := sorted[0], 0
	for i := 0; i < len(sorted); {
		run, _ := slices.BinarySearch(sorted[i:], sorted[i]+1)
		if run > most {
			best, most = sorted[i], run
		}
		i += run
	}
	return best
}
