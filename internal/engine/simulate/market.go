package simulate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"assay/internal/engine/calendar"
	"assay/internal/engine/formula"
	"assay/internal/engine/internal/work"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
)

// market is the bars of an Input, lined up. Symbols are numbered alphabetically,
// and nothing after the Input's End is kept.
type market struct {
	symbols []string
	bars    []*series.Series
	ended   []bool
	*calendar.Union
	// from is the first date in range.
	from      int
	benchmark *series.Series
	execution Execution
}

func newMarket(ctx context.Context, in Input) (*market, error) {
	if len(in.Universe) == 0 {
		return nil, fault.Invalid("empty_universe", "The universe has no symbols; name at least one.").At("universe")
	}
	universe := slices.Clone(in.Universe)
	slices.SortFunc(universe, func(a, b Instrument) int { return strings.Compare(a.Symbol, b.Symbol) })
	m := &market{benchmark: in.Benchmark, execution: in.Strategy.Execution}
	for i, u := range universe {
		if i > 0 && u.Symbol == universe[i-1].Symbol {
			return nil, fault.Invalid("duplicate_symbol", "%s is in the universe twice; list it once.", u.Symbol).At("universe")
		}
		bars := u.Bars
		if !in.End.IsZero() {
			bars = bars.Slice(0, bars.Search(in.End.Unix()+1))
		}
		m.symbols, m.bars, m.ended = append(m.symbols, u.Symbol), append(m.bars, bars), append(m.ended, u.Ended && bars.Len() > 0 && bars.Len() == u.Bars.Len())
		if err := m.admit(u.Symbol, u.Bars, series.Close); err != nil {
			return nil, err
		}
	}
	var err error
	if m.Union, err = calendar.Join(ctx, m.bars, MaxSymbolBars); err != nil {
		return nil, err
	}
	if !in.Start.IsZero() {
		m.from = m.Dates.Search(in.Start.Unix())
	}
	if m.closes() == 0 {
		return nil, fault.Invalid("no_bars_in_range", "No symbol has a bar between start and end; choose other dates.")
	}
	if b := m.benchmark; b != nil {
		if b.Len() == 0 || b.Time[0] > m.Dates.Time[m.last()] || b.Time[b.Len()-1] < m.Dates.Time[m.from] {
			return nil, fault.Invalid("no_bars_in_range", "The benchmark has no bar in the period traded; choose another.").At("benchmark")
		}
		return m, m.admit("The benchmark", b, series.Close)
	}
	return m, nil
}

// admit refuses a series that lacks a column, or whose times cannot be compared
// with the universe's: a weekly bar is stamped before its close is known.
func (m *market) admit(name string, s *series.Series, want series.Columns) error {
	if first := m.bars[0]; s.Interval != first.Interval || s.Clock != first.Clock {
		return fault.Invalid("mixed_intervals",
			"%s has %s bars and %s has %s bars, on clocks that must match too; use series of one interval, all with a time zone or all without.",
			name, s.Interval, m.symbols[0], first.Interval)
	}
	for i, column := range formula.SeriesNames() {
		which := series.Columns(1) << i
		if want&which != 0 && s.Len() > 0 && !slices.ContainsFunc(formula.Column(s, which), func(v float64) bool { return v >= 0 }) {
			return fault.Invalid("missing_column", "The strategy needs %s, which %s does not have; import bars that have it.", column, name)
		}
	}
	return nil
}

// others returns the series that of() names.
func (m *market) others(in Input, needs map[string]series.Columns) (map[string]*series.Series, error) {
	found := map[string]*series.Series{}
	for _, symbol := range slices.Sorted(maps.Keys(needs)) {
		s := in.Of[symbol]
		if i, ok := slices.BinarySearch(m.symbols, symbol); ok && s == nil {
			s = m.bars[i]
		}
		if s == nil {
			return nil, fault.Invalid("unknown_symbol", "of() names %s, which has no bars; import them.", fault.Quote(symbol))
		}
		if err := m.admit(symbol, s, needs[symbol]); err != nil {
			return nil, err
		}
		found[symbol] = s
	}
	return found, nil
}

