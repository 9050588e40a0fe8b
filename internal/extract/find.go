package extract

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"assay/internal/extract/layout"
	"assay/internal/extract/period"
)

// maxHeadingRepeats is how often the heading of a subject, such as a segment, can come back.
const maxHeadingRepeats = 8

// findTables shapes each grid that holds figures, and reads what introduces it.
func (in *inference) findTables() {
	var standing scaleNote
	var previous *table
	// A heading that comes back on many pages is the running one.
	repeats := map[string]int{}
	for _, b := range in.laid.Blocks {
		if b.Heading {
			repeats[b.Text.S]++
		}
	}
	for i := 0; i < len(in.laid.Blocks) && in.err() == nil; i++ {
		b := &in.laid.Blocks[i]
		standing = in.standingNote(i, standing)
		in.standing = append(in.standing, standing)
		if b.Heading && repeats[b.Text.S] <= maxHeadingRepeats && !in.furniture(b.Text.S) && !in.phrase(b.Text.S).bare() && !captionTerms.of(in.phrase(b.Text.S).words).any(opensNotes) {
			in.headings = append(in.headings, i)
		}
		if b.Grid == nil {
			continue
		}
		if b.Grid.Loose {
			if rec := in.recordsIn(b.Grid.Rows, b.Grid.Sheet); rec != nil {
				rec.rows, rec.note, in.records = slices.Values(b.Grid.Rows), rec.note.or(standing), append(in.records, rec)
				if above := in.phrase(in.lineOf(max(i-1, 0))); i > 0 && !b.Grid.Sheet {
					rec.title, rec.note = cmp.Or(rec.title, shorten(above.text)), rec.note.or(above.note)
				}
				continue
			}
		}
		parts := [][]layout.Row{b.Grid.Rows}
		if b.Grid.Sheet {
			parts = in.splitSheet(b.Grid.Rows)
		}
		for _, rows := range parts {
			t := in.shape(rows, b.Grid)
			if t == nil || t.isIndex() {
				in.unshaped = append(in.unshaped, rows...)
				continue
			}
			t.block, t.page, t.number = i, in.pageAt(rows[0].From), len(in.tables)+1
			t.standing, t.heading = standing, in.headingAt(b.From)
			t.size()
			in.introduce(t, previous)
			in.head(t)
			t.group()
			t.markMovements()
			in.noteSegments(t)
			in.tables, previous = append(in.tables, t), t
		}
	}
}

// noteSegments remembers the names in the rows of a table that sums to revenue.
func (in *inference) noteSegments(t *table) {
	if !t.findMembers().rows {
		return
	}
	for i := range t.rows {
		if label := t.rows[i].label; !label.bare() && !label.traits.any(measure) {
			in.segments[label.words] = true
		}
	}
}

// size notes how long a table's figures are.
func (t *table) size() {
	for i := range t.rows {
		for _, f := range t.rows[i].figures {
			if whole := f.whole(); whole > t.digits && !f.Pure {
				t.digits, t.places = whole, f.Places()
			}
		}
	}
}

// isIndex reports whether a table's only figures are page numbers or the like: bare digits, one to a row, that mostly rise.
func (t *table) isIndex() bool {
	last, falls := "", 0
	for i := range t.rows {
		r := &t.rows[i]
		if r.kind == headerRow && slices.ContainsFunc(r.texts, func(c *layout.Cell) bool { return len(period.Scan(c.S)) > 0 }) || r.label.note.said() || r.dated() {
			return false
		}
		for _, f := range r.figures {
			if len(r.figures) > 1 || len(f.cell.S) != len(f.Digits) || f.Currency != "" || f.Scaled || f.Places() > 0 || t.loose {
				return false
			}
			if len(f.Digits) < len(last) || (len(f.Digits) == len(last) && f.Digits < last) {
				falls++
			}
			last = f.Digits
		}
	}
	return falls <= len(t.rows)/8
}

// maxHeadingsBack bounds how far back a heading can name what a table or sentence is about.
const maxHeadingsBack = 12

// headingAt returns the last heading before an offset that names a segment, or else some subject, or else the last of all.
func (in *inference) headingAt(offset int) (last string) {
	n := sort.Search(len(in.headings), func(i int) bool { return in.laid.Blocks[in.headings[i]].From >= offset })
	subject := ""
	for _, block := range slices.Backward(in.headings[max(0, n-maxHeadingsBack):n]) {
		p := in.phrase(in.laid.Blocks[block].Text.S)
		if in.segments[p.words] || p.traits.any(place) {
			return p.text
		}
		if last = cmp.Or(last, p.text); !p.traits.any(measure) {
			subject = cmp.Or(subject, p.text)
		}
		if strings.HasPrefix(p.words, " note ") || strings.HasPrefix(p.words, " item ") || p.words[1] <= '9' {
			break
		}
	}
	return cmp.Or(subject, last)
}
