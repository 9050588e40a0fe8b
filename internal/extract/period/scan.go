package period

import "strings"

// The years that four digits can name.
const (
	firstYear = 1950
	lastYear  = 2099
)

// IsYear reports whether text is a year's four digits.
func IsYear(text string) bool {
	return len(text) == 4 && text >= "1950" && text <= "2099" && isDigit(text[1]) && isDigit(text[2]) && isDigit(text[3])
}

// maxScanBytes bounds what is read of a text, which is at most a sentence.
const maxScanBytes = 8192

// Scan returns the parts of periods in text: dates, years, lengths and the like,
// each on its own. Fold and List put them together.
func Scan(text string) []Ref {
	text = text[:min(len(text), maxScanBytes)]
	// Within other words this is as often the number of a standard, and 2011-12 is a fiscal year.
	if len(text) == len("2006-01") && text[4] == '-' {
		if d := ParseDay(text + "-01").Date(); IsYear(text[:4]) && d.Year >= firstYear && d.Month != (d.Year+1)%100 {
			return []Ref{{Date: Date{Year: d.Year, Month: d.Month}, To: len(text)}}
		}
	}
	var buffer [48]token
	s := scanner{text, tokenize(buffer[:0], text)}
	var parts []Ref
	for i := 0; i < len(s.tokens); {
		if t := s.tokens[i]; t.word == "" && t.digits == 0 {
			i++
			continue
		}
		r, next := s.stretch(i)
		if next == i {
			r, next = s.part(i)
		}
		if next == i {
			r, next = s.length(i)
		}
		if next == i {
			r, next = s.year(i)
		}
		if next == i {
			i++
			continue
		}
		r.From, r.To = s.tokens[i].from, s.tokens[next-1].to
		parts, i = append(parts, r), next
	}
	return parts
}

// stretch reads a date, or two that bound a period.
func (s *scanner) stretch(i int) (Ref, int) {
	r, next := s.date(i)
	if next == i {
		return r, i
	}
	second := s.skip(next, "to", "through", "thru")
	if gap := strings.TrimSpace(s.gap(next)); second == next && gap != "-" && gap != "–" && gap != "—" && gap != "/" {
		return r, next
	}
	last, end := s.date(second)
	if end == second {
		return r, next
	}
	last.Since, last.SinceNumeric = r.Date, r.Numeric
	last.Since.Day = max(last.Since.Day, 1)
	return last, end
}

// date reads a date, whose year or day may be missing if its month is a word.
func (s *scanner) date(i int) (r Ref, next int) {
	t := s.at(i)
	switch {
	case t.month > 0:
		r.Date.Month, next = t.month, i+1
		if day := s.at(next); s.isDay(next) && s.follows(next, " .") && !strings.HasPrefix(s.gap(next+1), "%") {
			r.Date.Day, next = day.number, s.skip(next+1, "st", "nd", "rd", "th")
		}
	case s.isDay(i) && !s.inNumber(i):
		next = s.skip(s.skip(i+1, "st", "nd", "rd", "th"), "of")
		if s.at(next).month == 0 || !s.follows(next, " -./") || (s.isDay(next+1) && s.gap(next+1) == " ") {
			return s.numericDate(i)
		}
		r.Date.Month, r.Date.Day, next = s.at(next).month, t.number, next+1
	default:
		return s.numericDate(i)
	}
	switch year := s.at(next); {
	case s.isYear(next) && s.follows(next, " ,.-/"):
		r.Date.Year, next = year.number, next+1
	case year.digits == 2 && s.gap(next) != " " && s.follows(next, " -'’") && (r.Date.Day == 0 || t.month == 0):
		r.Date.Year, next = fullYear(year.number), next+1
	case r.Date.Day == 0 || (t.word == "may" && s.text[t.from] == 'm'):
		return Ref{}, i
	}
	return r, next
}

