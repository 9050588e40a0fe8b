package market

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
)

// Fetched is a provider's bars, oldest first, with the columns of market.daily_bars or some of them.
type Fetched struct {
	Rows               *dataset.Table
	Provider, Currency string
	LacksDividends     bool
	// Fallback holds why each provider that was tried first failed.
	Fallback, Notes []string
}

func (f *Fetched) fellBack() string {
	return fmt.Sprintf("Fell back to %s: %s", f.Provider, strings.Join(f.Fallback, " "))
}

func (f *Fetched) column(name string) int {
	return slices.IndexFunc(f.Rows.Columns, func(c dataset.Column) bool { return c.Name == name })
}

// numbers returns a column, with NaN where it has no value.
func (f *Fetched) numbers(name string) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, f.Rows.Rows)
	if column := f.column(name); column >= 0 {
		for i := range values {
			if value, ok := f.Rows.Cell(i, column).(float64); ok {
				values[i] = value
			}
		}
	}
	return values
}

// version returns the rows as a series to store, with what its readers must be told.
func (f *Fetched) version(k key) (version, []string, error) {
	notes := slices.Clone(f.Notes)
	if len(f.Fallback) > 0 {
		notes = append(notes, f.fellBack())
	}
	bars, err := f.series(k.interval)
	if err != nil {
		return version{}, nil, fault.Unavailable("provider_reply_unreadable", "%s sent bars that cannot be stored: %s. Use another provider, or import the data.",
			f.Provider, err).With("provider", f.Provider)
	}
	if bars.Len() < f.Rows.Rows {
		notes = append(notes, "Bars with a price at or below zero, or a high below the low, are left out.")
	}
	return version{describe(Ref{Symbol: k.symbol, Source: f.Provider, Currency: f.Currency}, bars), bars}, notes, nil
}

// series undoes the provider's splits, so that prices can be adjusted exactly as of any day.
func (f *Fetched) series(interval series.Interval) (*series.Series, error) {
	opens, highs, lows, closes, volumes := f.numbers("open"), f.numbers("high"), f.numbers("low"), f.numbers("close"), f.numbers("volume")
	adjusted, dividends, splits := f.numbers("adj_close"), f.numbers("dividend"), f.numbers("split")
	s, layout, dates := &series.Series{Interval: interval}, time.DateOnly, f.column("date")
	if interval.Intraday() {
		s.Clock, layout = series.Instant, time.RFC3339
	}
	// later holds, for each row, the product of the splits after it.
	later := make([]float64, len(closes))
	for i, product := len(later)-1, 1.0; i >= 0; i-- {
		if later[i] = product; splits[i] > 0 {
			product *= splits[i]
		}
	}
	for i, by := range later {
		text, _ := f.Rows.Cell(i, dates).(string)
		at, err := time.Parse(layout, text)
		if err != nil || s.Len() > 0 && at.Unix() <= s.Time[s.Len()-1] {
			return nil, fmt.Errorf("the time of bar %d is malformed or out of order", i+1)
		}
		if splits[i] > 0 {
			s.Actions = append(s.Actions, series.Action{Day: at.Unix(), Type: series.Split, Value: splits[i]})
		}
		if dividends[i] > 0 {
			// A dividend is stored for each share held at the close before, which precedes the day's own split.
			s.Actions = append(s.Actions, series.Action{Day: at.Unix(), Type: series.Dividend, Value: restate(dividends[i], later[max(i-1, 0)])})
		}
		if !(closes[i] > 0) || min(opens[i], lows[i]) < 0 || highs[i] < lows[i] {
			continue
		}
		// The early history of an index has only closes, and zero for the rest.
		price := func(value float64) float64 {
			if value == 0 {
				value = closes[i]
			}
			return restate(value, by)
		}
		s.Time, s.Volume, s.AdjClose = append(s.Time, at.Unix()), append(s.Volume, restate(volumes[i], 1/by)), append(s.AdjClose, adjusted[i])
		s.Open, s.High = append(s.Open, price(opens[i])), append(s.High, price(highs[i]))
		s.Low, s.Close = append(s.Low, price(lows[i])), append(s.Close, price(closes[i]))
		_, offset := at.Zone()
		s.Offset = append(s.Offset, int32(offset))
	}
	if s.Len() == 0 {
		return nil, fmt.Errorf("none of the %d has prices above zero", len(closes))
	}
	if !slices.ContainsFunc(s.Offset, func(offset int32) bool { return offset != 0 }) {
		s.Offset = nil
	}
	if explained(s) {
		s.AdjClose = nil
	}
	return s, s.CheckActions()
}

// restate multiplies to twelve digits, so that a price which a provider divided by a split comes back as it was.
func restate(value, by float64) float64 {
	if by == 1 {
		return value
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value*by, 'g', 12, 64), 64) // It reads its own output.
	return rounded
}

// adjustmentTolerance allows for decades of dividends that a provider has rounded.
const adjustmentTolerance = 0.005

// explained reports whether a series can do without its adjusted close: that has gaps, or says what
// the actions do. It says more where a fund paid out capital gains, or a company spun a part off.
func explained(s *series.Series) bool {
	if slices.ContainsFunc(s.AdjClose, func(value float64) bool { return !(value > 0) }) {
		return true
	}
	plain := *s
	// Without actions, only the adjusted close shows that none were missed.
	if plain.AdjClose = nil; len(s.Actions) == 0 || plain.CheckActions() != nil {
		return false
	}
	for i, value := range plain.Adjusted(series.Close, series.Latest).Close {
		if math.Abs(value/s.AdjClose[i]-1) > adjustmentTolerance {
			return false
		}
	}
	return true
}
