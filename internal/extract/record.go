package extract

import (
	"cmp"
	"strconv"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
	"assay/internal/extract/sheet"
)

// record is what the cells of one row say about all of its figures.
type record struct {
	Fact
	// dates is its period by its first and last days, and named by its label.
	dates, named period.Ref
	note         scaleNote
	// first and firstFiled are the figure as first published.
	first      *layout.Cell
	firstFiled string
}

func (in *inference) describeRecord(cells []layout.Cell, rec *records) (r record) {
	var start period.Ref
	for i, cell := range cells {
		role := rec.roles[cell.Left]
		if role == 0 || role == roleValue || (role != roleTicker && sheet.Missing([]byte(cell.S))) {
			continue
		}
		switch role {
		case roleEntity:
			r.Entity = cell.S
		case roleTicker:
			r.Ticker = cell.S
		case roleCIK:
			r.CIK = strings.TrimLeft(cell.S, "0")
		case roleLabel:
			r.Label = cell.S
		case roleConcept:
			r.Concept = cell.S
		case roleQualifier:
			if strings.Trim(cell.S, "0123456789") == "" {
				cell.S = rec.names[cell.Left].text + " " + cell.S
			}
			if !only(wordsOf(cell.S), wholeWords) {
				r.Qualifiers = append(r.Qualifiers, cell.S)
			}
		case roleUnit:
			in.readUnit(cell.S, &r)
		case roleScale:
			r.note.money, r.note.general = scaleNamed(cell.S), true
		case roleStart:
			start = in.dateIn(cell.S)
		case roleEnd:
			r.dates = in.dateIn(cell.S)
		case rolePeriod:
			r.named = r.named.Or(in.dateIn(cell.S))
			// What is left of "2024E" or "LTM 2024" says that it is not that year's figure.
			if p := in.phrase(cell.S); !p.when.Empty() && !p.bare() && !strings.Contains(cell.S, ":") {
				r.Qualifiers = append(r.Qualifiers, p.qualifier())
			}
		case roleQuarter:
			if len(cell.S) == 1 {
				cell.S = "Q" + cell.S
			}
			r.named = in.phrase(cell.S).when.Or(r.named)
		case roleFiled:
			r.FiledOn = in.iso(rec.calendar.Flow(in.dateIn(cell.S)).End)
		case roleFirstFiled:
			r.firstFiled = in.iso(rec.calendar.Flow(in.dateIn(cell.S)).End)
		case roleFirstValue:
			r.first = &cells[i]
		}
	}
	if r.Entity, r.Label = cmp.Or(r.Entity, r.Ticker), cmp.Or(r.Label, r.Concept); r.Concept == "" && !strings.Contains(r.Label, " ") && strings.Contains(spellOut(r.Label), " ") {
		r.Concept = r.Label
	}
	if start.HasDate() && start.Date != r.dates.Date {
		r.dates.Since, r.dates.SinceNumeric = start.Date, start.Numeric
	}
	return r
}

// readUnit takes in a record's unit, which may be a currency, a scale or both.
func (in *inference) readUnit(text string, r *record) {
	switch a, isSuffix := amount.Point.Parse("1 " + text); {
	case isSuffix && a.Pure:
		r.Unit, r.note.money = unitPure, power{a.Scale, true}
	case isSuffix && a.Currency != "":
		r.note = scaleNote{money: power{a.Scale, a.Scaled}, currency: a.Currency}.or(r.note)
	case in.phrase(text).note.said():
		r.note = in.phrase(text).note
	default:
		if r.Unit = unitNamed(text); amount.Currency(r.Unit) != "" || isCode(text) {
			r.Unit, r.note.currency = "", r.Unit
		}
	}
}

// isCode reports whether a text is written as a currency's code is.
func isCode(text string) bool {
	return len(text) == 3 && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// period returns a record's period. Its dates come from their columns, and its label from the fiscal year and quarter if it has those.
func (r record) period(rec *records, label *phrase) period.Period {
	if !r.dates.HasDate() {
		if label.traits.any(sureStock) {
			return rec.calendar.Balance(r.named)
		}
		return rec.calendar.Flow(r.named)
	}
	p := rec.calendar.Flow(r.dates)
	if r.named.Year == 0 || r.named.HasDate() {
		return p
	}
	named := period.Ref{Year: r.named.Year, Quarter: r.named.Quarter}
	switch quarters := int(p.End-p.Start+46) / 91; {
	case p.Start == 0 && !rec.all.any(roleStart) && label.traits.any(sureFlow):
		r.dates.Months = 12 - 9*min(named.Quarter, 1)
		p = rec.calendar.Flow(r.dates)
	case p.Start == 0 && named.Quarter == 4, p.Start != 0 && quarters == 4 && named.Quarter%4 == 0:
		named.Quarter = 0
	case p.Start == 0:
	case quarters == 1:
		named.Quarter = cmp.Or(named.Quarter, 4)
	case quarters == named.Quarter:
		named.Quarter, named.Months = 0, 3*quarters
	default:
		return period.Period{Start: p.Start, End: p.End}
	}
	if named.Quarter == 4 && r.named.Quarter == 0 && !rec.all.any(roleQuarter) {
		// A year alone does not say which of its quarters this is.
		return p
	}
	p.Label = rec.calendar.Flow(named).Label
	return p
}

// scaleNamed reads a scale given as a word, a power of ten, or a multiplier such as 1000.
func scaleNamed(text string) power {
	digits := strings.ReplaceAll(text, ",", "")
	if digits == "1" || (len(digits) > 3 && strings.TrimRight(digits, "0") == "1" && len(digits) < 16) {
		return power{len(digits) - 1, true}
	}
	if n, err := strconv.Atoi(text); err == nil && n >= -12 && n <= 12 {
		return power{n, true}
	}
	return readScaleNote("$ "+text, true).money
}

// dateIn returns the date in a cell of a column of dates, where five digits are a spreadsheet's count of days.
func (in *inference) dateIn(text string) period.Ref {
	switch digits := strings.Trim(text, "0123456789") == ""; {
	case digits && len(text) == 5:
		serial, _ := strconv.Atoi(text) // It is five digits.
		return period.Ref{Date: (period.SerialEpoch + period.Day(serial)).Date()}
	case digits && len(text) == len("20060102"):
		text = text[:4] + "-" + text[4:6] + "-" + text[6:]
	}
	return in.phrase(text).when
}

var unitAsides = strings.NewReplacer("pershare", " share", "iso4217", "", "xbrli", "", " per ", " ")

// unitNamed returns a unit as facts spell it.
func unitNamed(name string) string {
	words := strings.Fields(unitAsides.Replace(wordsOf(name)))
	for i, word := range words {
		switch {
		case word == "share" || word == unitShares:
			words[i] = unitShares
		case word == "$":
			words[i] = "USD"
		case word == "number":
			words[i] = unitPure
		case len(word) == 3:
			words[i] = strings.ToUpper(word)
		}
	}
	return strings.Join(words, "/")
}
