package sheet

import "assay/internal/platform/fault"

// DateColumn settles how a column writes its dates. Set the exported fields of Format, then Observe each cell.
type DateColumn struct {
	Format DateFormat

	// These count the cells of each kind.
	written, serials, epochs, modern int
	greatest                         int64
	// doubt is the first date that needs an order, and fits tells how each order takes all such dates.
	doubt     string
	doubtLine int
	fits      [len(orders)]fit
	// daysDiffer is true once a date is another day with its day and month swapped.
	daysDiffer bool
	// parted is true once such a date had separators.
	parted bool
	// notMonths is true once a date cannot be a year and a month, as 202001 can.
	notMonths bool
}

// Observe takes in a cell, and reports whether more can change the result. A
// cell that is not a date says nothing.
func (c *DateColumn) Observe(cell []byte, line int) (more bool) {
	whole, _, isCount := count(cell)
	w, ok := readWritten(cell)
	switch {
	case ok && !w.needsOrder():
		if _, ok = c.Format.day(&w, c.Format.Order); ok {
			c.written++
		}
	case ok:
		ok = c.observeOrder(&w, cell, line)
	}
	switch {
	case ok || !isCount:
	case whole >= leastSerial && whole <= greatestSerial:
		c.serials++
	case max(whole, -whole) >= leastEpoch:
		c.epochs, c.greatest = c.epochs+1, max(c.greatest, whole, -whole)
		if modern(whole) {
			c.modern++
		}
	}
	if c.serials >= settledAfter || c.modern >= settledAfter {
		return false
	}
	return c.written < settledAfter || (c.doubt != "" && c.Format.Order == "" && len(c.possible()) > 1)
}

func (c *DateColumn) observeOrder(w *written, cell []byte, line int) bool {
	var days [len(orders)]int64
	var fits [len(orders)]bool
	for i, order := range orders {
		days[i], fits[i] = c.Format.day(w, order)
	}
	if fits == [len(orders)]bool{} {
		return false
	}
	for i := range orders {
		c.fits[i].add(days[i], fits[i])
	}
	c.parted = c.parted || !isDigit(cell[min(2, len(cell)-1)])
	if differs := days[0] != days[1]; c.doubt == "" || (differs && !c.daysDiffer) {
		c.doubt, c.doubtLine, c.daysDiffer = string(cell), line, differs
	}
	c.notMonths = c.notMonths || len(cell) != 6 || (w.fields[0] != 19 && w.fields[0] != 20) || w.fields[2] > 12
	c.written++
	return true
}

// possible returns the indexes of the orders that fit the most dates.
func (c *DateColumn) possible() []int {
	least := min(c.fits[0].failed, c.fits[1].failed, c.fits[2].failed)
	indexes := make([]int, 0, len(orders))
	for i, fit := range c.fits {
		if fit.failed == least {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Dates returns how many of the cells were dates.
func (c *DateColumn) Dates() int { return max(c.written, c.serials, c.epochs) }

// Settle returns the format of most of the cells. It refuses, as
// ambiguous_dates, a column that reads as well in two orders.
func (c *DateColumn) Settle() (DateFormat, error) {
	format := c.Format
	switch c.Dates() {
	case c.written:
	case c.serials:
		format.serials = true
		return format, nil
	default:
		format.perSecond = epochUnit(c.greatest)
		return format, nil
	}
	if format.Order != "" || c.doubt == "" {
		return format, nil
	}
	possible := c.possible()
	if last := len(possible) - 1; last > 0 && orders[possible[last]] == YearFirst {
		years, others := c.fits[possible[last]], []fit{c.fits[possible[0]], c.fits[possible[last-1]]}
		switch {
		case others[0].beats(years) || others[1].beats(years):
			possible = possible[:last]
		// With separators, a year of two digits seldom comes first, so the rows' order must show it too.
		case years.beats(others[0]) && years.beats(others[1]) && (!c.parted || years.turns() < min(others[0].turns(), others[1].turns())):
			possible = possible[last:]
		}
	}
	same := len(possible) == 2 && orders[possible[1]] == MonthFirst && !c.daysDiffer
	if (len(possible) > 1 && !same) || !c.notMonths {
		return format, fault.Invalid("ambiguous_dates",
			"Line %d: the date %s can be read in more than one order, and no other row settles which. "+
				"Set date_order (--date-order) to dmy, mdy or ymd.", c.doubtLine, fault.Quote(c.doubt)).
			At("date_order").With("line", c.doubtLine)
	}
	format.Order = orders[possible[0]]
	return format, nil
}

// fit tells how a column's dates read in one order.
type fit struct {
	read, failed, rises, falls int
	first, last, previous      int64
}

func (f *fit) add(day int64, ok bool) {
	switch {
	case !ok:
		f.failed++
		return
	case f.read == 0:
		f.first, f.last = day, day
	case day > f.previous:
		f.rises++
	case day < f.previous:
		f.falls++
	}
	f.read, f.first, f.last, f.previous = f.read+1, min(f.first, day), max(f.last, day), day
}

// turns counts the steps against the column's direction.
func (f fit) turns() int { return min(f.rises, f.falls) }

// beats reports whether another reading is ruled out. Taking days for two-digit
// years scatters the dates over decades, and puts them in no better order.
func (f fit) beats(other fit) bool {
	const margin = 300 * daySeconds
	return other.last-other.first >= 2*(f.last-f.first)+margin && other.turns() >= f.turns()
}
