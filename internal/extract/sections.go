package extract

import (
	"slices"
	"strings"

	"assay/internal/extract/period"
)

// maxSections bounds how deeply headings of rows nest.
const maxSections = 6

// group is a heading of rows that is still open.
type group struct {
	label  *phrase
	indent float32
	// inset is true if its rows are set further in than it is, and filled once it has any.
	inset, filled bool
}

func indentOf(r *row) float32 { return r.stub.Indent + 20*float32(r.stub.Left) }

// group gives each row the headings, period and scale that the rows above it give.
func (t *table) group() {
	var (
		open     []group
		sections []*phrase
		banner   period.Ref
		note     scaleNote
		// replaced counts the groups that a run of headings has closed.
		replaced int
		begun    bool
	)
	pop := func(n int) { open, sections = open[:len(open)-n], nil }
	for i := range t.rows {
		r := &t.rows[i]
		if r.kind != dataRow {
			if note = r.label.note.or(note); r.kind == headerRow && i > 0 && t.rows[i-1].kind == dataRow {
				pop(len(open))
			}
			if r.kind == headerRow && slices.ContainsFunc(t.figuresBelow(i), func(f figure) bool { return f.column.when.HasYear() }) {
				banner = period.Ref{}
			}
			if when := r.label.when; r.kind == sectionRow && len(r.label.periods) == 1 && !r.label.traits.any(due) &&
				(r.label.bare() || when.HasDate() || when.HasLength()) && !r.label.datesSomethingElse() {
				if banner = when; i > 0 && t.rows[i-1].kind == sectionRow && !when.HasLength() {
					banner = when.Or(t.rows[i-1].label.when)
				}
			}
			// What stands above a table's first headings is its title, and a name in square brackets only that of a list.
			if r.label.bare() || only(r.label.words, stubWords) || (!begun && i+1 < len(t.rows) && t.headedBelow(i+1)) ||
				(i == 0 && t.titled && r.kind == headerRow) || (strings.HasSuffix(r.label.text, "]") && !strings.HasSuffix(r.label.text, "Member]")) {
				continue
			}
			indent := indentOf(r)
			for n := len(open); n > 0 && open[n-1].filled && open[n-1].indent > indent+1; n-- {
				pop(1)
			}
			// The nth heading in a run replaces the nth innermost at its depth.
			if n := len(open); n > 0 && open[n-1].filled && open[n-1].indent > indent-1 {
				pop(1)
				replaced = 1
			} else if k := n - replaced - 1; replaced > 0 && k >= 0 && open[k].filled && open[k].indent > open[k+1].indent-1 {
				open, sections = slices.Delete(open, k, k+1), nil
				replaced++
			}
			if len(open) == maxSections {
				open = slices.Delete(open, 0, 1)
			}
			open, sections = append(open, group{label: r.label, indent: indent}), nil
			continue
		}
		replaced, begun = 0, true
		sums := r.stub == nil || r.label.traits.any(total)
		for n := len(open); n > 0 && !sums && open[n-1].inset && indentOf(r) < open[n-1].indent+1; n-- {
			pop(1)
		}
		for k := range open {
			open[k].inset = open[k].inset || (!open[k].filled && r.stub != nil && indentOf(r) > open[k].indent+1)
			if open[k].filled = true; len(sections) == k {
				sections = append(sections, open[k].label)
			}
		}
		r.sections, r.banner, r.note = sections, banner, note
		if n := len(open); n > 0 && sums && len(r.figures) > 0 && ends(r, open[n-1]) {
			pop(1)
		}
	}
}

// figuresBelow returns the figures of the first data row after row i.
func (t *table) figuresBelow(i int) []figure {
	for _, r := range t.rows[i:min(len(t.rows), i+maxHeaderRows)] {
		if len(r.figures) > 0 {
			return r.figures
		}
	}
	return nil
}

// ends reports whether a total is that of a whole group.
func ends(r *row, g group) bool {
	if r.stub == nil || r.label.words == " total " || (g.inset && indentOf(r) < g.indent+1) {
		return true
	}
	return strings.Contains(r.label.words, g.label.words) || strings.Contains(g.label.words, strings.TrimPrefix(r.label.words, " total"))
}

// markMovements finds the rows that lead from one balance to the next.
func (t *table) markMovements() {
	var from, closed *row
	for i := range t.rows {
		r := &t.rows[i]
		if len(r.figures) == 0 {
			continue
		}
		if !r.isBalance() {
			r.from, r.afterClose = from, closed != nil && closed.banner == r.banner
			continue
		}
		if from != nil && !totalsApart(from, r) && !r.label.traits.any(opens) && (r.dated() || r.label.traits.any(closes) || from.label.traits.any(opens)) {
			for k := i - 1; &t.rows[k] != from; k-- {
				t.rows[k].moving, t.rows[k].to = true, r
			}
			r.from, from.leads = from, t.rows[i-1].moving
		}
		if from, closed = r, nil; r.label.traits.any(closes) && !r.dated() && t.rows[max(i-1, 0)].moving {
			closed = r
		}
		if r.label.traits.any(closes) && !r.dated() {
			from = nil
		}
	}
}

// totalsApart reports whether two dated rows each sum the rows above them, so that nothing leads from one to the other.
func totalsApart(from, to *row) bool {
	return from.dated() && to.dated() && to.label.traits.any(total) && (from.banner != to.banner || to.label.when.Day() != 0 && to.label.when.Day() < from.label.when.Day())
}

// dated reports whether a row's label is that of a balance on a day that it names.
func (r *row) dated() bool {
	l := r.label
	if !l.when.HasDate() || l.when.HasLength() || len(l.periods) > 1 || strings.Contains(l.text, "$") || strings.Contains(l.words, " included in ") {
		return false
	}
	return l.bare() || l.when.Instant || l.traits.any(holds|opens|closes) || (!l.traits.any(due) && l.parts[len(l.parts)-1].To == len(l.text) && l.when.Date.Day > 0)
}

// isBalance reports whether a row's label calls it a balance.
func (r *row) isBalance() bool {
	t := r.label.traits
	return r.dated() || (t.any(opens|closes) && !strings.Contains(r.label.words, " included in ")) || (t.any(holds) && !t.any(shareCount)) || (r.label.when.Instant && !r.label.when.HasDate())
}
