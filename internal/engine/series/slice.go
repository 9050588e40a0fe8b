package series

import (
	"math"
	"sort"
)

// Latest is the as-of day that hides nothing.
const Latest int64 = math.MaxInt64

// DayOf returns the midnight at or before a time, both in seconds since 1970.
func DayOf(seconds int64) int64 {
	return seconds - (seconds%DaySeconds+DaySeconds)%DaySeconds
}

// Slice returns bars from to to-1. It shares the columns and keeps every action.
func (s *Series) Slice(from, to int) *Series {
	part := *s
	part.Time, part.Offset = cut(s.Time, from, to), cut(s.Offset, from, to)
	for _, column := range part.values() {
		*column = cut(*column, from, to)
	}
	return &part
}

func cut[T any](column []T, from, to int) []T {
	if column == nil {
		return nil
	}
	return column[from:to:to]
}

// values returns the address of every column of floats.
func (s *Series) values() [7]*[]float64 {
	return [...]*[]float64{&s.Open, &s.High, &s.Low, &s.Close, &s.Volume, &s.AdjClose, &s.RawClose}
}

// Search returns the index of the first bar that starts at or after a reading
// of its market's own clock, or Len if there is none.
func (s *Series) Search(local int64) int {
	return sort.Search(s.Len(), func(i int) bool { return s.Local(i) >= local })
}

// KnownBy returns how many bars were complete at the end of a day, given as its
// midnight. A weekly or monthly bar whose period runs past that day is not.
func (s *Series) KnownBy(day int64) int {
	if day == Latest {
		return s.Len()
	}
	n := s.Search(DayOf(day) + DaySeconds)
	if n > 0 && s.Clock == Day && s.Interval.LastDay(s.Time[n-1]) > day {
		n--
	}
	return n
}

// Bytes returns the memory that the columns hold.
func (s *Series) Bytes() int {
	total := 8*len(s.Time) + 4*len(s.Offset) + 24*len(s.Actions)
	for _, column := range s.values() {
		total += 8 * len(*column)
	}
	return total
}
