package broker

import (
	"cmp"
	"slices"
	"time"

	"assay/internal/engine/calendar"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/trading/money"
)

// Candle is one bar as a broker sends it.
type Candle struct {
	Start                          time.Time
	Open, High, Low, Close, Volume money.Number
}

// Series returns candles as a series that their vendor has adjusted. It sorts them, and drops repeats, bars
// without prices, and intraday bars outside the regular session, which no other source has.
func Series(who string, i Instrument, interval series.Interval, applied series.Applied, candles []Candle) (*series.Series, error) {
	slices.SortStableFunc(candles, func(a, b Candle) int { return a.Start.Compare(b.Start) })
	s, hours := &series.Series{Interval: interval, Applied: applied}, Hours(i.Exchange)
	for _, c := range candles {
		at := series.DayOf(hours.Local(c.Start))
		if interval.Intraday() {
			at, s.Clock = c.Start.Unix(), series.Instant
		}
		outside := interval.Intraday() && !hours.Next(c.Start).Open.Before(c.Start.Add(time.Duration(interval.Seconds())*time.Second))
		if outside || c.Open.Min(c.Low.Decimal).Min(c.Close.Decimal).Sign() <= 0 || c.Low.Above(c.High.Decimal) || s.Len() > 0 && at == s.Time[s.Len()-1] {
			continue
		}
		s.Time, s.Volume = append(s.Time, at), append(s.Volume, c.Volume.Float())
		s.Open, s.High, s.Low, s.Close = append(s.Open, c.Open.Float()), append(s.High, c.High.Float()), append(s.Low, c.Low.Float()), append(s.Close, c.Close.Float())
		if interval.Intraday() {
			s.Offset = append(s.Offset, int32(hours.Local(c.Start)-at))
		}
	}
	if s.Len() == 0 {
		return nil, fault.NotFound("%s has no %s bars of %s in that period.", who, interval, i.Symbol).At("symbol")
	}
	return s, nil
}

// Since returns from, or if that is zero where a feed's history is taken to begin: ten years back, or two months for intraday bars.
func Since(from, to time.Time, interval series.Interval) time.Time {
	switch {
	case !from.IsZero():
		return from
	case interval.Intraday():
		return to.AddDate(0, 0, -59)
	}
	return to.AddDate(-10, 0, 0)
}

// SortedIntervals returns the keys of a table of intervals, shortest first.
func SortedIntervals[V any](table map[series.Interval]V) (all []series.Interval) {
	for interval := range table {
		all = append(all, interval)
	}
	slices.SortFunc(all, func(a, b series.Interval) int { return cmp.Compare(a.Seconds(), b.Seconds()) })
	return all
}

// Ends returns when a daily or an intraday bar is complete.
func Ends(bars *series.Series, bar int, hours calendar.Hours) time.Time {
	if !bars.Interval.Intraday() {
		session, _ := hours.On(bars.Time[bar])
		return session.Close
	}
	start := time.Unix(bars.Time[bar], 0)
	return slices.MinFunc([]time.Time{start.Add(time.Duration(bars.Interval.Seconds()) * time.Second), hours.Next(start).Close}, time.Time.Compare)
}

// Finished returns a series without the bars that are still forming.
func Finished(bars *series.Series, hours calendar.Hours, now time.Time) *series.Series {
	n := bars.Len()
	for n > 0 && Ends(bars, n-1, hours).After(now) {
		n--
	}
	return bars.Slice(0, n)
}
