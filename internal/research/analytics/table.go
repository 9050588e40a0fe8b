package analytics

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"assay/internal/engine/series"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/research/market"
)

// table reads a dataset's cells by type.
type table struct{ *dataset.Table }

// find returns the first of some columns that the table has with a type, or -1.
func (t table) find(kind dataset.Type, names ...string) int {
	for _, name := range names {
		if i := t.Index(name); i >= 0 && t.Columns[i].Type == kind {
			return i
		}
	}
	return -1
}

// names lists the columns of a type.
func (t table) names(kind dataset.Type) []string {
	var names []string
	for _, column := range t.Columns {
		if column.Type == kind {
			names = append(names, column.Name)
		}
	}
	return names
}

// need is find for a column that must be there.
func (t table) need(kind dataset.Type, names ...string) (int, error) {
	if i := t.find(kind, names...); i >= 0 {
		return i, nil
	}
	return 0, invalid("dataset_id", "The dataset has no %s column named %s; its %[1]s columns are: %[3]s.",
		kind, fault.Quote(strings.Join(names, " or ")), cmp.Or(fault.Some(t.names(kind), 30), "none"))
}

// require refuses a table that lacks any of the columns, which are then read by name.
func (t table) require(columns map[dataset.Type][]string) error {
	for _, kind := range []dataset.Type{dataset.Date, dataset.Text, dataset.Number} {
		for _, name := range columns[kind] {
			if _, err := t.need(kind, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// number returns a cell, or NaN where it is empty or there is no such column.
func (t table) number(row, column int) float64 {
	if column >= 0 {
		if n, ok := t.Cell(row, column).(float64); ok && !math.IsInf(n, 0) {
			return n
		}
	}
	return math.NaN()
}

func (t table) text(row, column int) string {
	if column < 0 {
		return ""
	}
	text, _ := t.Cell(row, column).(string)
	return text
}

// isBlank reports whether a column is there and has no number, as when a provider lacks it.
func (t table) isBlank(name string) bool {
	column := t.Index(name)
	for row := range t.Rows {
		if column < 0 || !math.IsNaN(t.number(row, column)) {
			return false
		}
	}
	return true
}

// isBars tells a history of prices from a list of symbols that has a price for each.
func (t table) isBars() bool {
	if t.find(dataset.Date, "date") < 0 || t.find(dataset.Number, "open") < 0 || t.find(dataset.Number, "close") < 0 {
		return false
	}
	names, _ := market.BySymbol(t.Table)
	return t.Rows >= 2*len(names)
}

// dateColumn returns the column named date, or else the only one of dates.
func (t table) dateColumn() (int, error) {
	if dates := t.names(dataset.Date); len(dates) == 1 {
		return t.Index(dates[0]), nil
	}
	return t.need(dataset.Date, "date")
}

// moment is a date cell as a series keeps it.
type moment struct {
	time   int64
	offset int32
	clock  series.Clock
}

func (t table) moment(row, column int) (moment, error) {
	text := t.text(row, column)
	for clock, layout := range [...]string{series.Day: time.DateOnly, series.Wall: "2006-01-02T15:04:05", series.Instant: time.RFC3339} {
		if at, err := time.Parse(layout, text); err == nil {
			_, offset := at.Zone()
			return moment{at.Unix(), int32(offset), series.Clock(clock)}, nil
		}
	}
	return moment{}, invalid("dataset_id", "Row %d of the dataset has %s for %s, which is not a date.", row+1, fault.Quote(text), t.Columns[column].Name)
}

// day returns the midnight of the day on which a moment falls on its own clock.
func (m moment) day() int64 { return series.DayOf(m.time + int64(m.offset)) }

// dated returns the times of those rows that have a value in a column, oldest first, and the rows in that order.
func (t table) dated(rows []int, column int) (*series.Series, []int, error) {
	dates, err := t.dateColumn()
	if err != nil {
		return nil, nil, err
	}
	type entry struct {
		moment
		row int
	}
	var entries []entry
	for _, row := range rows {
		if math.IsNaN(t.number(row, column)) {
			continue
		}
		at, err := t.moment(row, dates)
		if err != nil {
			return nil, nil, err
		}
		entries = append(entries, entry{at, row})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.time, b.time) })
	s, order := new(series.Series), make([]int, len(entries))
	for i, e := range entries {
		if i > 0 && (e.time == s.Time[i-1] || e.clock != s.Clock) {
			return nil, nil, invalid("dataset_id", "The dataset is not a time series: it repeats %s, or mixes days and times.", t.text(e.row, dates))
		}
		if s.Time, s.Clock, order[i] = append(s.Time, e.time), e.clock, e.row; e.clock == series.Instant {
			s.Offset = append(s.Offset, e.offset)
		}
	}
	s.Interval = series.InferInterval(s.Time)
	return s, order, nil
}

func (t table) numbers(rows []int, column int) []float64 {
	if column < 0 {
		return nil
	}
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = t.number(row, column)
	}
	return values
}

// prices returns a column as a series' closes. Returns are compounded from 1, a period before the first.
func (t table) prices(rows []int, column int, returns bool) (*series.Series, error) {
	s, order, err := t.dated(rows, column)
	if err != nil || s.Len() == 0 {
		return s, err
	}
	s.Close = t.numbers(order, column)
	name := t.Columns[column].Name
	switch {
	case returns:
		before := s.Time[0] - s.Interval.Seconds()
		if period, ok := periods[s.Interval]; ok {
			for before = s.Time[0]; period.Next(before) > s.Time[0]; {
				before -= series.DaySeconds
			}
		}
		s.Time, s.Close = slices.Insert(s.Time, 0, before), compound(s.Close, 0)
		if s.Offset != nil {
			s.Offset = slices.Insert(s.Offset, 0, s.Offset[0])
		}
	case name == "close" || name == "adj_close":
		closes := t.numbers(order, t.find(dataset.Number, "close"))
		for other, values := range map[string]*[]float64{"open": &s.Open, "high": &s.High, "low": &s.Low, "volume": &s.Volume} {
			*values = t.numbers(order, t.find(dataset.Number, other))
			switch {
			case other == "volume" || *values == nil:
			case closes == nil || math.IsNaN(floats.Sum(*values)+floats.Sum(closes)):
				*values = nil
			default:
				// Every price of a bar is adjusted as its close was.
				floats.Mul(*values, floats.DivTo(make([]float64, len(closes)), s.Close, closes))
			}
		}
	}
	if i := slices.IndexFunc(s.Close, func(level float64) bool { return level <= 0 || math.IsInf(level, 0) }); i >= 0 {
		return nil, invalid("column", `The level of %s is %g on %s, and returns need levels above zero. If it holds returns as fractions, set values to "returns".`,
			name, s.Close[i], s.Date(i))
	}
	return s, nil
}

func (t table) allRows() []int {
	rows := make([]int, t.Rows)
	for row := range rows {
		rows[row] = row
	}
	return rows
}
