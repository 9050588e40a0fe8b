package extract

import (
	"slices"
	"strings"

	"assay/internal/extract/period"
)

// periodOf works out a figure's period. Its row speaks first, then the rows above, its column, and last the table's introduction.
// It also reports whether the column's year is not its period, but when it falls due or was lent.
func (in *inference) periodOf(t *table, r *row, c *column) (p period.Period, later bool) {
	ref := r.banner.Or(c.when)
	if c.when.HasYear() && r.banner.HasYear() {
		ref = c.when.Or(r.banner)
	}
	if t.vintages && (c.when.Year > 0 || !c.when.HasYear()) {
		ref = in.complete(t, r.banner.Or(c.stated), true)
		if r.label.traits.any(writtenOff) {
			return in.yearSoFar(in.calendar.Balance(ref).End), c.when.Year > 0
		}
		return in.calendar.Balance(ref), c.when.Year > 0
	}
	if r.isBalance() && (t.statement != Balance && !t.lead.any(excluded) || r.dated()) {
		return in.balanceOf(t, r, ref), false
	}
	own := r.label
	if own.when.Year > 0 && own.bare() && (c.when.Year > 0 || c.when.HasYear() && !c.when.HasLength() && !t.schedule && !own.when.HasLength()) && !in.liesAhead(t, own.when) {
		// Rows of years against columns of years are a triangle of what has built up.
		return in.calendar.Balance(ref), false
	}
	if !own.when.Empty() && (own.bare() || (!ref.HasYear() && !r.moving && own.when.HasLength()) || only(own.words, dueWords)) {
		if in.liesAhead(t, own.when) || t.isRestOfYear(r) {
			return in.asOf(t, ref), false
		}
		ref = own.when.Or(ref)
	} else if in.liesAhead(t, c.when) {
		return in.asOf(t, r.banner), true
	}
	if r.moving && r.to.dated() && r.from.dated() {
		from, to := in.balanceOf(t, r.from, ref).End, in.balanceOf(t, r.to, ref).End
		if from != 0 && to > from {
			return in.calendar.Between(from+1, to), false
		}
	}
	if c.moving && !ref.HasYear() {
		if from, to := in.closing(in.calendar.Balance(c.from.when), true).End, in.calendar.Balance(c.to.when).End; from != 0 && to > from {
			return in.calendar.Between(from+1, to), false
		}
	}
	balance, guessed := t.isBalance(r, c, ref)
	if !ref.HasYear() && !ref.HasDate() && t.schedule {
		return in.asOf(t, ref), false
	}
	if last := r.from; !ref.HasYear() && !r.moving && last != nil && last.dated() && !last.leads && last.from != nil && leanOf(own.traits) <= 0 {
		// What follows a closing balance is a part of it.
		return in.balanceOf(t, last, ref), false
	}
	if r.moving && !ref.HasLength() && strings.Contains(r.from.label.words, " year ") && !in.interim {
		ref.Months, ref.Instant = 12, false
	}
	if ref = in.complete(t, ref, balance); guessed && in.annual && !r.label.traits.any(flow|stock) && !ref.HasLength() && !ref.HasDate() {
		// A year and the balance at its end have one label, so that much is known.
		return period.Period{Label: in.flowOf(ref).Label}, false
	} else if balance {
		if c.traits.any(opens) {
			return in.opening(ref), false
		}
		if p = in.calendar.Balance(ref); in.interim && !ref.HasDate() && p.End > in.periodEnd {
			return period.Period{}, false
		}
		return in.closing(p, false), false
	}
	// In a quarterly report, a bare year or date does not say how much of the year is meant.
	if in.interim && !ref.HasLength() && (!ref.Fiscal || ref.HasDate()) {
		return period.Period{}, false
	}
	return in.flowOf(ref), false
}

// yearSoFar returns the part of a fiscal year that ends on a day.
func (in *inference) yearSoFar(day period.Day) period.Period {
	if day == 0 {
		return period.Period{}
	}
	return in.calendar.Flow(period.Ref{Date: day.Date(), ToDate: true})
}

// closing moves a balance on the first day of a period to the day that closed the last. It is sure to be one if it leads to another.
func (in *inference) closing(p period.Period, leads bool) period.Period {
	if day := p.End; day != 0 && !in.calendar.Closes(day) && (in.calendar.Closes(day-1) || (day.Date().Day == 1 && leads)) {
		return in.calendar.At(day - 1)
	}
	return p
}

