package extract

import (
	"slices"
	"sort"

	"assay/internal/extract/period"
)

// inherit gives columns what their own headings leave unsaid, from the columns above them.
func inherit(columns, above []*column) {
	named := slices.ContainsFunc(columns, func(c *column) bool { return len(c.names) > 0 })
	for _, c := range columns {
		i := sort.Search(len(above), func(i int) bool { return above[i].right > c.left })
		if i == len(above) || above[i].left >= c.right {
			continue
		}
		old := above[i]
		if c.stated.Empty() {
			c.stated = old.stated
		}
		if !c.when.HasYear() || (!c.when.HasDate() && !c.when.HasLength() && !c.when.Fiscal && !named) {
			c.when = c.when.Or(old.when)
		}
		if !named {
			c.names, c.traits, c.lowest = old.names, c.traits|old.traits, c.lowest|old.lowest
			c.note = c.note.or(old.note)
		}
	}
}

// carryOn gives columns without headings those of the table before, if it has as many or has them in the same places.
func carryOn(columns, before []*column) {
	if len(columns) == 0 || len(columns) > len(before) || slices.ContainsFunc(columns, func(c *column) bool { return !c.when.Empty() || len(c.names) > 0 }) {
		return
	}
	if len(columns) == len(before) {
		for i, c := range columns {
			c.when, c.note, c.names, c.traits, c.lowest = before[i].when, before[i].note, before[i].names, before[i].traits, before[i].lowest
		}
	} else if len(columns) > 1 && columns[len(columns)-1].right == before[len(before)-1].right {
		inherit(columns, before)
	}
}

// pairColumns dates a column without a period, if the table has only one, or if it comes back after each, as in "2023, Rate, 2022, Rate".
func pairColumns(columns []*column) {
	names, periods := map[string]int{}, map[period.Ref]bool{}
	var sole period.Ref
	for _, c := range columns {
		if names[c.name]++; c.when.HasYear() {
			sole = c.when
			sole.From, sole.To = 0, 0
			periods[sole] = true
		}
	}
	for i, c := range columns {
		switch {
		case c.when.HasYear() || len(c.names) == 0:
		case c.traits.any(change) && i > 1 && columns[i-1].when.HasYear():
			if c.when = columns[i-1].when; yearIn(columns[i-2].when) > yearIn(c.when) {
				c.when = columns[i-2].when
			}
		case len(periods) == 1 && sole.HasDate():
			c.when = c.when.Or(sole)
		case c.traits.any(principal) && i+1 < len(columns) && names[c.name] == 1:
			c.when = columns[i+1].when
		case i > 0 && names[c.name] > 1:
			c.when = columns[i-1].when
		}
	}
}

func yearIn(r period.Ref) int { return max(r.Year, r.Date.Year) }

// markMovingColumns finds the columns that lead from one balance to the next.
func markMovingColumns(columns []*column) {
	from := -1
	for i, c := range columns {
		if !c.traits.any(opens|closes|holds) && (!c.when.HasDate() || c.when.HasLength()) {
			continue
		}
		for k := from + 1; from >= 0 && k < i && !c.traits.any(opens) && !columns[from].traits.any(closes); k++ {
			columns[k].moving, columns[k].from, columns[k].to = columns[from].traits.any(opens) || !columns[k].when.HasYear() && c.when.HasDate(), columns[from], c
		}
		from = i
	}
}
