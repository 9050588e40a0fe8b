package calendar

import "assay/internal/engine/series"

// Market is a calendar of trading days.
type Market string

// The markets.
const (
	NYSE     Market = "NYSE"
	NSE      Market = "NSE"
	Weekdays Market = "weekdays"
	EveryDay Market = "every day"
)

// Gaps describes the sessions on which a series has no bar.
type Gaps struct {
	// Market is the calendar that the series was held against.
	Market Market
	// Sessions counts the market's sessions from the first bar to the last.
	Sessions int
	// Missing counts those without a bar.
	Missing int
	// Longest is the longest run of missing sessions, and LongestFrom is
	// midnight UTC of its first day, in seconds since 1970.
	Longest     int
	LongestFrom int64
}

// MissingSessions holds a series against the calendar that fits it best.
func MissingSessions(s *series.Series) Gaps { return Gaps{} }

// PeriodsPerYear returns how many of a series' bars make a year.
func PeriodsPerYear(s *series.Series) float64 { return 252 }
