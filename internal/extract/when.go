package extract

import (
	"slices"
	"strings"

	"assay/internal/extract/period"
)

// lean returns how far a table's words suggest amounts over time, if above 0, or balances, if below.
func (t *table) lean() (lean int) {
	weigh := func(of traits) (n int) {
		switch {
		case of.any(sureFlow):
			return 2
		case of.any(sureStock):
			return -2
		case of.any(flow):
			n++
		}
		if of.any(stock) {
			n--
		}
		return n
	}
	for i := range t.rows {
		if lean += weigh(t.rows[i].label.traits); strings.Contains(t.rows[i].label.words, " statutory ") && t.rows[i].label.traits.any(rate) {
			return 2 * len(t.rows)
		}
	}
	size := 2 + len(t.rows)/3
	for _, c := range t.columns[:1] {
		lean += weigh(c.traits) * size
	}
	lean += weigh(t.lead&^(sureFlow|sureStock)) * size
	over := slices.ContainsFunc(t.periods, period.Ref.HasLength)
	at := slices.ContainsFunc(t.periods, func(r period.Ref) bool { return r.Instant || (r.HasDate() && !r.HasLength()) })
	switch {
	case over && !at:
		lean += size
	case at && !over:
		lean -= 2 * size
	}
	return lean
}

// isBalance reports whether a figure stands at a date, where its row does not call it a balance outright.
func (t *table) isBalance(r *row, c *column, ref period.Ref, lean int) bool {
	own := r.label.traits
	switch {
	case t.statement != "":
		return t.statement == Balance
	case r.moving || c.moving:
		return false
	case c.traits.any(opens|closes) || c.lowest.any(holds):
		return true
	case own.any(sureStock) && !own.any(sureFlow) && !t.lead.any(change):
		return !ref.HasLength() || !slices.ContainsFunc(r.sections, func(p *phrase) bool { return p.traits.any(flow) })
	case (c.traits | t.lead).any(either):
		for _, p := range slices.Backward(append(slices.Clip(r.sections), r.label)) {
			if p.traits.any(stock | flow) {
				return !p.traits.any(flow) && !strings.Contains(p.words, " average ")
			}
		}
		return lean < 0
	case ref.HasLength():
		return false
	case ref.Instant:
		return true
	case c.traits.any(sureStock|sureFlow) && len(c.names) > 0:
		return !c.traits.any(sureFlow)
	}
	for _, p := range slices.Backward(r.sections) {
		if p.traits.any(sureStock|sureFlow) && !p.traits.any(holds) {
			return !p.traits.any(sureFlow)
		}
	}
	if ref.HasDate() && !slices.ContainsFunc(t.periods, period.Ref.HasLength) {
		return lean <= 2 || (own.any(stock) && !own.any(flow))
	}
	return lean < 0 && (!own.any(sureFlow) || lean < -6)
}

// periodOf works out a figure's period. Its row speaks first, then the rows above, its column, and last the table's introduction.
// It also reports whether the figure falls due in a later period, which is then not its own.
func (in *inference) periodOf(t *table, r *row, c *column, lean int) (p period.Period, later bool) {
	ref := r.banner.Or(c.when)
	if c.when.HasYear() && r.banner.HasYear() {
		ref = c.when.Or(r.banner)
	}
	if r.isBalance() && (t.statement != Balance || r.dated()) {
		return in.balanceOf(t, r, ref), false
	}
	own := r.label
	if !own.when.Empty() && (own.bare() || (!ref.HasYear() && !r.moving && own.when.HasLength()) || only(own.words, dueWords)) {
		if in.liesAhead(t, own.when) {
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
		if from, to := in.calendar.Balance(c.from.when).End, in.calendar.Balance(c.to.when).End; from != 0 && to > from {
			return in.calendar.Between(from+1, to), false
		}
	}
	balance := t.isBalance(r, c, ref, lean)
	if !ref.HasYear() && !ref.HasDate() && len(t.periods) == 0 && t.schedule {
		return in.asOf(t, ref), false
	}
	if ref = in.complete(t, ref, balance); balance {
		if c.traits.any(opens) {
			return in.opening(ref), false
		}
		return in.calendar.Balance(ref), false
	}
	return in.flowOf(ref), false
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
	day := in.calendar.Balance(own).End
	// A balance on the first day of a period is the one that closed the last.
	if day != 0 && !in.calendar.Closes(day) && (in.calendar.Closes(day-1) || (day.Date().Day == 1 && r.leads)) {
		day--
	}
	return in.calendar.At(day)
}

// opening returns the day before a period.
func (in *inference) opening(ref period.Ref) period.Period {
	if ref.Instant = false; in.flowOf(ref).Start == 0 {
		return period.Period{}
	}
	return in.calendar.At(in.flowOf(ref).Start - 1)
}

// liesAhead reports whether a heading names a year that ends after the period reported on, in a table of what falls due.
func (in *inference) liesAhead(t *table, ref period.Ref) bool {
	if in.periodEnd == 0 || !ref.HasYear() || !t.foresees {
		return false
	}
	if ref.HasDate() {
		return in.calendar.Balance(ref).End > in.periodEnd+7 && ref.Year > 0
	}
	year := in.calendar.YearOf(in.periodEnd)
	return ref.Quarter == 0 && (ref.Year > year || (ref.Year == year && !in.endsYear(in.periodEnd) && t.schedule))
}

// dueWords are those that stand beside a year in a schedule.
var dueWords = wordSet(`due in remainder remaining rest of the thereafter after and beyond through to fiscal year years for ending
	excluding first months three six nine quarter quarters later`)

// findSchedule notes whether a table's rows or columns are years to come.
func (in *inference) findSchedule(t *table) {
	all := t.lead
	var years []period.Ref
	for i := range t.rows {
		if l := t.rows[i].label; only(l.words, dueWords) {
			years = append(years, l.when)
		}
		all |= t.rows[i].label.traits
	}
	for _, c := range t.columns {
		all, years = all|c.traits, append(years, c.when)
	}
	t.foresees = all.any(schedule) && !t.lead.any(scenario) && t.statement == ""
	t.schedule = slices.ContainsFunc(years, func(r period.Ref) bool { return !r.HasDate() && in.liesAhead(t, r) })
}

// asOf returns the day at which a schedule was drawn up.
func (in *inference) asOf(t *table, ref period.Ref) period.Period {
	if day := in.calendar.Balance(in.complete(t, ref, true)).End; day != 0 && day <= in.periodEnd {
		return in.calendar.At(day)
	}
	return in.calendar.At(in.periodEnd)
}
