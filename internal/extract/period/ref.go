package period

import "strings"

// Ref is what some words say of a period. What they leave unsaid is zero.
type Ref struct {
	// Date is the period's last day, and Since its first if the words give both.
	Date, Since Date
	// Year is a year named apart from any date: a fiscal year, or the year of a date that has none.
	Year int
	// Months or Weeks is its length.
	Months, Weeks int
	// Quarter and Half number a part of the fiscal year.
	Quarter, Half int
	// ToDate is true for the fiscal year so far.
	ToDate bool
	// Instant is true after words such as "as of".
	Instant bool
	// Fiscal is true if the year is called fiscal.
	Fiscal bool
	// Numeric is 'm' or 'd' for a date such as 12/31/2023 whose month or day
	// comes first, and '?' for one that could be either and is held month first.
	// SinceNumeric is the same of Since.
	Numeric, SinceNumeric byte
	// From and To enclose the words.
	From, To int
}

// HasLength reports whether the words speak of a stretch of time.
func (r Ref) HasLength() bool {
	return r.Months > 0 || r.Weeks > 0 || r.Quarter > 0 || r.Half > 0 || r.ToDate || r.Since.Month > 0
}

// HasYear reports whether the words name a year, alone or in a date.
func (r Ref) HasYear() bool { return r.Year > 0 || r.Date.Year > 0 }

// HasDate reports whether the words name a month or a day.
func (r Ref) HasDate() bool { return r.Date.Month > 0 }

// Empty reports whether the words say nothing of a period.
func (r Ref) Empty() bool { return !r.HasLength() && !r.HasYear() && !r.HasDate() && !r.Instant }

// Day returns the date that the words give in full, or 0.
func (r Ref) Day() Day {
	if r.Date.Day == 0 {
		return 0
	}
	return r.Date.day()
}

// Or fills in what r leaves unsaid from a wider heading.
func (r Ref) Or(wider Ref) Ref {
	if !r.HasLength() && !r.Instant {
		r.Months, r.Weeks, r.Quarter, r.Half = wider.Months, wider.Weeks, wider.Quarter, wider.Half
		r.ToDate, r.Instant = wider.ToDate, wider.Instant
		if !r.HasDate() {
			r.Since, r.SinceNumeric = wider.Since, wider.SinceNumeric
		}
	}
	// A quarter under "Year ended December 31" does not end on that day.
	partOfYear := (r.Quarter > 0 || r.Half > 0) && r.Quarter != wider.Quarter && (wider.Months == 12 || wider.Weeks > 50)
	if !r.HasDate() && !partOfYear {
		r.Date, r.Numeric = wider.Date, wider.Numeric
		if r.Year > 0 && r.Year != wider.Year && !r.Fiscal {
			r.Date.Year = 0
		}
	}
	if !r.HasYear() {
		if r.Year, r.Fiscal = wider.Year, wider.Fiscal; r.Year == 0 {
			r.Year, r.Fiscal = wider.Date.Year, false
		}
	}
	return r
}

// Fold joins the parts of one heading, of which the later are the more exact.
func Fold(parts []Ref) (r Ref) {
	for _, part := range parts {
		if part.Instant && r.HasLength() {
			continue
		}
		if part.Year > 0 && !part.HasDate() && r.Date.Year > 0 && len(parts) > 1 && part.Year == r.Date.Year-1 && r.Date.Month <= 3 {
			// This is the name of a fiscal year that ends early in the next.
			part.Fiscal = true
		}
		r = part.Or(r)
	}
	return r
}

// List returns the periods that running text names, given its parts from Scan.
// "Three and six months ended June 30, 2024 and 2023" names four, each enclosing all of those words.
func List(text string, parts []Ref) []Ref {
	var list []Ref
	for len(parts) > 0 {
		n, dated := 1, parts[0].HasYear()
		for ; n < len(parts) && joins(text[parts[n-1].To:parts[n].From]); n++ {
			if next := parts[n]; dated && !next.HasYear() && !next.HasDate() && (n > 1 || parts[n].From-parts[n-1].To > 1) {
				break
			}
			dated = dated || parts[n].HasYear()
		}
		list, parts = appendCrossed(list, parts[:n]), parts[n:]
	}
	return list
}

// joins reports whether the text between two parts keeps them in one phrase.
func joins(gap string) bool {
	if len(gap) > len(" period and the ") {
		return false
	}
	for word := range strings.FieldsSeq(strings.ToLower(gap)) {
		switch strings.Trim(word, ",-–()") {
		case "", "and", "of", "the", "in", "on", "for", "&", "fiscal", "period", "ended", "ending":
		default:
			return false
		}
	}
	return true
}

// appendCrossed appends each length of a phrase with each of its dates.
func appendCrossed(list, parts []Ref) []Ref {
	var lengths, dates []Ref
	for i, part := range parts {
		switch {
		case !part.HasYear() && !part.HasDate():
			lengths = append(lengths, part)
		case !part.HasDate() && len(dates) > 0 && !part.Fiscal && !part.HasLength():
			dates = append(dates, part.Or(Ref{Date: dates[len(dates)-1].Date}))
		case !part.HasYear() && i+1 < len(parts):
			dates = append(dates, part.Or(Ref{Year: parts[i+1].Date.Year}))
		default:
			dates = append(dates, part)
		}
	}
	if len(lengths) == 0 {
		lengths = []Ref{{}}
	}
	if len(dates) == 0 {
		dates = []Ref{{}}
	}
	for _, length := range lengths[:min(len(lengths), maxLengths)] {
		for _, date := range dates {
			if r := date.Or(length); r.HasYear() || r.HasDate() || r.HasLength() {
				r.From, r.To = parts[0].From, parts[len(parts)-1].To
				list = append(list, r)
			}
		}
	}
	return list
}

// maxLengths bounds the lengths that one phrase can list.
const maxLengths = 4

// Without returns text with its parts from Scan taken out.
func Without(text string, parts []Ref) string {
	if len(parts) == 0 {
		return text
	}
	var rest strings.Builder
	at := 0
	for _, part := range parts {
		rest.WriteString(text[at:max(at, part.From)])
		rest.WriteByte(' ')
		at = part.To
	}
	return strings.Join(strings.Fields(rest.String()+text[at:]), " ")
}
