package library

import (
	"strconv"
	"strings"
	"time"

	"assay/internal/platform/verb"
)

// Period is when a fact applies. Any part may be empty.
type Period struct {
	// Label is the filer's own: FY2023, Q1 2024, H1 2024 or 9M 2024.
	Label string
	// Start and End are ISO days, both included. A balance has no Start.
	Start, End string
}

// Balance reports whether the period is known to be a single day.
func (p Period) Balance() bool { return p.Start == "" && p.End != "" }

// Days returns the period's length, or 0 without both dates.
func (p Period) Days() int {
	if p.Start == "" || p.End == "" {
		return 0
	}
	return DaysBetween(p.Start, p.End) + 1
}

// DaysBetween returns how many days one ISO day is after another.
func DaysBetween(from, to string) int {
	return int(verb.Day(to).Start().Sub(verb.Day(from).Start()) / (24 * time.Hour))
}

// DaysApart returns how many days lie from the earlier of two ISO days to the later.
func DaysApart(a, b string) int { return DaysBetween(min(a, b), max(a, b)) }

// Months returns the period's length in whole months, or 0 without both dates. Quarters of 12 to 17 weeks count as three.
func (p Period) Months() int {
	days := p.Days()
	if days >= 77 && days <= 120 {
		return 3
	}
	return (days*12 + 182) / 365
}

// Year returns the year of the label, or 0.
func (p Period) Year() int {
	year, _ := strconv.Atoi(p.Label[max(0, len(p.Label)-4):])
	return year
}

// Part returns the label without its year, such as FY or Q1.
func (p Period) Part() string { return strings.TrimSpace(p.Label[:max(0, len(p.Label)-4)]) }

// Label returns the label of a part of a fiscal year.
func Label(part string, year int) string {
	if part == "FY" {
		return part + strconv.Itoa(year)
	}
	return part + " " + strconv.Itoa(year)
}

// closers holds, for each part of a year, the part whose label the balance at its end carries.
var closers = map[string]string{"Q4": "FY", "H1": "Q2", "H2": "FY", "9M": "Q3"}

// ClosingLabel returns the label of the balance at the period's end.
func (p Period) ClosingLabel() string {
	if part, ok := closers[p.Part()]; ok {
		return Label(part, p.Year())
	}
	return p.Label
}

// CalendarYear returns the year that holds most of the period, or 0 without dates.
func (p Period) CalendarYear() int {
	if p.End == "" {
		return 0
	}
	return verb.Day(p.End).Add(-p.Days() / 2).Start().Year()
}

func (p Period) String() string {
	switch {
	case p.Label != "":
		return p.Label
	case p.Start != "":
		return p.Start + "/" + p.End
	}
	return p.End
}

// startSlack is how many days two starts of one period can differ by, since a year of weeks seldom prints its start.
const startSlack = 7

// Matches reports whether a fact's period is the one asked for. A bare end matches any period that ends then.
func (p Period) Matches(fact Period) bool {
	switch {
	case p.End == "":
		return p.Label == "" || fact.Label == p.Label || fact.Balance() && fact.Label == p.ClosingLabel()
	case fact.End != p.End:
		return false
	}
	return p.Start == "" || fact.Start != "" && DaysApart(p.Start, fact.Start) <= startSlack
}
