package analytics

import (
	"cmp"
	"context"
	"slices"

	"assay/internal/engine/calendar"
	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
)

// maxClosedSeconds is the longest that a market is taken to be shut. Bars further apart have a gap between them.
const maxClosedSeconds = 7 * series.DaySeconds

// periods holds the intervals that are calendar periods.
var periods = map[series.Interval]calendar.Period{
	series.Daily: calendar.Daily, series.Weekly: calendar.Weekly, series.Monthly: calendar.Monthly,
	series.Quarterly: calendar.Quarterly, series.Yearly: calendar.Yearly,
}

// frequencies holds the intervals that a frequency argument can name.
var frequencies = map[string]series.Interval{"daily": series.Daily, "weekly": series.Weekly, "monthly": series.Monthly}

// pick returns the closes of some bars.
func (a asset) pick(bars []int) asset {
	s := &series.Series{Interval: a.Interval, Clock: a.Clock, Time: make([]int64, 0, len(bars)), Close: make([]float64, 0, len(bars))}
	for _, bar := range bars {
		if s.Time, s.Close = append(s.Time, a.Time[bar]), append(s.Close, a.Close[bar]); a.Offset != nil {
			s.Offset = append(s.Offset, a.Offset[bar])
		}
	}
	a.Series = s
	return a
}

// resample returns each period's last close. A last period with sessions still to come is left out.
func (a asset) resample(interval series.Interval) (asset, error) {
	if a.Interval == interval {
		return a, nil
	}
	period, ok := periods[interval]
	if !ok || a.Interval.Seconds() > interval.Seconds() || a.Interval.Seconds() > series.DaySeconds && a.Interval != series.Monthly && a.Interval != series.Quarterly {
		return a, fault.Invalid("mixed_intervals", "%s has bars of %s, which cannot be made into bars of %s; use daily bars.", a.name, a.Interval, interval)
	}
	var ends []int
	for bar := 0; bar < a.Len(); bar = ends[len(ends)-1] + 1 {
		ends = append(ends, period.End(a.Series, bar)-1)
	}
	if last := a.Local(a.Len() - 1); a.trades(cmp.Or(periods[a.Interval], calendar.Daily).Next(last), period.Next(last)) {
		ends = ends[:len(ends)-1]
	}
	a = a.pick(ends)
	for i := range a.Time {
		a.Time[i] = series.DayOf(a.Local(i))
	}
	a.Interval, a.Clock, a.Offset = interval, series.Day, nil
	return a, nil
}

// trades reports whether a session is to be expected from one midnight until before another time.
func (a asset) trades(from, until int64) bool {
	market := calendar.NYSE
	if a.Interval.Seconds() <= series.DaySeconds && calendar.TradesAllWeek(a.Series) {
		market = calendar.EveryDay
	}
	for day := from; day < until; day += series.DaySeconds {
		if market.IsSession(day) {
			return true
		}
	}
	return false
}

// key identifies a bar across series: by its period, since vendors stamp a month with different days.
func key(s *series.Series, bar int) int64 {
	if period, ok := periods[s.Interval]; ok {
		return period.Next(s.Local(bar))
	}
	return s.Time[bar]
}

// keys returns the key of every bar.
func keys(s *series.Series) []int64 {
	period, ok := periods[s.Interval]
	if !ok {
		return s.Time
	}
	all := make([]int64, s.Len())
	for bar := range all {
		all[bar] = period.Next(s.Local(bar))
	}
	return all
}

// among returns the last bar that has each of some wanted keys. Both are in rising order.
func among(keys, wanted []int64) []int {
	bars := make([]int, 0, min(len(keys), len(wanted)))
	for bar, k := range keys {
		for len(wanted) > 0 && wanted[0] < k {
			wanted = wanted[1:]
		}
		if len(wanted) > 0 && wanted[0] == k && (bar+1 == len(keys) || keys[bar+1] != k) {
			bars = append(bars, bar)
		}
	}
	return bars
}

// follows reports whether a bar is in the period just after that of the bar before it.
func follows(s *series.Series, bar int) bool {
	return bar > 0 && periods[s.Interval].Next(key(s, bar-1)) == key(s, bar)
}

func sameClock(assets []asset) error {
	for _, a := range assets {
		if a.Interval != assets[0].Interval || a.Clock != assets[0].Clock {
			return fault.Invalid("mixed_clocks", "%s and %s differ in their interval or in having a time zone, so their bars cannot be lined up.", assets[0].name, a.name)
		}
	}
	return nil
}

// panel is several series on the same dates.
type panel []asset

// align returns series on the dates that all have, at the longest of their
// intervals and the one given. No price is ever carried forward.
func align(assets []asset, interval series.Interval) (panel, error) {
	for _, a := range assets {
		if a.Interval.Seconds() > interval.Seconds() {
			interval = a.Interval
		}
	}
	p, all := make(panel, len(assets)), make([][]int64, len(assets))
	var shared []int64
	for i, a := range assets {
		var err error
		if p[i], err = a.resample(interval); err != nil {
			return nil, err
		}
		if all[i] = keys(p[i].Series); i == 0 {
			shared = slices.Compact(slices.Clone(all[i]))
		}
		bars := among(all[i], shared)
		shared = shared[:len(bars)]
		for k, bar := range bars {
			shared[k] = all[i][bar]
		}
	}
	for i, a := range p {
		p[i] = a.pick(among(all[i], shared))
	}
	return p, sameClock(p)
}

// common aligns series that must share so many returns, and describes their dates in the output.
func (l *loader) common(assets []asset, frequency string, returns int) (panel, error) {
	p, err := align(assets, frequencies[frequency])
	if err != nil {
		return nil, err
	}
	n := p[0].Len()
	if n <= returns {
		shortest := slices.MinFunc(assets, func(a, b asset) int { return a.Len() - b.Len() })
		return nil, tooLittle("There are %d returns on dates that every series has, and this needs %d. The shortest is %s, from %s to %s.",
			max(0, n-1), returns, shortest.name, shortest.Date(0), shortest.Date(shortest.Len()-1))
	}
	meta := l.out.Meta
	meta["start"], meta["end"], meta["interval"], meta["returns"] = p[0].Date(0), p[0].Date(n-1), p[0].Interval, n-1
	return p, nil
}

// several returns the source's series, of which there must be two or more.
func (l *loader) several(ctx context.Context) ([]asset, error) {
	assets, err := l.assets(ctx)
	if err == nil && len(assets) < 2 {
		return nil, invalid("symbols", "Give at least two series.")
	}
	return assets, err
}

func (p panel) returns() [][]float64 {
	all := make([][]float64, len(p))
	for i, a := range p {
		all[i] = metrics.Returns(a.Close)
	}
	return all
}
