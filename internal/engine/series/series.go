// Package series holds price bars as columns.
package series

import "time"

// Clock says what the numbers in a series' Time column mean.
type Clock uint8

// The clocks. Stored series hold these numbers, so they never change.
const (
	// Day times are midnight UTC of the trading day, which is the same day in
	// every time zone. Every series of daily or longer bars has this clock.
	Day Clock = iota
	// Wall times are intraday readings of a local clock whose zone is unknown.
	Wall
	// Instant times are intraday Unix times.
	Instant
)

// Interval is the length of a bar: a count and a unit, such as "1m", "4h",
// "1d", "1w" or "1mo".
type Interval string

// The intervals of a day and longer.
const (
	Daily   Interval = "1d"
	Weekly  Interval = "1w"
	Monthly Interval = "1mo"
)

// Columns is a set of price columns, so that a reader loads only what it needs.
// Time is always loaded.
type Columns uint8

// The price columns.
const (
	Open Columns = 1 << iota
	High
	Low
	Close
	Volume
	RawClose

	AllColumns = Open | High | Low | Close | Volume | RawClose
)

// Series is one symbol's bars, oldest first. Its slices are shared between
// readers and never written after it is built. A column that was not loaded is
// nil; every other has Len values.
type Series struct {
	Interval Interval
	Clock    Clock
	// Time is each bar's start in seconds since 1970, strictly rising.
	Time []int64
	// Offset is each bar's seconds east of UTC. It is nil when all are zero,
	// and for any clock but Instant.
	Offset []int32

	// Prices are finite and above zero.
	Open, High, Low, Close []float64
	// Volume is NaN where it is unknown.
	Volume []float64

	// AdjClose is the vendor's adjusted close, or nil. Only a series as stored has it.
	AdjClose []float64
	// Actions are the known splits and dividends, oldest first. Only a series as stored has them.
	Actions []Action
	// Applied says which kinds of action the prices already allow for. Only a series as stored has it.
	Applied Applied
	// RawClose is the close as traded. Only a series prepared for the engine has it.
	RawClose []float64
	// Splits are those known by the last bar, if the series came with its actions, and Facts its
	// company's reported figures. Only a series prepared for the engine has them.
	Splits     []Action
	HasActions bool
	Facts      Facts
}

// ActionType tells a split from a dividend.
type ActionType uint8

// The corporate actions. Stored series hold these numbers, so they never change.
const (
	Split ActionType = iota + 1
	Dividend
)

// Action is a split or a dividend.
type Action struct {
	// Day is midnight UTC of the ex-date, in seconds since 1970.
	Day  int64
	Type ActionType
	// Value is new shares for each old one, or cash for each share held at the previous close.
	Value float64
}

// Applied is a set of kinds of action that a vendor has worked into its prices.
type Applied uint8

// The kinds of action. Stored series hold these numbers, so they never change.
const (
	SplitsApplied Applied = 1 << iota
	DividendsApplied
)

// Len returns the number of bars.
func (s *Series) Len() int { return len(s.Time) }

// Local returns bar i's time on its market's own clock, in seconds since 1970.
func (s *Series) Local(i int) int64 {
	if s.Offset == nil {
		return s.Time[i]
	}
	return s.Time[i] + int64(s.Offset[i])
}

// Date returns bar i's time as ISO 8601: a plain day, a time without a zone, or
// a time with its offset.
func (s *Series) Date(i int) string {
	return string(s.Clock.Append(nil, s.Time[i], int32(s.Local(i)-s.Time[i])))
}

// Append appends a time on this clock to dst as ISO 8601.
func (c Clock) Append(dst []byte, seconds int64, offset int32) []byte {
	t := time.Unix(seconds, 0).UTC()
	switch {
	case c == Day:
		return t.AppendFormat(dst, time.DateOnly)
	case c == Wall:
		return t.AppendFormat(dst, "2006-01-02T15:04:05")
	case offset != 0:
		t = t.In(time.FixedZone("", int(offset)))
	}
	return t.AppendFormat(dst, time.RFC3339)
}
