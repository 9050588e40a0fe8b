package history

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
	"assay/internal/platform/verb"
)

// Figure is a value as it could be known on some day.
type Figure struct {
	exact.Quantity
	// Terms are the facts that it comes from. If Additive, it is the sum of their numbers, each times its sign.
	Terms    []Term
	Additive bool
}

// Term is a fact that is added, or subtracted.
type Term struct {
	*library.Fact
	Sign int64
}

// slack is how many days apart two dates can be and still mark the same turn of a quarter.
const slack = 12

func near(a, b int) bool { return max(a-b, b-a) <= slack }

// find returns a line's cell that fits and had a figure on a day, with that figure.
func (l *line) find(day verb.Day, fits func(*cell) bool) (*cell, *Figure) {
	for _, c := range l.cells {
		if fits(c) {
			if f := c.on(day); f != nil {
				return c, &Figure{exact.Quantity{Value: f.Number(), Unit: exact.UnitOf(f.Unit)}, []Term{{f, 1}}, true}
			}
		}
	}
	return nil, nil
}

// plus returns a + sign·b, or nil if either is, or their units differ.
func plus(a *Figure, sign int64, b *Figure) *Figure {
	if a == nil || b == nil {
		return nil
	}
	unit, ok := a.Unit.Join(b.Unit)
	if !ok {
		return nil
	}
	value := new(big.Rat).Mul(b.Value, big.NewRat(sign, 1))
	out := &Figure{exact.Quantity{Value: value.Add(value, a.Value), Unit: unit}, slices.Clone(a.Terms), true}
	for _, t := range b.Terms {
		out.Terms = append(out.Terms, Term{t.Fact, t.Sign * sign})
	}
	return out
}

// span returns the line's figure for some months up to a day number, from what had been filed by a day, and the period's first day.
func (l *line) span(day verb.Day, end, months int) (f *Figure, start int) {
	if c, f := l.find(day, func(c *cell) bool { return near(c.end, end) && (c.months == months || c.months == 0) }); f != nil {
		return f, c.start
	}
	// Counts of shares and ratios do not add up over periods.
	if l.Measure == vocabulary.Shares || l.Computed() || l.Balance() {
		return nil, 0
	}
	if months == 3 {
		// A quarter is the year to date less the year to the quarter before.
		for _, longer := range []int{6, 9, 12} {
			whole, toDate := l.find(day, func(c *cell) bool { return near(c.end, end) && c.months == longer })
			if whole == nil {
				continue
			}
			if c, before := l.find(day, func(c *cell) bool { return near(c.start, whole.start) && c.months == longer-3 }); c != nil {
				return plus(toDate, -1, before), c.end + 1
			}
			for start, left := whole.start, longer-3; toDate != nil; left -= 3 {
				if left == 0 {
					return toDate, start
				}
				c, quarter := l.find(day, func(c *cell) bool { return near(c.start, start) && c.months == 3 })
				if toDate = plus(toDate, -1, quarter); c != nil {
					start = c.end + 1
				}
			}
		}
		return nil, 0
	}
	// A trailing year is the last fiscal year, with this year to date in place of last year's.
	for _, part := range []int{9, 6, 3} {
		if c, toDate := l.find(day, func(c *cell) bool { return near(c.end, end) && c.months == part }); c != nil {
			_, year := l.find(day, func(y *cell) bool { return near(y.end, c.start) && y.months == 12 })
			_, before := l.find(day, func(b *cell) bool { return near(b.end, end-365) && b.months == part })
			if f := plus(plus(year, 1, toDate), -1, before); f != nil {
				return f, end - 364
			}
		}
	}
	f, start = l.span(day, end, 3)
	for i := 0; i < 3 && f != nil; i++ {
		var quarter *Figure
		quarter, start = l.span(day, start-1, 3)
		f = plus(f, 1, quarter)
	}
	return f, start
}

var errUnknown = errors.New("not filed")

