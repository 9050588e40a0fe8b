package period

import (
	"maps"
	"slices"
	"strconv"
)

// Period is a stretch of days, or one day if it has no Start. Its Label may be known without them.
type Period struct {
	Label      string
	Start, End Day
}

// Calendar is a filer's fiscal calendar. Observe each phrase of a document, then Settle.
// The zero value knows of no fiscal year.
type Calendar struct {
	// YearEnd is the last day of one fiscal year, or 0.
	YearEnd Day
	// weekly is true if periods end on a weekday and not with a month.
	weekly bool
	// behind is true if a fiscal year is named for the year before the one it ends in.
	behind bool

	// seen counts the dates printed, ends those said to end a period, and named the years named alone.
	seen, ends map[Day]int
	named      map[int]int
	// closings remembers endOf, once the calendar is settled.
	closings map[month]Day
	// votes are for the month in which the fiscal year ends.
	votes                [12]int
	monthFirst, dayFirst bool
}

// drift is how many days a year of whole weeks can end from the end of its month.
const drift = 7

// Observe takes in a period that the document names.
func (c *Calendar) Observe(r Ref) {
	if c.seen == nil {
		c.seen, c.ends, c.named = map[Day]int{}, map[Day]int{}, map[int]int{}
	}
	c.monthFirst, c.dayFirst = c.monthFirst || r.Numeric == 'm' || r.SinceNumeric == 'm', c.dayFirst || r.Numeric == 'd' || r.SinceNumeric == 'd'
	if !r.HasDate() {
		c.named[r.Year]++
		return
	}
	day := c.lastDay(r)
	if day == 0 || r.Date.Day == 0 {
		return
	}
	if c.seen[day]++; !r.HasLength() || r.Since.Month > 0 {
		return
	}
	c.ends[day]++
	switch months := r.months(); {
	case r.Quarter > 0:
		c.votes[(int(day.nearestMonth())+12-3*r.Quarter)%12] += 2
	case months == 12:
		c.votes[day.nearestMonth()%12] += 3
	case r.Months == 6 || r.Months == 9 || r.Weeks == 26 || r.Weeks == 39:
		c.votes[(int(day.nearestMonth())+12-months)%12]++
	}
}

// Settle works out the fiscal year. The day yearEnd ends one, if the document says so
// outright, and latest ends the period reported on. Either may be 0.
func (c *Calendar) Settle(yearEnd, latest Day) {
	ragged, all := 0, 0
	for day, n := range c.ends {
		if all += n; !day.endsMonth() {
			ragged += n
		}
	}
	most := slices.Max(c.votes[:])
	if last := month(slices.Index(c.votes[:], most)); yearEnd == 0 && most > 0 {
		days := slices.Sorted(maps.Keys(c.seen))
		for _, day := range days {
			if day.nearestMonth()%12 == last && c.ends[day]*10+c.seen[day] >= c.ends[yearEnd]*10+c.seen[yearEnd] &&
				(c.ends[day] > 0 || day.endsMonth() || (ragged > 0 && (latest-day)%7 == 0)) {
				yearEnd = day
			}
		}
		if yearEnd == 0 && ragged == 0 {
			m := days[len(days)-1].nearestMonth()
			yearEnd = (m - (m-last)%12).end()
		}
	}
	if c.YearEnd = yearEnd; yearEnd == 0 {
		return
	}
	c.weekly, c.closings = ragged*5 > all || !yearEnd.endsMonth(), map[month]Day{}
	// A year that ends early in the next may go by either's name. A report speaks of its own year far more than of the next.
	if year, _ := c.place(max(latest, yearEnd)); yearEnd.nearestMonth()%12 < 3 {
		c.behind = c.named[year]*3 < c.named[year-1] && c.named[year-1] > 1
	}
}

// Name says that the fiscal year holding a day is called year.
func (c *Calendar) Name(day Day, year int) {
	if c.behind = false; c.YearEnd != 0 {
		ending, _ := c.place(day)
		c.behind = year == ending-1
	}
}

// months returns the length in months, to the nearest quarter if it is given in weeks.
func (r Ref) months() int {
	switch {
	case r.Quarter > 0:
		return 3
	case r.Half > 0:
		return 6
	case r.Weeks > 0:
		return (r.Weeks + 6) / 13 * 3
	}
	return r.Months
}

// place returns the fiscal year that holds a day, and how many of its months have passed.
func (c *Calendar) place(day Day) (year, months int) {
	m := day.nearestMonth()
	left := ((c.YearEnd.nearestMonth()-m)%12 + 12) % 12
	if year = int(m+left) / 12; c.behind {
		year--
	}
	return year, 12 - int(left)
}

// YearOf returns the fiscal year that holds a day, or its calendar year if no fiscal year is known.
func (c *Calendar) YearOf(day Day) int {
	if c.YearEnd == 0 {
		return day.Date().Year
	}
	year, _ := c.place(day)
	return year
}

// endOf returns the day on which the filer closes a month, or 0 if the document does not show it.
func (c *Calendar) endOf(m month) (best Day) {
	end := m.end()
	if !c.weekly {
		return end
	}
	if day, known := c.closings[m]; known {
		return day
	}
	for day := end - 2*drift; day <= end+2*drift; day++ {
		fits := ((day-c.YearEnd)%7 == 0 && day >= end-drift && day <= end+drift) || c.ends[day] > 0
		if fits && c.seen[day] > c.seen[best] {
			best = day
		}
	}
	if c.closings != nil {
		c.closings[m] = best
	}
	return best
}

