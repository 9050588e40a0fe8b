package calendar

import (
	"slices"
	"time"

	"assay/internal/engine/series"
)

// Market is a calendar of trading days.
type Market string

// The markets. Weekdays and EveryDay have no holidays.
const (
	NYSE     Market = "NYSE"
	NSE      Market = "NSE"
	Weekdays Market = "weekdays"
	EveryDay Market = "every day"
)

// Knows reports whether the market's holidays are known for a year. In any other
// year, every weekday is taken for a session.
func (m Market) Knows(year int) bool {
	switch m {
	case NYSE:
		return year >= firstNYSEYear
	case NSE:
		return nseHolidays[year] != nil
	}
	return true
}

// IsSession reports whether the market holds a regular session on the day of a
// time, given in seconds since 1970 on the market's own clock.
func (m Market) IsSession(local int64) bool {
	t := time.Unix(local, 0).UTC()
	switch day := t.Weekday(); {
	case m == EveryDay:
		return true
	case day == time.Saturday || day == time.Sunday:
		return false
	case m == NYSE:
		return !m.Knows(t.Year()) || !isNYSEHoliday(t)
	case m == NSE:
		return !slices.Contains(nseHolidays[t.Year()], monthDay(t))
	}
	return true
}

// Gaps describes the sessions on which a series has no bar. For weekly and
// monthly bars a session is a week or a month.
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
	// Unsure counts the Missing that may be holidays Assay does not know: those
	// in runs of up to four weekdays, on a market or in a year without a table.
	Unsure int
}

// MissingSessions holds a series against the calendar that fits it best. Bars of
// several days, weeks or months have no sessions to count.
func MissingSessions(s *series.Series) Gaps {
	count, unit := splitInterval(s.Interval)
	period := periodOf(unit)
	days, _ := period.split(s)
	switch {
	case len(days) == 0 || s.Clock == series.Day && count > 1:
		return Gaps{Market: Weekdays}
	case period != Daily || tradesAllWeek(days):
		return EveryDay.gaps(days, period)
	}
	// An exchange fits if the series is shut on nine in ten of its holidays.
	plain := Weekdays.gaps(days, Daily)
	best := plain
	for _, market := range []Market{NYSE, NSE} {
		g := market.gaps(days, Daily)
		holidays, observed := plain.Sessions-g.Sessions, plain.Missing-g.Missing
		if g.Missing < best.Missing && 10*observed >= 9*holidays {
			best = g
		}
	}
	return best
}

// gaps counts the periods that begin with a session and hold none of days.
func (m Market) gaps(days []int64, period Period) Gaps {
	const longestHoliday = 4
	g := Gaps{Market: m}
	run, from := 0, int64(0)
	for start := days[0] * series.DaySeconds; len(days) > 0; {
		end := period.Next(start)
		traded, _ := slices.BinarySearch(days, end/series.DaySeconds)
		days = days[traded:]
		if m.IsSession(start) {
			g.Sessions++
			if traded == 0 {
				if run == 0 {
					from = start
				}
				run++
			}
		}
		if traded > 0 && run > 0 {
			g.Missing += run
			if run > g.Longest {
				g.Longest, g.LongestFrom = run, from
			}
			if run <= longestHoliday && (m == Weekdays || !m.Knows(time.Unix(from, 0).UTC().Year())) {
				g.Unsure += run
			}
			run = 0
		}
		start = end
	}
	return g
}
