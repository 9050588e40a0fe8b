package reason

import (
	"fmt"
	"strconv"
	"strings"

	"assay/internal/documents/library"
	"assay/internal/extract/period"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// When is a period as someone asks for it. The zero value names none.
type When struct {
	library.Period
	// Months is the length of a period that is given by its last day.
	Months int
	// Month is set, as YYYY-MM, where only the month of the last day is given.
	Month string
	// Near lets the last day be some days off, as that of a year of weeks is from year to year.
	Near bool
	// Calendar says that the label's year is the one that holds most of the period, and not the filer's.
	Calendar bool
	// Latest is "year", "quarter" or "any" for the latest such period.
	Latest string
}

// nearDays is how far a year of 52 or 53 weeks ends from its anniversary.
const nearDays = 8

// whenOf returns the period that some words name, and false if they leave it open.
func whenOf(r period.Ref) (w When, ok bool) {
	w.Months = r.Months
	if r.Weeks > 0 {
		w.Months = library.Period{Start: "2001-01-01", End: string(verb.Day("2001-01-01").Add(7*r.Weeks - 1))}.Months()
	}
	part := map[int]string{0: "FY", 12: "FY", 6: "H1", 9: "9M"}[w.Months]
	switch {
	case r.Quarter > 0:
		part, w.Months = "Q"+strconv.Itoa(r.Quarter), 3
	case r.Half > 0:
		part, w.Months = "H"+strconv.Itoa(r.Half), 6
	}
	if r.HasDate() && r.Date.Year == 0 {
		r.Date.Year = r.Year
	}
	switch {
	case r.Numeric == '?' && r.Date.Day != r.Date.Month, r.ToDate && r.Quarter > 0, !r.HasYear():
		return w, false
	case r.Since.Month > 0:
		w.Start, w.End = period.Ref{Date: r.Since}.Day().String(), r.Day().String()
		return w, w.Start != "" && w.End != ""
	case r.HasDate() && r.Date.Day == 0:
		w.Month = fmt.Sprintf("%d-%02d", r.Date.Year, r.Date.Month)
		return w, true
	case r.HasDate():
		w.End = r.Day().String()
		return w, w.End != "" && !r.ToDate
	}
	return When{Period: library.Period{Label: library.Label(part, r.Year)}}, part != "" && !r.ToDate
}

// ParseWhen reads a coordinate's period: a label, an ISO day, start/end, or "latest".
func ParseWhen(text string) (When, error) {
	if text = strings.TrimSpace(text); text == "" {
		return When{}, nil
	}
	s := newSentence(text)
	s.findPeriods()
	if len(s.periods) != 1 || s.doubt != "" || len(s.residue()) > 0 {
		return When{}, fault.Invalid("invalid_period",
			"%s is not a period. Give a label such as FY2023 or Q1 2024, a day such as 2023-12-31, or start/end.", fault.Quote(text)).At("period")
	}
	return s.periods[0], nil
}

// Given reports whether a period was named.
func (w When) Given() bool { return w != When{} }

const byCalendar = "Companies are compared by the calendar year that holds most of each one's year; ask of one alone for its own fiscal year."

// alignedFor returns a year as the calendar's if it is asked of several entities, which end their years in different months.
func (w When) alignedFor(entities []*library.Entity) When {
	w.Calendar = w.Calendar || len(entities) > 1 && w.Part() == "FY"
	return w
}

// holdsMostOf reports whether a period is the filer's year that lies most in this calendar year. A balance goes with the year that it closes.
func (w When) holdsMostOf(p library.Period) bool {
	if p.Balance() && p.Part() == "FY" {
		p.Start = When{Period: p}.Back(1).End
	}
	return p.Months() == 12 && p.CalendarYear() == w.Year() || p.End == "" && p.Label == w.Label
}

// Back returns the same period some years before.
func (w When) Back(years int) When {
	shift := func(day string) string {
		if day == "" {
			return ""
		}
		return string(verb.DayOf(verb.Day(day).Start().AddDate(-years, 0, 0)))
	}
	switch {
	case years == 0:
	case w.Month != "":
		w.Month = shift(w.Month + "-01")[:len(w.Month)]
	case w.End != "":
		if w.Start != "" {
			w.Months = w.Period.Months()
		}
		w.Period, w.Near = library.Period{End: shift(w.End)}, true
	case w.Label != "":
		w.Label = library.Label(w.Part(), w.Year()-years)
	}
	return w
}

// yearAfter reports whether this is another period a year later.
func (w When) yearAfter(earlier When) bool {
	back := w.Back(1)
	if back.End != "" && earlier.End != "" {
		return library.DaysApart(back.End, earlier.End) <= nearDays
	}
	return back.order() == earlier.order()
}

// order is a text by which periods of one kind sort in time.
func (w When) order() string {
	if w.End != "" || w.Month != "" {
		return w.End + w.Month
	}
	return strconv.Itoa(w.Year()) + "-" + strings.Replace(w.Part(), "FY", "Q4", 1)
}

// matches reports whether a fact's period is this one. A flow is known to be measured over a period.
func (w When) matches(p library.Period, flow bool) bool {
	switch {
	case w.Months > 0 && (p.Start != "" && p.Months() != w.Months || flow && p.Start == "" && w.Months != 12):
		return false
	case w.Month != "":
		return strings.HasPrefix(p.End, w.Month)
	case w.Near:
		return p.End != "" && library.DaysApart(p.End, w.End) <= nearDays
	case w.End == "" && flow:
		return p.Label == w.Label
	}
	return w.Matches(p)
}

func (w When) String() string {
	end := w.End + w.Month
	switch {
	case w.Latest != "":
		return "latest"
	case w.Calendar:
		return "calendar " + strconv.Itoa(w.Year())
	case w.Months > 1 && w.Start == "":
		return fmt.Sprintf("%d months ended %s", w.Months, end)
	case w.Month != "":
		return end
	}
	return w.Period.String()
}

// WhenOf returns what asks for exactly a fact's period.
func WhenOf(p library.Period) When {
	if p.Label != "" {
		return When{Period: library.Period{Label: p.Label}}
	}
	return When{Period: p}
}