// endIn returns the day on which so many months of a fiscal year have passed, or 0.
func (c *Calendar) endIn(year, months int) Day {
	if c.YearEnd == 0 {
		return 0
	}
	if c.behind {
		year++
	}
	return c.endOf(month(year*12) + c.YearEnd.nearestMonth()%12 - 12 + month(months))
}

// Closes reports whether a day ends a fiscal quarter.
func (c *Calendar) Closes(day Day) bool {
	if c.YearEnd == 0 {
		return false
	}
	_, months := c.place(day)
	return (c.weekly && c.ends[day] > 0) || (months%3 == 0 && c.endOf(day.nearestMonth()) == day)
}

// lastDay returns the date in r, or 0 if it lacks a year or could be read in two orders.
func (c *Calendar) lastDay(r Ref) Day {
	date := r.Date
	if r.Numeric == '?' && date.Month != date.Day {
		if c.monthFirst == c.dayFirst {
			return 0
		}
		if c.dayFirst {
			date.Month, date.Day = date.Day, date.Month
		}
	}
	if date.Year == 0 {
		if date.Year = r.Year; r.Fiscal && c.YearEnd != 0 && date.day() != 0 {
			date.Year += r.Year - c.YearOf(date.day())
		}
	}
	if date.Day == 0 && c.weekly && date.day() != 0 {
		return c.endOf(date.day().nearestMonth())
	}
	return date.day()
}

// Balance returns the day at which the period that r names ends.
func (c *Calendar) Balance(r Ref) Period {
	p := c.Flow(r)
	if p.End == 0 {
		return p
	}
	at := c.At(p.End)
	if at.Label == "" && c.YearEnd == 0 {
		at.Label = p.Label
	}
	return at
}

// At returns a day with the label of the year or quarter that it closes.
func (c *Calendar) At(day Day) Period {
	p := Period{End: day}
	if day != 0 && c.Closes(day) {
		year, months := c.place(day)
		if p.Label = label(year, months, 3); months == 12 {
			p.Label = label(year, 12, 12)
		}
	}
	return p
}

// Flow returns the period that r names. A date without a length gives no Start.
func (c *Calendar) Flow(r Ref) Period {
	length := r.months()
	if !r.HasDate() {
		return c.byName(r, length)
	}
	end := c.lastDay(r)
	if end == 0 {
		return Period{}
	}
	if r.ToDate && c.YearEnd != 0 {
		_, length = c.place(end)
	}
	var start Day
	switch {
	case r.Since.Month > 0:
		since := r.Since
		if since.Year == 0 {
			if since.Year = end.Date().Year; since.day() > end {
				since.Year--
			}
		}
		if start = c.lastDay(Ref{Date: since, Numeric: r.SinceNumeric}); start == 0 {
			return Period{}
		}
	case r.Weeks > 0:
		start = end - Day(7*r.Weeks) + 1
	case length > 0:
		start = c.startOf(end, length)
	}
	if start == 0 || start > end {
		return c.At(end)
	}
	p := c.Between(start, end)
	if p.Label == "" && r.Year > 0 && r.Quarter+r.Half > 0 {
		p.Label = c.byName(r, length).Label
	}
	return p
}

// byName returns a period that is named by its fiscal year and not by a date.
func (c *Calendar) byName(r Ref, length int) Period {
	passed := 3*r.Quarter + 6*r.Half
	switch {
	case r.Year == 0 || r.ToDate:
		return Period{}
	case length == 0:
		length, passed = 12, 12
	case passed == 0 && length == 3:
		// "Three months" of a year does not say which.
		return Period{}
	case passed == 0:
		passed = length
	}
	p := Period{Label: label(r.Year, passed, length), End: c.endIn(r.Year, passed)}
	if p.End != 0 {
		p.Start = c.startOf(p.End, length)
	}
	return p
}

// startOf returns the first day of so many months.
func (c *Calendar) startOf(end Day, months int) Day {
	before := end.nearestMonth() - month(months)
	if !c.weekly && end.endsMonth() {
		return before.end() + 1
	}
	if day := c.endOf(before); c.weekly && day != 0 {
		return day + 1
	}
	return end - Day((months*13+1)/3*7) + 1
}

// Between returns the period of these days, with its label if it is a year or a usual part of one.
func (c *Calendar) Between(start, end Day) Period {
	p := Period{Start: start, End: end}
	days := int(end-start) + 1
	quarters := (days + 45) / 91
	// Some filers have quarters of 12 and 16 weeks, and a year may have a week more.
	least, most := -7*quarters, 28
	if quarters == 4 {
		least, most = 0, 7
	}
	if off := days - quarters*91; quarters < 1 || quarters > 4 || (off < -3 || off > 3) && (days%7 != 0 || off < least || off > most) {
		return p
	}
	if c.YearEnd == 0 {
		if quarters == 4 {
			p.Label = label(int(end.nearestMonth())/12, 12, 12)
		}
		return p
	}
	if year, months := c.place(end); months%3 == 0 || c.weekly {
		p.Label = label(year, months, 3*quarters)
	}
	return p
}

// label names the period of a length that ends when so many months of a fiscal year have passed.
func label(year, passed, length int) string {
	name, quarter := strconv.Itoa(year), (passed+1)/3
	switch {
	case length == 12 && quarter == 4:
		return "FY" + name
	case length == 9 && quarter == 3:
		return "9M " + name
	case length == 6 && (quarter == 2 || quarter == 4):
		return "H" + strconv.Itoa(quarter/2) + " " + name
	case length == 3 && quarter > 0:
		return "Q" + strconv.Itoa(quarter) + " " + name
	}
	return ""
}
