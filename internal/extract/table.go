package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"assay/internal/extract/layout"
	"assay/internal/extract/period"
	"assay/internal/extract/sheet"
)

// readTable adds the facts of a table whose rows are labelled and whose columns are headed.
func (in *inference) readTable(t *table) {
	t.signTerms()
	t.byEarnings = t.scaleByEarnings()
	in.findSchedule(t)
	in.weighNature(t)
	members := t.findMembers()
	// periods are those of the last row of figures.
	var periods []period.Period
	for i := range t.rows {
		r := &t.rows[i]
		if i%256 == 0 && in.err() != nil {
			return
		}
		if len(r.figures) == 0 {
			if r.kind != headerRow && r.stub != nil {
				in.readLabel(t, r, periods)
			}
			continue
		}
		label, section := t.labelOf(r), sectionOf(r.sections)
		qualifiers := in.rowQualifiers(t, r, members)
		if section == "" && slices.Contains(qualifiers, label) {
			section = members.sum
		}
		periods = nil
		for k := range r.figures {
			f := &r.figures[k]
			c := f.column
			if c.lowest.any(reference) || c.lowest.any(dating) && c.currency == "" && isYear(f.cell.S) {
				continue
			}
			in.doc.Completeness.Numbers++
			fact := Fact{Label: label, Section: section, Qualifiers: slices.Concat(qualifiers, c.qualifiers), Table: t.number}
			p, later := in.periodOf(t, r, c)
			switch {
			case r.label.bare() && c.name != "" && !t.vintages && (r.stub != nil && !t.schedule || label == ""):
				// The rows are periods, so the columns say what is measured.
				fact.Label, fact.Qualifiers = c.name, slices.DeleteFunc(fact.Qualifiers, func(q string) bool {
					return !in.phrase(q).traits.any(scenario|change) && !slices.Contains(qualifiers, q) && t.statement == ""
				})
			case len(c.shared) > 0:
				fact.Section = sectionOf(slices.Concat(c.shared, r.sections))
			}
			if later {
				fact.Qualifiers = append(fact.Qualifiers, strconv.Itoa(c.when.Year))
			}
			if f.bound != "" {
				fact.Qualifiers = append(fact.Qualifiers, f.bound)
			}
			if fact.Label = cmp.Or(fact.Label, shorten(t.title)); t.sheet {
				fact.Cell = sheet.CellName(int(f.cell.Left), r.source.Line)
			}
			fact.Unit, fact.Scale = in.measureOf(t, r, f)
			if own := r.label.traits; fact.Unit == unitPure && len(fact.Qualifiers) == 0 && own.any(sureFlow|sureStock) && !own.any(rate|percentage|change) && !strings.Contains(r.label.words, " tax") {
				// A line of the statements is given here as a share of another.
				fact.Qualifiers = []string{"Percentage"}
			}
			if in.add(fact, f.cell.Text, f.Amount, p); len(periods) < maxListed && p.End != 0 && !slices.Contains(periods, p) {
				periods = append(periods, p)
			}
		}
		if r.stub != nil {
			in.readLabel(t, r, periods)
		}
	}
}

// labelOf returns a row's label. A total without one takes the heading of the rows that it sums.
func (t *table) labelOf(r *row) string {
	switch {
	case r.stub != nil:
		return r.label.text
	case len(r.sections) > 0:
		return r.sections[len(r.sections)-1].text
	case r != &t.rows[0] && len(t.rows) > 3 && t.title != "" && !isSentence(t.title):
		return t.title
	case len(t.rows) > 3:
		return "Total"
	}
	return ""
}

func sectionOf(sections []*phrase) string { return nameOf(sections, " > ") }

func nameOf(headings []*phrase, between string) string {
	var names []string
	for _, p := range headings {
		names = append(names, p.rest)
	}
	return strings.Join(names, between)
}

// shorten cuts a title that stands in for a label or a qualifier.
func shorten(title string) string {
	if len(title) <= maxTitleBytes {
		return title
	}
	return strings.ToValidUTF8(title[:max(strings.LastIndexByte(title[:maxTitleBytes], ' '), maxTitleBytes/2)], "")
}

// splitSheet cuts a worksheet's rows into tables, wherever a title or headings follow figures and an empty row.
func (in *inference) splitSheet(rows []layout.Row) (parts [][]layout.Row) {
	start, figures := 0, false
	hasFigures := func(source *layout.Row) bool {
		var r row
		in.split(&r, source, source.Cells[0].Left)
		return len(r.figures) > 0 && !in.headsColumns(&r, false)
	}
	for i := range rows {
		if figures && rows[i].Line > rows[i-1].Line+1 {
			for k := i; k < min(len(rows), i+maxHeaderRows) && !hasFigures(&rows[k]); k++ {
				if cells := rows[k].Cells; cells[len(cells)-1].Left > rows[i-1].Cells[0].Left && in.phrase(cells[len(cells)-1].S).when.HasYear() {
					parts, start, figures = append(parts, rows[start:i]), i, false
					break
				}
			}
		}
		figures = figures || hasFigures(&rows[i])
	}
	return append(parts, rows[start:])
}
