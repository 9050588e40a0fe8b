package sheet

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// StampKind says how much of a time a cell gives.
type StampKind uint8

// The kinds of stamp.
const (
	// DayOnly is a date without a time.
	DayOnly StampKind = iota
	// WallTime is a date and time without an offset from UTC.
	WallTime
	// ZonedTime is an instant.
	ZonedTime
)

// Stamp is a date or a time, to the second, as a cell gives it.
type Stamp struct {
	// Local is the date and time as written, in seconds since 1970.
	Local int64
	// Offset is the seconds east of UTC of a ZonedTime.
	Offset int32
	Kind   StampKind
}

const (
	daySeconds = 86400
	// Dates outside these years are mistakes.
	firstYear, lastYear = 1700, 2199
)

var (
	monthDays  = [13]int{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	daysBefore = [13]int{0, 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334}
)

// midnight returns the start of a date in seconds since 1970, if there is such a date.
func midnight(year, month, day int) (int64, bool) {
	if year < firstYear || year > lastYear || month < 1 || month > 12 || day < 1 {
		return 0, false
	}
	if day > monthDays[month] && (month != 2 || day != 29 || year%4 != 0 || (year%100 == 0 && year%400 != 0)) {
		return 0, false
	}
	// Leap days are counted up to this year, or up to the last before March.
	leapYears := uint(year)
	if month <= 2 {
		leapYears--
	}
	const leapDaysBefore1970 = 477
	leapDays := int(leapYears/4-leapYears/100+leapYears/400) - leapDaysBefore1970
	return int64((year-1970)*365+leapDays+daysBefore[month]+day-1) * daySeconds, true
}

func offset(sign byte, hours, minutes int) (int32, bool) {
	seconds := int32(hours*3600 + minutes*60)
	if sign == '-' {
		seconds = -seconds
	}
	return seconds, hours <= 18 && minutes <= 59
}

// monthNames lists the months in English, German, French, Spanish, Portuguese, Italian and Dutch.
var monthNames = [12]string{
	"january januar janvier enero janeiro gennaio januari jänner",
	"february februar février fevrier febrero fevereiro febbraio februari",
	"march märz maerz mrz mars marzo março maart mrt",
	"april avril abril aprile",
	"may mai mayo maio maggio mei",
	"june juni juin junio junho giugno",
	"july juli juillet julio julho luglio",
	"august août aout agosto augustus",
	"september septembre septiembre setembro settembre",
	"october oktober octobre octubre outubro ottobre",
	"november novembre noviembre novembro",
	"december dezember décembre diciembre dezembro dicembre",
}

// months maps each name, and each start of one that no other month shares, to its month.
var months = func() map[string]int {
	byName := map[string]int{}
	for i, names := range monthNames {
		for name := range strings.FieldsSeq(names) {
			for n := 3; n <= len(name); n++ {
				if other, taken := byName[name[:n]]; taken && other != i+1 {
					byName[name[:n]] = 0
				} else {
					byName[name[:n]] = i + 1
				}
			}
		}
	}
	return byName
}()

// fillers are the words of a date that say nothing its numbers do not.
var fillers = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq("mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday " +
		"thursday friday saturday sunday st nd rd th of de t at 年 月 日 년 월 일") {
		set[word] = true
	}
	return set
}()

// written is a date whose fields are not yet told apart, with its time of day.
type written struct {
	fields, digits [3]int
	// named is the index of a month given by name, or -1.
	named int
	clock Stamp
}

// scanner reads the pieces of a date or time.
type scanner struct{ rest []byte }

// number reads up to most digits and returns their value and count.
func (s *scanner) number(most int) (value, digits int) {
	for digits < most && digits < len(s.rest) && isDigit(s.rest[digits]) {
		value, digits = value*10+int(s.rest[digits]-'0'), digits+1
	}
	s.rest = s.rest[digits:]
	return value, digits
}

func (s *scanner) digitsAhead() int {
	n := 0
	for n < len(s.rest) && isDigit(s.rest[n]) {
		n++
	}
	return n
}

// word appends the letters ahead to dst in lower case.
func (s *scanner) word(dst []byte) []byte {
	for len(s.rest) > 0 {
		r, size := utf8.DecodeRune(s.rest)
		if !unicode.IsLetter(r) {
			break
		}
		dst, s.rest = utf8.AppendRune(dst, unicode.ToLower(r)), s.rest[size:]
	}
	return dst
}

// take consumes the next byte if it is one of these.
func (s *scanner) take(these string) bool {
	if len(s.rest) == 0 || strings.IndexByte(these, s.rest[0]) < 0 {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// gap consumes punctuation and filler words.
func (s *scanner) gap() {
	var buffer [32]byte
	for len(s.rest) > 0 && !isDigit(s.rest[0]) {
		if before := s.rest; !s.take("-/., _'()") && !fillers[string(s.word(buffer[:0]))] {
			s.rest = before
			return
		}
	}
}

// readWritten splits a cell into three fields of a date, and any time after them.
func readWritten(cell []byte) (w written, ok bool) {
	if len(cell) > maxValueBytes {
		return w, false
	}
	s := scanner{narrow(cell)}
	w.named = -1
	s.gap()
	if n := s.digitsAhead(); n >= 6 {
		ok = w.compact(&s, n)
	} else {
		ok = w.apart(&s)
	}
	if s.gap(); ok && len(s.rest) > 0 {
		w.clock, ok = s.clock()
	}
	return w, ok
}

// compact reads a date without separators.
func (w *written) compact(s *scanner, n int) bool {
	century := pair(s.rest[0], s.rest[1])
	switch {
	case n == 6:
		w.digits = [3]int{2, 2, 2}
	case n == 7:
		// A spreadsheet has dropped the leading zero.
		w.digits = [3]int{1, 2, 4}
	case n%2 == 0 && n <= 14 && century >= 18 && century <= 21 && pair(s.rest[4], s.rest[5]) <= 12:
		w.digits = [3]int{4, 2, 2}
	case n == 8:
		w.digits = [3]int{2, 2, 4}
	default:
		return false
	}
	for i, digits := range w.digits {
		w.fields[i], _ = s.number(digits)
	}
	// A number's empty fraction, as in 20240131.0, is not a time.
	if len(s.rest) > 1 && s.rest[0] == '.' && len(bytes.Trim(s.rest[1:], "0")) == 0 {
		s.rest = nil
	}
	return true
}

// apart reads a date with separators or a month's name. A month of a year is its first day.
func (w *written) apart(s *scanner) bool {
	var buffer [32]byte
	for i := range w.fields {
		if s.gap(); i == 2 && len(s.rest) == 0 && (w.digits[0] == 4) != (w.digits[1] == 4) {
			if w.digits[1] == 4 {
				w.fields[0], w.fields[1] = w.fields[1], w.fields[0]
			}
			w.fields[2], w.digits, w.named = 1, [3]int{4, 2, 2}, -1
			return true
		}
		if w.fields[i], w.digits[i] = s.number(5); w.digits[i] == 0 && w.named < 0 && i < 2 {
			w.fields[i], w.digits[i], w.named = months[string(s.word(buffer[:0]))], 2, i
			if w.fields[i] == 0 {
				return false
			}
		}
		if n := w.digits[i]; n != 1 && n != 2 && n != 4 {
			return false
		}
	}
	return true
}
