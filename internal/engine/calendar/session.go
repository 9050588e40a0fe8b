package calendar

import (
	"slices"

	"assay/internal/engine/series"
)

// longestRest is how long after their last bar shares may be resting, and not missing: an Easter weekend.
const longestRest = 5 * series.DaySeconds

// FindSessions notes the dates on which some of the series that were joined trade all week,
// while all the others rest for a night, a weekend or a holiday.
func (u *Union) FindSessions(all []*series.Series) {
	if len(all) == 1 || u.Dates.Interval.Seconds() > series.DaySeconds {
		return
	}
	days, _ := Daily.split(u.Dates)
	if _, to := weekends(days); to == 0 {
		return
	}
	open := make([]bool, u.Dates.Len())
	for i, s := range all {
		// One that skips no date never rests.
		if u.Members[i].dates != nil && !TradesAllWeek(s) {
			for bar := range s.Len() {
				open[u.Members[i].Date(bar)] = true
			}
		}
	}
	latest := slices.Index(open, true)
	u.sessions = make([]int32, len(open))
	for date := range open {
		if open[date] {
			latest = date
		}
		if u.sessions[date] = int32(date); 0 <= latest && latest < date && u.Dates.Time[date]-u.Dates.Time[latest] < longestRest {
			u.sessions[date] = int32(latest)
		}
	}
}

// Session returns a date itself, or if FindSessions found shares resting on it, the last date on which they traded.
func (u *Union) Session(date int) int {
	if u.sessions == nil {
		return date
	}
	return int(u.sessions[date])
}

// IsCurrent reports whether a member's latest bar stands for it on a date: if it is of that date's session,
// or for intraday bars of the same day, since markets close at different hours.
func (u *Union) IsCurrent(m *Member, date int) bool {
	bar, session := m.Latest(date), u.Session(date)
	return bar >= 0 && (m.Date(bar) >= session || dayOf(u.Dates.Local(m.Date(bar))) == dayOf(u.Dates.Local(session)))
}
