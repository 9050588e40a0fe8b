package feed

import (
	"context"
	"sort"
	"time"

	"assay/internal/engine/series"
	"assay/internal/research/market"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/paper"
	"assay/internal/trading/money"
)

// Tape is a series as an account trades it.
type Tape struct {
	// Series holds the prices as traded where their splits and dividends are known,
	// and then Actions has those. Otherwise it holds the adjusted prices, and no action.
	*series.Series
	// Adjusted holds the same closes and volumes as a backtest reads them.
	Adjusted *series.Series
	Currency string
}

// Load returns the tape of a stored series.
func Load(ctx context.Context, m *market.Service, org string, ref market.Ref) (t *Tape, err error) {
	t = &Tape{Currency: ref.Currency}
	if ref.Adjustment != series.FromActions {
		t.Series, err = m.Load(ctx, org, ref, series.AllColumns, "")
		t.Adjusted = t.Series
	} else if t.Adjusted, err = m.Load(ctx, org, ref, series.Close|series.Volume, ""); err == nil {
		t.Series, err = m.LoadWhole(ctx, org, ref)
	}
	return t, err
}

// Stamp returns the reading of its market's clock from which a bar counts as
// complete: an intraday bar's own start, and the last second of any longer one.
func Stamp(s *series.Series, bar int) int64 {
	if s.Interval.Intraday() {
		return s.Local(bar)
	}
	if s.Interval == series.Daily {
		return s.Time[bar] + series.DaySeconds - 1
	}
	// A longer bar is complete on the first day by whose end it is known.
	one := s.Slice(bar, bar+1)
	const longestBarDays = 400
	days := sort.Search(longestBarDays, func(day int) bool { return one.KnownBy(s.Time[bar]+int64(day)*series.DaySeconds) > 0 })
	return s.Time[bar] + int64(days+1)*series.DaySeconds - 1
}

// Complete returns how many of a series' bars are complete at a reading of its clock.
func Complete(s *series.Series, clock int64) int {
	return sort.Search(s.Len(), func(bar int) bool { return Stamp(s, bar) > clock })
}

// At returns the bar that is completed at exactly a reading of the clock, or -1.
func (t *Tape) At(clock int64) int {
	if bar := Complete(t.Series, clock) - 1; bar >= 0 && Stamp(t.Series, bar) == clock {
		return bar
	}
	return -1
}

// Scale returns how many shares as traded on a bar make one of the backtest's.
func (t *Tape) Scale(bar int) float64 { return t.Adjusted.Close[bar] / t.Close[bar] }

// Quote returns a bar's close as a quote.
func (t *Tape) Quote(bar int) broker.Quote {
	q := broker.Quote{
		Last: money.Float(t.Close[bar]), Open: money.Float(t.Open[bar]), High: money.Float(t.High[bar]), Low: money.Float(t.Low[bar]),
		Volume: money.Float(t.Volume[bar]), Currency: t.Currency, At: time.Unix(Stamp(t.Series, bar), 0).UTC(),
	}
	if bar > 0 {
		q.PreviousClose = money.Float(t.Adjusted.Close[bar-1] / t.Scale(bar))
	}
	return q
}

// BarOf returns a bar as the paper broker takes it.
func BarOf(s *series.Series, bar int) paper.Bar {
	return paper.Bar{Open: money.Float(s.Open[bar]), High: money.Float(s.High[bar]), Low: money.Float(s.Low[bar])}
}
