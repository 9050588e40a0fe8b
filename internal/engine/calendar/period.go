// Package calendar knows when bars fall: how several series line up, how many
// bars make a year, where periods begin, and when exchanges are closed.
package calendar

import (
	"time"

	"assay/internal/engine/series"
)

const daysPerWeek = 7

// Period is how often a portfolio is rebalanced.
type Period string

// The periods. A week begins on Monday.
const (
	Daily     Period = "daily"
	Weekly    Period = "weekly"
	Monthly   Period = "monthly"
	Quarterly Period = "quarterly"
	Yearly    Period = "yearly"
)

// Periods lists the periods, shortest first.
func Periods() []Period { return []Period{Daily, Weekly, Monthly, Quarterly, Yearly} }

// Next returns the start of the period after the one that holds a time. Both
// are seconds since 1970 on the market's own clock.
func (p Period) Next(local int64) int64 {
	day := dayOf(local)
	months := time.Month(1)
	switch p {
	case Daily:
		return (day + 1) * series.DaySeconds
	case Weekly:
		sinceMonday := (weekday(day) + daysPerWeek - time.Monday) % daysPerWeek
		return (day + daysPerWeek - int64(sinceMonday)) * series.DaySeconds
	case Quarterly:
		months = 3
	case Yearly:
		months = 12
	}
	year, month, _ := time.Unix(local, 0).UTC().Date()
	return time.Date(year, month-(month-1)%months+months, 1, 0, 0, 0, 0, time.UTC).Unix()
}

// dayOf returns the days since 1970 of a time, rounding down before 1970 too.
func dayOf(seconds int64) int64 { return series.DayOf(seconds) / series.DaySeconds }

func weekday(day int64) time.Weekday {
	return time.Weekday(((day+int64(time.Thursday))%daysPerWeek + daysPerWeek) % daysPerWeek)
}
