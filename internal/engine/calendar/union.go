package calendar

import (
	"bytes"
	"context"
	"slices"
	"unsafe"

	"assay/internal/engine/internal/work"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
)

// Union is the joint calendar of several series: every time at which any has a
// bar. An index into it is called a date, and one into a series a bar.
type Union struct {
	// Dates has times and no prices.
	Dates   *series.Series
	Members []Member
	// sessions gives each date's Session, and is nil where each is its own.
	sessions []int32
}

// Member places one series' bars on a Union.
type Member struct {
	first, bars int
	// dates gives each bar's date, and latest the latest bar of each date from the
	// first bar's to the last's. Both are nil for a series that skips no date.
	dates, latest []int32
}

// Join lines up series of one interval and clock. It refuses a calendar whose
// dates times its members would exceed limit.
func Join(ctx context.Context, all []*series.Series, limit int) (*Union, error) {
	longest := slices.MaxFunc(all, func(a, b *series.Series) int { return a.Len() - b.Len() })
	u := &Union{
		Dates:   &series.Series{Interval: longest.Interval, Clock: longest.Clock, Time: longest.Time, Offset: longest.Offset},
		Members: make([]Member, len(all)),
	}
	placed := make([]bool, len(all))
	// The longest series usually has every date, and then one round is enough.
	for slices.Contains(placed, false) {
		if err := u.checkSize(limit); err != nil {
			return nil, err
		}
		err := work.Each(ctx, work.Cores(), len(all), func(_, i int) {
			u.Members[i], placed[i] = Place(all[i].Time, u.Dates.Time)
		})
		if err != nil {
			return nil, err
		}
		for i, s := range all {
			if !placed[i] && u.checkSize(limit) == nil {
				u.Dates = merge(u.Dates, s)
			}
		}
	}
	return u, nil
}

func (u *Union) checkSize(limit int) error {
	if u.Dates.Len()*len(u.Members) <= limit {
		return nil
	}
	return fault.TooLarge("run_too_large",
		"%d symbols on a calendar of at least %d dates exceed the limit of %d symbols times dates; use fewer symbols or longer bars.",
		len(u.Members), u.Dates.Len(), limit)
}

// Place finds each of times among dates, and reports whether all are there.
func Place(times, dates []int64) (Member, bool) {
	if len(times) == 0 {
		return Member{first: len(dates)}, true
	}
	first, _ := slices.BinarySearch(dates, times[0])
	m := Member{first: first, bars: len(times)}
	if first+len(times) <= len(dates) && sameTimes(times, dates[first:first+len(times)]) {
		return m, true
	}
	last, found := slices.BinarySearch(dates, times[len(times)-1])
	if !found {
		return m, false
	}
	m.dates, m.latest = make([]int32, 0, len(times)), make([]int32, last-first+1)
	for date := first; date <= last; date++ {
		if dates[date] == times[len(m.dates)] {
			m.dates = append(m.dates, int32(date))
		}
		m.latest[date-first] = int32(len(m.dates) - 1)
	}
	return m, len(m.dates) == len(times)
}

// sameTimes compares two slices of one length as bytes, which the runtime does
// with vector instructions. A wide universe spends much of its run here.
func sameTimes(a, b []int64) bool {
	view := func(s []int64) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), 8*len(s)) }
	return bytes.Equal(view(a), view(b))
}

// merge returns the times of both series. A shared time keeps its offset in a.
func merge(a, b *series.Series) *series.Series {
	out := &series.Series{Interval: a.Interval, Clock: a.Clock, Time: make([]int64, 0, a.Len()+b.Len())}
	take := func(s *series.Series, i int) int {
		out.Time = append(out.Time, s.Time[i])
		if a.Offset != nil || b.Offset != nil {
			out.Offset = append(out.Offset, int32(s.Local(i)-s.Time[i]))
		}
		return i + 1
	}
	for i, j := 0, 0; i < a.Len() || j < b.Len(); {
		switch {
		case i == a.Len() || j < b.Len() && b.Time[j] < a.Time[i]:
			j = take(b, j)
		case j < b.Len() && b.Time[j] == a.Time[i]:
			i, j = take(a, i), j+1
		default:
			i = take(a, i)
		}
	}
	return out
}

// Date returns the date of a bar.
func (m *Member) Date(bar int) int {
	if m.dates == nil {
		return m.first + bar
	}
	return int(m.dates[bar])
}

// Latest returns the last bar on or before a date, or -1.
func (m *Member) Latest(date int) int {
	if i := date - m.first; uint(i) < uint(len(m.latest)) {
		return int(m.latest[i])
	}
	return max(-1, min(date-m.first, m.bars-1))
}

// At returns the bar on a date, or -1.
func (m *Member) At(date int) int {
	bar := m.Latest(date)
	if bar < 0 || m.Date(bar) != date {
		return -1
	}
	return bar
}

// Stretch returns the latest value of a column on each of len(spare) dates from
// the given one, which must not precede the first bar. It returns part of the
// column itself where it can, and otherwise fills spare.
func (m *Member) Stretch(column []float64, from int, spare []float64) []float64 {
	first := m.Latest(from)
	if last := m.Latest(from + len(spare) - 1); last-first == len(spare)-1 {
		return column[first : last+1]
	}
	for i := range spare {
		spare[i] = column[m.Latest(from+i)]
	}
	return spare
}
