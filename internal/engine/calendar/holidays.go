package calendar

import (
	"slices"
	"time"
)

// firstNYSEYear is the first year after the exchange stopped closing for elections.
const firstNYSEYear = 1981

// nyseClosures are the days that no rule foretells: storms, days of mourning and
// September 2001.
var nyseClosures = map[int][]int{
	1985: {927},
	1994: {427},
	2001: {911, 912, 913, 914},
	2004: {611},
	2007: {102},
	2012: {1029, 1030},
	2018: {1205},
	2025: {109},
}

// nseHolidays are the weekdays without a regular session. Most follow lunar
// calendars and are announced each December, so there is no rule to extend them.
// The hour of trading on Diwali is not a regular session.
var nseHolidays = map[int][]int{
	2019: {304, 321, 417, 419, 429, 501, 605, 812, 815, 902, 910, 1002, 1008, 1021, 1028, 1112, 1225},
	2020: {221, 310, 402, 406, 410, 414, 501, 525, 1002, 1116, 1130, 1225},
	2021: {126, 311, 329, 402, 414, 421, 513, 721, 819, 910, 1015, 1104, 1105, 1119},
	2022: {126, 301, 318, 414, 415, 503, 809, 815, 831, 1005, 1024, 1026, 1108},
	2023: {126, 307, 330, 404, 407, 414, 501, 629, 815, 919, 1002, 1024, 1114, 1127, 1225},
	2024: {122, 126, 308, 325, 329, 411, 417, 501, 520, 617, 717, 815, 1002, 1101, 1115, 1120, 1225},
	2025: {226, 314, 331, 410, 414, 418, 501, 815, 827, 1002, 1021, 1022, 1105, 1225},
	2026: {115, 126, 303, 326, 331, 403, 414, 501, 528, 626, 914, 1002, 1020, 1110, 1124, 1225},
}

// monthDay writes a day as the tables do: 704 is the 4th of July.
func monthDay(t time.Time) int {
	_, month, day := t.Date()
	return 100*int(month) + day
}

// isNYSEHoliday reports whether the exchange is closed on a weekday.
func isNYSEHoliday(t time.Time) bool {
	year, date, day := t.Year(), monthDay(t), t.Weekday()
	// A holiday on a weekend moves to the nearest weekday, but not into the year before.
	fixed := func(holiday int) bool {
		return date == holiday || date == holiday+1 && day == time.Monday || date == holiday-1 && day == time.Friday
	}
	firstFrom := func(want time.Weekday, from int) bool {
		return day == want && date >= from && date < from+daysPerWeek
	}
	return fixed(101) ||
		year >= 1998 && firstFrom(time.Monday, 115) || // Martin Luther King Jr. Day
		firstFrom(time.Monday, 215) || // Washington's Birthday
		day == time.Friday && t.YearDay() == easter(year).YearDay()-2 ||
		firstFrom(time.Monday, 525) || // Memorial Day
		year >= 2022 && fixed(619) ||
		fixed(704) ||
		firstFrom(time.Monday, 901) || // Labor Day
		firstFrom(time.Thursday, 1122) || // Thanksgiving
		fixed(1225) ||
		slices.Contains(nyseClosures[year], date)
}

// easter returns the first Sunday after the church's full moon of spring.
func easter(year int) time.Time {
	cycle, century := year%19, year/100
	moon := (19*cycle + 15 + century - century/4 - (8*century+13)/25) % 30
	if moon == 29 || moon == 28 && cycle > 10 {
		moon--
	}
	full := time.Date(year, time.March, 21+moon, 0, 0, 0, 0, time.UTC)
	return full.AddDate(0, 0, daysPerWeek-int(full.Weekday()))
}