// closes counts the dates in range, and last is the last of them.
func (m *market) closes() int { return m.Dates.Len() - m.from }

func (m *market) last() int { return m.Dates.Len() - 1 }

// periodsPerYear goes by the dates in range, unless they are too few to show their calendar.
func (m *market) periodsPerYear() float64 {
	const leastSeconds = 28 * series.DaySeconds
	from := min(m.from, m.Dates.Search(m.Dates.Local(m.last())-leastSeconds))
	return calendar.PeriodsPerYear(m.Dates.Slice(from, m.Dates.Len()))
}

func (m *market) curve(equity []float64) Curve {
	return Curve{Symbols: m.symbols, Dates: m.Dates.Slice(m.from, m.Dates.Len()), Equity: equity}
}

// delisted reports whether a date is past the last bar of a symbol that has ended.
func (m *market) delisted(symbol, date int) bool {
	return m.ended[symbol] && date > m.Members[symbol].Date(m.bars[symbol].Len()-1)
}

// quote returns a symbol's open on a date, or else its last close. It must have one.
func (m *market) quote(symbol, date int) float64 {
	member := &m.Members[symbol]
	bar := member.Latest(date)
	if member.Date(bar) == date {
		return m.bars[symbol].Open[bar]
	}
	return m.bars[symbol].Close[bar]
}

// holdBenchmark fills dst with the value of the starting cash, put into the
// benchmark at the first close. Money for a symbol that lists later waits for it.
func (m *market) holdBenchmark(ctx context.Context, dst []float64) error {
	if m.benchmark != nil {
		m.holdSymbol(dst)
		return nil
	}
	var present []int
	for symbol, s := range m.bars {
		if s.Len() > 0 && m.Members[symbol].Date(s.Len()-1) >= m.from {
			present = append(present, symbol)
		}
	}
	part := m.execution.Cash / float64(len(present))
	return work.Each(ctx, work.Cores(), (len(dst)+stretch-1)/stretch, func(_, task int) {
		var total adder
		values, from := dst[task*stretch:min((task+1)*stretch, len(dst))], m.from+task*stretch
		clear(values)
		for _, symbol := range present {
			member, closes := &m.Members[symbol], m.bars[symbol].Close
			bought := max(m.from, member.Date(0))
			shares, waiting := part/closes[member.Latest(bought)], min(max(bought-from, 0), len(values))
			if waiting == 0 {
				total.add(values, shares, member.Stretch(closes, from, total.spare(len(values))))
				continue
			}
			total.flush(values)
			for i := range values[:waiting] {
				values[i] += part
			}
			if rest := values[waiting:]; len(rest) > 0 {
				addHolding(rest, shares, member.Stretch(closes, from+waiting, total.spare(len(rest))))
			}
		}
		total.flush(values)
	})
}

// benchmarked returns the closes in range over which the benchmark's value is known: from the
// first that has seen a bar of it, up to the one that sees its last. There is at least one.
func (m *market) benchmarked() (from, to int) {
	times := m.Dates.Time[m.from:]
	if m.benchmark == nil {
		return 0, len(times)
	}
	from, _ = slices.BinarySearch(times, m.benchmark.Time[0])
	last, _ := slices.BinarySearch(times, m.benchmark.Time[m.benchmark.Len()-1])
	return from, min(last+1, len(times))
}

func (m *market) holdSymbol(dst []float64) {
	b, next, first := m.benchmark, 0, 0.0
	for i, t := range m.Dates.Time[m.from:] {
		for next < b.Len() && b.Time[next] <= t {
			next++
		}
		if dst[i] = m.execution.Cash; next > 0 {
			if first == 0 {
				first = b.Close[next-1]
			}
			dst[i] *= b.Close[next-1] / first
		}
	}
}