// numericDate reads a date such as 2023-12-31 or 31/12/2023.
func (s *scanner) numericDate(i int) (r Ref, next int) {
	a, b, c := s.at(i), s.at(i+1), s.at(i+2)
	if a.digits == 0 || b.digits == 0 || b.digits > 2 || c.digits == 0 {
		return r, i
	}
	mark := s.gap(i + 1)
	if (mark != "-" && mark != "/" && mark != ".") || s.gap(i+2) != mark {
		return r, i
	}
	switch {
	case a.digits == 4:
		r.Date = Date{a.number, b.number, c.number}
	case c.digits != 4 && (c.digits != 2 || mark == "-"):
		return r, i
	case a.number > 12 || mark == ".":
		r.Date, r.Numeric = Date{fullYear(c.number), b.number, a.number}, 'd'
	case b.number > 12:
		r.Date, r.Numeric = Date{fullYear(c.number), a.number, b.number}, 'm'
	default:
		r.Date, r.Numeric = Date{fullYear(c.number), a.number, b.number}, '?'
	}
	if d := r.Date; d.Year < firstYear || d.Year > lastYear || d.Month > 12 || d.Day == 0 || d.day() == 0 {
		return Ref{}, i
	}
	// A time of day after the date adds nothing.
	next = s.skip(i+3, "t")
	if next+1 >= len(s.tokens) || s.gap(next+1) != ":" {
		return r, i + 3
	}
	for next++; next < len(s.tokens) && s.gap(next) == ":"; {
		next++
	}
	return r, next
}

func fullYear(year int) int {
	switch {
	case year >= 100:
		return year
	case year >= 70:
		return 1900 + year
	}
	return 2000 + year
}

func (s *scanner) isDay(i int) bool {
	t := s.at(i)
	return t.digits > 0 && t.digits <= 2 && t.number >= 1 && t.number <= 31
}

func (s *scanner) isYear(i int) bool {
	t := s.at(i)
	return t.digits == 4 && t.number >= firstYear && t.number <= lastYear
}

// inNumber reports whether token i is part of an amount.
func (s *scanner) inNumber(i int) bool {
	before, after := s.gap(i), s.gap(i+1)
	return strings.HasSuffix(before, "$") || strings.HasPrefix(after, "%") || ((before == "." || before == ",") && s.at(i-1).digits > 0)
}

// year reads a year such as 2023, fiscal 2023, FY23 or 2022/23, which is named by its end.
func (s *scanner) year(i int) (r Ref, next int) {
	next = i
	if s.is(i, "fy", "f", "cy", "fiscal", "financial", "calendar", "full", "year") {
		r.Fiscal = !s.is(i, "cy", "calendar", "year")
		next = s.skip(i+1, "year", "years")
		if !s.follows(next, " -'’") {
			return Ref{}, i
		}
	}
	short := s.is(i, "fy", "cy") || (s.is(i, "f") && s.gap(i+1) == "") || (s.is(i, "fiscal") && s.gap(next) != " ") ||
		strings.HasSuffix(s.gap(next), "’") || strings.HasSuffix(s.gap(next), "'")
	t := s.at(next)
	if (!s.isYear(next) && (t.digits != 2 || !short)) || s.inNumber(next) || (s.gap(next+1) == "." && s.at(next+1).digits > 0) {
		return Ref{}, i
	}
	r.Year, next = fullYear(t.number), next+1
	if end, gap := s.at(next), s.gap(next); (gap == "/" || gap == "-" || gap == "–") &&
		(end.digits == 2 || (end.digits == 4 && gap == "/")) && fullYear(end.number) == r.Year+1 {
		r.Year, r.Fiscal, next = r.Year+1, true, next+1
	}
	if s.is(next, "a") && s.gap(next) == "" {
		next++
	}
	return r, next
}

