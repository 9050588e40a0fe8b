package sheet

import (
	"bytes"
	"math"
)

// Order is the order of the fields of a date that is all numbers.
type Order string

// The orders.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
	YearFirst  Order = "ymd"
)

var orders = [...]Order{DayFirst, MonthFirst, YearFirst}

const (
	// settledAfter is how many dates of one plain kind settle a column.
	settledAfter = 64
	// Spreadsheet serials count days from the end of 1899, or from 1904.
	serialOf1970, serialsTo1904 = 25569, 1462
	// Serials outside 1908 to 2119 are more likely row numbers or prices.
	leastSerial, greatestSerial = 3000, 80000
	// leastEpoch is March 1973 in seconds. A column of Unix times reaches at least that far from 1970.
	leastEpoch = 1e8
)

// DateFormat reads the cells of one column of dates. DateColumn finds it.
type DateFormat struct {
	// Order is that of dates such as 01/02/2024. If it is empty, only those that fit one order are read.
	Order Order
	// ThisYear places two-digit years: none is later than next year.
	ThisYear int
	// Date1904 is Sheet.Date1904.
	Date1904 bool

	// perSecond is the unit of a column of Unix times, and otherwise zero.
	perSecond int64
	serials   bool
}

// Written reports whether the dates are written out, and not counted from an epoch.
func (f *DateFormat) Written() bool { return f.perSecond == 0 && !f.serials }

// Stamp reads a cell.
func (f *DateFormat) Stamp(cell []byte) (Stamp, bool) {
	if !f.Written() {
		return f.counted(cell)
	}
	if stamp, n := plainStamp(cell); n > 0 && n == len(cell) {
		return stamp, true
	}
	w, ok := readWritten(cell)
	if !ok {
		return Stamp{}, false
	}
	day, ok := f.day(&w, f.Order)
	if f.Order == "" && w.needsOrder() {
		dayFirst, isDayFirst := f.day(&w, DayFirst)
		day, ok = f.day(&w, MonthFirst)
		if isDayFirst {
			day, ok = dayFirst, !ok || day == dayFirst
		}
	}
	w.clock.Local += day
	return w.clock, ok
}

func (w *written) needsOrder() bool { return w.digits[0] != 4 && w.named < 0 }

// day returns the midnight of a date read in an order, which counts only where the date leaves a choice.
func (f *DateFormat) day(w *written, order Order) (int64, bool) {
	year, month, day := 2, 1, 0
	switch {
	case w.named == 0, w.needsOrder() && order == MonthFirst:
		month, day = 0, 1
	case w.digits[0] == 4, order == YearFirst && w.digits[2] != 4:
		year, day = 0, 2
	case w.needsOrder() && order != DayFirst:
		return 0, false
	}
	fullYear := w.fields[year]
	if w.digits[year] == 2 {
		latest := f.ThisYear + 1
		fullYear = latest - ((latest-fullYear)%100+100)%100
	}
	return midnight(fullYear, w.fields[month], w.fields[day])
}

// count reads a cell that is one signed number. Its whole part is exact, as nanoseconds need.
func count(cell []byte) (whole int64, fraction float64, ok bool) {
	s := scanner{cell}
	negative := s.take("-")
	n := s.digitsAhead()
	if n == 0 || n > 19 || (n == 19 && s.rest[0] == '9') {
		return 0, 0, false
	}
	for _, c := range s.rest[:n] {
		whole = whole*10 + int64(c-'0')
	}
	if s.rest = s.rest[n:]; s.take(".,") {
		digits, places := s.number(9)
		fraction, s.rest = float64(digits)/float64(powersOfTen[places]), s.rest[s.digitsAhead():]
	}
	if negative {
		whole, fraction = -whole, -fraction
	}
	if len(s.rest) == 0 {
		return whole, fraction, true
	}
	// A spreadsheet may have put thousands marks in a Unix time.
	for _, mark := range [...]Mark{Point, Comma} {
		if value, ok := mark.Number(cell); ok && value >= leastEpoch && value < 1<<53 && isDigit(cell[len(cell)-1]) && !bytes.ContainsAny(cell, "eE") {
			return int64(value), 0, true
		}
	}
	return 0, 0, false
}

func (f *DateFormat) counted(cell []byte) (Stamp, bool) {
	whole, fraction, ok := count(cell)
	if f.serials {
		ok = ok && whole >= leastSerial && whole <= greatestSerial
		if f.Date1904 {
			whole += serialsTo1904
		}
		stamp := Stamp{Local: (whole-serialOf1970)*daySeconds + int64(math.Round(fraction*daySeconds))}
		if fraction != 0 {
			stamp.Kind = WallTime
		}
		return stamp, ok
	}
	unit := f.perSecond
	// Binance went from milliseconds to microseconds, and joined files hold both.
	if own := epochUnit(whole); (unit == 1e3 || unit == 1e6) && (own == 1e3 || own == 1e6) && modern(whole) {
		unit = own
	}
	const secondsInYear = 365.25 * daySeconds
	seconds := whole / unit
	return Stamp{Local: seconds, Kind: ZonedTime},
		ok && seconds > (firstYear-1970)*secondsInYear && seconds < (lastYear-1970)*secondsInYear
}

// epochUnit returns the counts in a second that put a Unix time within some centuries of 1970.
func epochUnit(value int64) int64 {
	unit := int64(1)
	for unit < 1e9 && max(value, -value)/unit >= 1e10 {
		unit *= 1000
	}
	return unit
}

// modern reports whether a Unix time of any unit is between 2001 and 2096, where its size shows its unit.
func modern(value int64) bool {
	seconds := value / epochUnit(value)
	return seconds >= 1e9 && seconds < 4e9
}