// flowOf returns the period of an amount over time. In an annual report, one that is dated with a year's end is the year's.
func (in *inference) flowOf(ref period.Ref) period.Period {
	p := in.calendar.Flow(ref)
	switch {
	case p.Start == 0 && p.End != 0 && in.annual && in.endsYear(p.End):
		ref.Months = 12
		return in.calendar.Flow(ref)
	case p.Start == 0 && p.End != 0:
		p.Label = ""
	}
	return p
}

func (in *inference) endsYear(day period.Day) bool {
	label := in.calendar.At(day).Label
	return label != "" && label[0] == 'F'
}

// complete fills in a period from the table's introduction, if just one of the periods there fits it.
func (in *inference) complete(t *table, ref period.Ref, balance bool) period.Ref {
	var fits []period.Ref
	for _, other := range t.periods {
		day := in.calendar.Balance(other).End
		switch {
		case ref.HasDate() && ref.HasYear():
			if day != in.calendar.Balance(ref).End {
				continue
			}
		case ref.Year > 0 && other.HasYear():
			if other.Year != ref.Year && (day == 0 || in.yearOf(day) != ref.Year) {
				continue
			}
			// A day just off the year's end is a slip.
			if end := in.calendar.Balance(period.Ref{Year: ref.Year}).End; day != end && day > end-14 && day < end+14 {
				continue
			}
			if day != 0 && other.HasDate() {
				other.Date, other.Year = day.Date(), ref.Year
			}
		}
		if ref.HasLength() && other.HasLength() && ref.Months != other.Months && !ref.ToDate && ref.Quarter == 0 {
			continue
		}
		if other.From, other.To = 0, 0; !slices.Contains(fits, other) {
			fits = append(fits, other)
		}
	}
	if len(fits) > 1 {
		fits = slices.DeleteFunc(fits, func(r period.Ref) bool { return r.HasLength() == balance })
	}
	if len(fits) == 1 {
		ref.Instant = ref.Instant && balance
		return ref.Or(fits[0])
	}
	// Other years of a table follow the pattern of the one that its introduction names.
	if len(fits) == 0 && ref.HasYear() && len(t.periods) > 0 && !slices.ContainsFunc(t.periods, func(r period.Ref) bool {
		return r.Months != t.periods[0].Months || r.Quarter != t.periods[0].Quarter || r.Date.Month != t.periods[0].Date.Month
	}) {
		if pattern := t.periods[0]; !ref.HasDate() && (pattern.Months == 12 || !pattern.HasLength()) && (in.annual || !pattern.HasLength()) && in.calendar.YearEnd != 0 {
			return ref
		}
		return ref.Or(t.periods[0])
	}
	return ref
}

// yearOf returns the year that a column's heading would give a day: its fiscal year in an annual report, and otherwise its own.
func (in *inference) yearOf(day period.Day) int {
	if in.endsYear(day) {
		return in.calendar.YearOf(day)
	}
	return day.Date().Year
}

// balanceOf returns the day of a row that calls itself a balance. The period of its column is ref.
func (in *inference) balanceOf(t *table, r *row, ref period.Ref) period.Period {
	own := r.label.when
	if !r.dated() {
		if own.HasYear() && !r.label.traits.any(due) {
			ref = own
		}
		if !ref.HasYear() && r.from != nil && r.from.dated() && !r.from.leads && !r.leads {
			return in.balanceOf(t, r.from, ref)
		}
		if !ref.HasLength() && strings.Contains(r.label.words, " year ") && !in.interim {
			ref.Months, ref.Instant = 12, false
		}
		opening := r.label.traits.any(opens) || (r.from == nil && !r.label.traits.any(closes) && r.leads)
		if ref = in.complete(t, ref, !opening); opening {
			return in.opening(ref)
		}
		return in.calendar.Balance(ref)
	}
	if !own.HasYear() {
		// The day lies in the column's period, or just before it.
		whole := in.flowOf(in.complete(t, ref, false))
		if whole.End == 0 {
			return period.Period{}
		}
		own.Date.Year = whole.End.Date().Year
		if day := own.Day(); day > whole.End+7 || (day > whole.End-7 && r.leads) {
			own.Date.Year--
		}
	}
	return in.closing(in.calendar.Balance(own), r.leads)
}

// opening returns the day before a period.
func (in *inference) opening(ref period.Ref) period.Period {
	if ref.HasDate() && !ref.HasLength() && in.calendar.Closes(in.calendar.Balance(ref).End-1) {
		return in.closing(in.calendar.Balance(ref), true)
	}
	ref.Instant = false
	switch p := in.flowOf(ref); {
	case p.Start != 0:
		return in.calendar.At(p.Start - 1)
	case strings.HasPrefix(p.Label, "FY"):
		return in.calendar.Balance(period.Ref{Year: ref.Year - 1})
	}
	return period.Period{}
}
