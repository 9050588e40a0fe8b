package series

import (
	"math"

	"assay/internal/platform/fault"
)

// ConflictCode is the type of the refusal to join two series.
const ConflictCode = "series_conflict"

const (
	// tolerance is the relative difference within which two values agree. It
	// covers a vendor's round trip through single precision.
	tolerance = 1e-6
	// factorTolerance covers the rounding of an adjusted close to cents.
	factorTolerance = 5e-4
)

var columnNames = [...]string{"open", "high", "low", "close", "volume", "adjusted close", "raw close"}

// conflict returns a refusal whose message is a clause, for the caller to put in a sentence.
func conflict(format string, args ...any) error { return fault.Conflict(ConflictCode, format, args...) }

// agree reports whether two values are the same; an unknown one agrees with any.
func agree(a, b float64) bool { return !(math.Abs(a-b) > tolerance*max(math.Abs(a), math.Abs(b))) }

// Extend returns the bars and actions of two whole series as stored, of one
// interval. Where both have a bar, they must agree, and that of s is kept. A
// refusal has the type ConflictCode, and its message is a clause about more.
func (s *Series) Extend(more *Series) (*Series, error) {
	switch {
	case s.Clock != more.Clock:
		return nil, conflict("only one of the two has a time zone (see time_zone)")
	case (s.AdjClose == nil) != (more.AdjClose == nil):
		return nil, conflict("only one of the two has an adjusted close")
	case s.AdjClose == nil && s.Applied != more.Applied:
		return nil, conflict("the two are not adjusted in the same way")
	}
	actions, err := mergeActions(s.Actions, more.Actions)
	if err != nil {
		return nil, err
	}
	out := &Series{Interval: s.Interval, Clock: s.Clock, Actions: actions, Applied: s.Applied | more.Applied}
	room := s.Len() + more.Len()
	out.Time = make([]int64, 0, room)
	if s.Offset != nil || more.Offset != nil {
		out.Offset = make([]int32, 0, room)
	}
	for c, column := range s.values() {
		if *column != nil {
			*out.values()[c] = make([]float64, 0, room)
		}
	}
	shared := false
	for i, j := 0, 0; i < s.Len() || j < more.Len(); {
		switch {
		case j == more.Len() || (i < s.Len() && s.Time[i] < more.Time[j]):
			out.push(s, i)
			i++
		case i == s.Len() || more.Time[j] < s.Time[i]:
			out.push(more, j)
			j++
		default:
			if err := sameBar(s, i, more, j); err != nil {
				return nil, err
			}
			out.push(s, i)
			if math.IsNaN(s.Volume[i]) {
				out.Volume[out.Len()-1] = more.Volume[j]
			}
			i, j, shared = i+1, j+1, true
		}
	}
	if !shared && !adjustedTogether(s, more) {
		return nil, conflict("the two were adjusted on different days and share no bar that ties them together")
	}
	return out, out.CheckActions()
}

func (s *Series) push(from *Series, i int) {
	s.Time = append(s.Time, from.Time[i])
	if s.Offset != nil {
		s.Offset = append(s.Offset, int32(from.Local(i)-from.Time[i]))
	}
	source := from.values()
	for c, column := range s.values() {
		if *column != nil {
			*column = append(*column, (*source[c])[i])
		}
	}
}

func sameBar(s *Series, i int, more *Series, j int) error {
	theirs := more.values()
	for c, column := range s.values() {
		if *column != nil && !agree((*column)[i], (*theirs[c])[j]) {
			return conflict("the %s of %s is %v, and was %v", columnNames[c], s.Date(i), (*theirs[c])[j], (*column)[i])
		}
	}
	return nil
}

// adjustedTogether reports whether two series without a common bar can come
// from one adjustment. Within one, adjusted close over close does not fall as
// time passes, but it does from the end of an old download to the start of a new one.
func adjustedTogether(a, b *Series) bool {
	if a.AdjClose == nil || a.Len() == 0 || b.Len() == 0 {
		return true
	}
	if b.Time[0] < a.Time[0] {
		a, b = b, a
	}
	i := max(a.Search(b.Local(0))-1, 0)
	return b.AdjClose[0]/b.Close[0] >= a.AdjClose[i]/a.Close[i]*(1-factorTolerance)
}