// figure returns the line's figure for some months up to a day number: as filed, or else by its formula.
func (l *line) figure(day verb.Day, end, months int) *Figure {
	filed, _ := l.span(day, end, months)
	if filed == nil && l.Measure == vocabulary.Shares {
		// The count of the quarter or the year that ends then stands in for the other's.
		_, filed = l.find(day, func(c *cell) bool { return near(c.end, end) && (c.months == 3 || c.months == 12) })
	}
	if filed != nil && !l.Computed() {
		return filed
	}
	for _, formula := range l.Definitions() {
		out := new(Figure)
		var err error
		out.Quantity, err = formula.Evaluate(func(name string, back int) (exact.Quantity, error) {
			input := l.inputs[name].figure(day, end-365*back, months)
			// A ratio that sets a year's flow against an average balance would mislead for a quarter.
			if input == nil || back > 0 && months != 12 {
				return exact.Quantity{}, errUnknown
			}
			out.Terms = append(out.Terms, input.Terms...)
			return input.Quantity, nil
		})
		if err == nil {
			return out
		}
	}
	return filed
}

func (f Frequency) months() int {
	if f == Quarterly {
		return 3
	}
	return 12
}

// ends returns the day numbers at which the line's periods of a frequency may end, latest first, as known on a day.
func (l *line) ends(day verb.Day, frequency Frequency) (ends []int) {
	l.each(func(c *cell) {
		if (frequency != Annual || c.closesYear) && c.versions[0].day <= day {
			ends = append(ends, c.end)
		}
	})
	slices.SortFunc(ends, func(a, b int) int { return b - a })
	return slices.CompactFunc(ends, near)
}

// inConflict reports whether sources disagreed, on a day, about a period that ends at a day number.
func (l *line) inConflict(day verb.Day, end int) (found bool) {
	l.each(func(c *cell) { found = found || near(c.end, end) && c.versions[0].day <= day && c.on(day) == nil })
	return found
}

// latest returns the figure some periods before the latest one that could be worked out on a day, or nil.
func (l *line) latest(day verb.Day, frequency Frequency, back int) *Figure {
	for _, end := range l.ends(day, frequency) {
		f := l.figure(day, end, frequency.months())
		if f == nil && !l.inConflict(day, end) {
			continue
		}
		if back == 0 {
			return f
		}
		if frequency == Annual {
			back *= 4
		}
		// Quarters of weeks are not all alike, so the nearest end is taken.
		target := end - back*1461/16
		for _, earlier := range l.ends(day, frequency) {
			if max(earlier-target, target-earlier) < 40 {
				return l.figure(day, earlier, frequency.months())
			}
		}
		return nil
	}
	return nil
}

// Step is a figure from the end of a day until the next step's. It is nil where there is none.
type Step struct {
	Day verb.Day
	*Figure
}

// Steps returns each value that an attribute's latest figure, or one some periods before it, has had.
// A trailing year steps back by quarters.
func (c *Company) Steps(ctx context.Context, attribute string, frequency Frequency, back int) (steps []Step, err error) {
	l, err := c.load(ctx, attribute)
	if err != nil {
		return nil, err
	}
	var days []verb.Day
	l.each(func(c *cell) {
		for _, v := range c.versions {
			days = append(days, v.day)
		}
	})
	slices.Sort(days)
	var last *Figure
	for _, day := range slices.Compact(days) {
		f := l.latest(day, frequency, back)
		if (f == nil) != (last == nil) || f != nil && !slices.Equal(f.Terms, last.Terms) {
			steps = append(steps, Step{day, f})
		}
		last = f
	}
	return steps, nil
}

// Period is the end of a year or a quarter.
type Period struct {
	End       verb.Day
	frequency Frequency
}

// YearBefore returns the same period a year earlier.
func (p Period) YearBefore() Period { return Period{p.End.Add(-365), p.frequency} }

// always is later than any filing.
const always verb.Day = "9999-12-31"

// Periods returns those for which an attribute has a figure in the view, latest first.
func (c *Company) Periods(ctx context.Context, attribute string, frequency Frequency) (periods []Period, err error) {
	l, err := c.load(ctx, attribute)
	if err != nil {
		return nil, err
	}
	for _, end := range l.ends(always, frequency) {
		if l.figure(always, end, frequency.months()) != nil {
			periods = append(periods, Period{verb.Day("1970-01-01").Add(end), frequency})
		}
	}
	return periods, nil
}

// Figure returns an attribute's figure for a period as it stands in the view, or nil.
func (c *Company) Figure(ctx context.Context, attribute string, p Period) (*Figure, error) {
	l, err := c.load(ctx, attribute)
	if err != nil {
		return nil, err
	}
	return l.figure(always, dayNumber(string(p.End)), p.frequency.months()), nil
}