// part reads a numbered part of the year, such as Q1, 1H24, 9M or "second quarter", or words such as "as of".
func (s *scanner) part(i int) (r Ref, next int) {
	t, unit, number := s.at(i), "", 0
	switch {
	case s.is(i, "q", "h", "qtr", "quarter") && s.at(i+1).digits > 0 && (s.gap(i+1) == "" || (len(t.word) > 1 && s.at(i+1).digits == 1 && s.gap(i+1) == " ")):
		unit, number, next = t.word[:1], s.at(i+1).number, i+2
		if s.at(i+1).digits == 3 {
			r.Year, number = fullYear(number%100), number/100
		}
	case t.digits == 1 && s.is(i+1, "q", "h", "m") && s.gap(i+1) == "" && !s.inNumber(i):
		unit, number, next = s.at(i+1).word, t.number, i+2
	case t.ordinal > 0 || (t.digits == 1 && s.is(i+1, "st", "nd", "rd", "th")):
		next = s.skip(s.skip(i+1, "st", "nd", "rd", "th"), "fiscal")
		switch {
		case s.is(next, "quarter", "quarters", "qtr", "half"):
			unit, number, next = s.at(next).word[:1], t.ordinal+t.number, s.skip(next+1, "ended", "ending")
		case s.is(next, "and") && s.at(next+1).ordinal > 0 && s.is(next+2, "quarters"):
			return Ref{Quarter: t.ordinal}, next
		}
	case s.is(i, "ytd"):
		return Ref{ToDate: true}, i + 1
	case s.is(i, "year") && s.is(i+1, "to") && s.is(i+2, "date"):
		return Ref{ToDate: true}, s.skip(i+3, "ended")
	case s.is(i, "as") && s.is(i+1, "of", "at"):
		return Ref{Instant: true}, i + 2
	case s.is(i, "at") && (s.at(i+1).month > 0 || (s.isDay(i+1) && s.at(i+2).month > 0)):
		return Ref{Instant: true}, i + 1
	case s.is(i, "year") && s.is(i+1, "end"):
		return Ref{Instant: true}, i + 2
	case s.is(i, "end") && s.is(i+1, "of") && (s.isYear(i+2) || s.is(s.skip(i+2, "the"), "fiscal") || s.at(s.skip(i+2, "the")).ordinal > 0):
		return Ref{Instant: true}, i + 2
	}
	switch {
	case unit == "q" && number >= 1 && number <= 4:
		r.Quarter = number
	case unit == "h" && (number == 1 || number == 2):
		r.Half = number
	case unit == "m" && (number == 6 || number == 9) && (s.at(next).digits > 1 || s.is(next, "fy")):
		r.Months = number
	default:
		return Ref{}, i
	}
	if year := s.at(next); year.digits == 2 && s.follows(next, " -'’") && s.at(next+1).month == 0 {
		r.Year, next = fullYear(year.number), next+1
	}
	return r, next
}

// count reads a number such as 13 or thirty-nine.
func (s *scanner) count(i int) (n, next int) {
	t := s.at(i)
	if t.digits > 2 {
		return 0, i
	}
	if units := s.at(i + 1); t.digits == 0 && t.number >= 20 && units.digits == 0 && units.number > 0 && units.number < 10 {
		return t.number + units.number, i + 2
	}
	return t.number, i + 1
}

// length reads a length such as "three months ended" or "fiscal year ended".
// One that measures a term, as in "less than 12 months", is no period.
func (s *scanner) length(i int) (r Ref, next int) {
	if s.is(i-1, "than", "within", "over", "next", "after", "due") {
		return r, i
	}
	start := s.skip(s.skip(i, "first"), "fiscal", "financial")
	n, next := s.count(start)
	listed := 0
	switch {
	case n > 0:
		if other, after := s.count(next + 1); s.is(next, "and") && other > 0 {
			listed, next = next, after
		}
		next = s.skip(next, "fiscal")
		switch {
		case s.is(next, "month", "months", "mos") && n <= 18:
			r.Months = n
		case s.is(next, "week", "weeks") && n <= 53:
			r.Weeks = n
		case s.is(next, "quarters") && n <= 4:
			r.Months = 3 * n
		case s.is(next, "year", "years") && s.is(s.skip(next+1, "period"), "ended"):
			r.Months = 12
		default:
			return Ref{}, i
		}
	case s.is(start, "half") && s.is(start+1, "year"):
		r.Months, next = 6, start+1
	case s.is(start, "year", "years"):
		r.Months, r.Fiscal, next = 12, true, start
	case s.is(start, "quarter", "quarters", "quarterly"):
		r.Months, next = 3, start
	default:
		return Ref{}, i
	}
	next = s.skip(next+1, "period", "periods")
	ended := s.is(next, "ended", "ending") || (s.is(next, "to", "end") && (s.at(next+1).month > 0 || s.at(next+2).month > 0))
	// Without "ended", a length must open its heading or count from the start of the year.
	opens := i == 0 && n > 0 && (next == len(s.tokens) || s.isYear(next) || s.at(next).month > 0)
	switch {
	case !ended && !opens && (!s.is(i, "first") || n == 0):
		return Ref{}, i
	case listed > 0:
		return r, listed
	case ended:
		next++
	}
	return r, next
}
