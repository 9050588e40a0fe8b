// Package period reads dates and periods as documents write them, and places
// them in a filer's fiscal calendar.
package period

import "time"

// Day counts days from the start of year 1. Zero is no day.
type Day int32

const (
	secondsADay = 86_400
	// unixDay is 1 January 1970.
	unixDay = 719_163
	// SerialEpoch is the day from which spreadsheets count, 30 December 1899.
	SerialEpoch Day = unixDay - 25_569
)

// Date is a date of which any part may be unsaid, and so zero.
type Date struct{ Year, Month, Day int }

// day returns the date as a Day, or 0 if it has no year or month or does not exist.
// A month without a day stands for its last.
func (d Date) day() Day {
	if d.Year == 0 || d.Month == 0 {
		return 0
	}
	last := month(d.Year*12 + d.Month - 1).end()
	if d.Day == 0 {
		return last
	}
	if day := month(d.Year*12+d.Month-2).end() + Day(d.Day); day <= last {
		return day
	}
	return 0
}

// ParseDay reads an ISO 8601 date, and returns 0 for anything else.
func ParseDay(text string) Day {
	t, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return 0
	}
	return dayOf(t)
}

func dayOf(t time.Time) Day { return Day(t.Unix()/secondsADay + unixDay) }

func (d Day) time() time.Time { return time.Unix(int64(d-unixDay)*secondsADay, 0).UTC() }

// Date returns the day's year, month and day.
func (d Day) Date() Date {
	y, m, day := d.time().Date()
	return Date{y, int(m), day}
}

// String returns the day in ISO 8601, or "" for no day.
func (d Day) String() string {
	if d == 0 {
		return ""
	}
	return d.time().Format(time.DateOnly)
}

func (d Day) endsMonth() bool { return (d + 1).Date().Day == 1 }

// month counts months from January of year 0.
type month int

// nearestMonth returns the month whose end is nearest, which is the one that a year of 52 weeks stands for.
func (d Day) nearestMonth() month {
	date := (d - 15).Date()
	return month(date.Year*12 + date.Month - 1)
}

func (m month) end() Day {
	return dayOf(time.Date(int(m)/12, time.Month(int(m)%12+2), 0, 0, 0, 0, 0, time.UTC))
}
