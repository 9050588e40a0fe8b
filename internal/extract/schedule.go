package extract

import (
	"slices"
	"strings"

	"assay/internal/extract/period"
	"assay/internal/platform/lazy"
)

// liesAhead reports whether a heading names a year that ends after the period reported on, in a table of what falls due.
func (in *inference) liesAhead(t *table, ref period.Ref) bool {
	if in.periodEnd == 0 || !ref.HasYear() || !t.foresees {
		return false
	}
	if ref.HasDate() {
		return in.calendar.Balance(ref).End > in.periodEnd+7 && (ref.Year > 0 || ref.HasLength())
	}
	year := in.calendar.YearOf(in.periodEnd)
	return ref.Quarter == 0 && (ref.Year > year || (ref.Year == year && !in.endsYear(in.periodEnd) && t.schedule))
}

// isRestOfYear reports whether a row of a schedule is what is left of the year, as in "2023 (excluding the nine months ended …)".
func (t *table) isRestOfYear(r *row) bool {
	return t.foresees && r.label.when.HasYear() && only(r.label.words, dueWords) && strings.Contains(r.label.words, " excluding ")
}

// dueWords are those that stand beside a year in a schedule.
var dueWords = lazy.Words(`due in remainder remaining rest of the thereafter after and beyond through to fiscal year years for ending
	excluding first months three six nine quarter quarters later`)

// findSchedule notes whether a table's rows or columns are years to come, or those in which loans were made.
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
	t.vintages = slices.ContainsFunc(t.columns, func(c *column) bool { return c.traits.any(vintage) }) &&
		slices.ContainsFunc(t.columns, func(c *column) bool { return c.when.Year > 0 })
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
