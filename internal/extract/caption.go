package extract

import (
	"slices"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
)

const (
	// maxLeadBlocks bounds the paragraphs above a table that can introduce it.
	maxLeadBlocks = 10
	// maxTitleBytes bounds a line that is a title and not a sentence.
	maxTitleBytes = 160
	// maxCaptionBytes bounds how much of a paragraph's end introduces a table.
	maxCaptionBytes = 700
)

// caption is what the text around a table says of it.
type caption struct {
	// title is the sentence or heading that introduces it, and heading the last heading above.
	title, heading string
	// lead are the traits of its title and of the lines under that.
	lead traits
	// periods are those that its introduction names.
	periods []period.Ref
	note    scaleNote
	// standing is the note that holds for the part of the document that it is in.
	standing  scaleNote
	statement Statement
	// titled is true if it has a statement's title of its own, and grouped if that says consolidated.
	titled, grouped bool
	// follows is the table before, if nothing but a page break or short lines come between.
	follows *table
}

// introduce reads the text between the previous table and this one, from the nearest line up.
func (in *inference) introduce(t, previous *table) {
	var lines []string
	for i := range t.rows {
		r := &t.rows[i]
		if r.kind == dataRow || i == maxHeaderRows {
			break
		}
		if t.note = r.label.note.or(t.note); r.stub != nil && (r.kind == sectionRow && t.headedBelow(i) || r.kind == headerRow && i == 0) {
			lines = append(lines, r.stub.S)
		} else if r.stub == nil && len(r.texts) == 1 && i < 3 {
			lines = append(lines, r.texts[0].S)
		}
	}
	slices.Reverse(lines)
	own, prose := len(lines), false
	floor := -1
	if previous != nil {
		floor = previous.block
	}
	i := t.block - 1
	for ; i > floor && len(lines) < own+maxLeadBlocks && !prose; i-- {
		if t.sheet && in.pageAt(in.laid.Blocks[i].From) != t.page {
			break
		}
		text := in.lineOf(i)
		if text == "" || in.furniture(text) {
			continue
		}
		if previous != nil && footnoteOf(text) != "" && !strings.HasSuffix(text, ":") {
			prose = true
			break
		}
		if prose = isSentence(text); prose {
			text = captionOf(text)
		}
		lines = append(lines, text)
	}
	if !prose && i <= floor && previous != nil && t.page-previous.page <= 1 && (!t.sheet || t.page == previous.page) {
		t.follows = previous
	}
	for k, line := range lines {
		p := in.phrase(line)
		sentence := prose && k == len(lines)-1
		if sentence && (t.titled || (k > own && !strings.HasSuffix(line, ":") && !introduces(line))) {
			break
		}
		t.note = t.note.or(p.note)
		if t.titled {
			continue
		}
		if first := in.phrase(line[:sentences(line)[0][1]]); len(t.periods) == 0 && !isTitleOfPart(p) && (!sentence && !first.datesSomethingElse() || introduces(first.text) || strings.HasSuffix(line, ":")) {
			t.periods = first.periods
		}
		if !sentence && k < own+6 {
			t.statement, t.grouped = statementTitled(p)
			t.titled = t.statement != ""
		}
		if !p.bare() && (t.title == "" || t.titled || (sentence && k == own)) {
			t.title = p.text
		}
		t.lead |= p.traits
	}
	if len(t.periods) == 0 && t.lead.any(acquisition) && slices.ContainsFunc(t.rows, func(r row) bool { return r.label.traits.any(sureStock) }) {
		t.periods = in.acquiredOn(t.block)
	}
	for i := t.block + 1; i < min(len(in.laid.Blocks), t.block+3) && !t.note.said() && !t.sheet; i++ {
		// A footnote can give the scale.
		if first, _, _ := strings.Cut(footnoteOf(in.lineOf(i)), "."); in.phrase(first).bare() {
			t.note = in.phrase(first).note
		}
	}
	if t.follows != nil && !t.titled {
		if t.note = t.note.or(previous.note); t.title == "" {
			t.title, t.lead = previous.title, previous.lead
		}
		// A few words and a colon introduce a new table, where one or two only head a part of the last.
		introduced := len(lines) > own && strings.HasSuffix(lines[own], ":") && strings.Count(lines[own], " ") > 3
		if len(t.periods) == 0 && !introduced {
			t.periods = previous.periods
		}
	}
}

// footnoteOf returns the text of a line that is a footnote, which belongs to the table above it, and otherwise "".
func footnoteOf(line string) string {
	if mark, text, _ := strings.Cut(line, " "); mark != "" && amount.TrimNote(mark) == "" {
		return text
	}
	return ""
}

// acquiredOn returns the day of the acquisition that the paragraphs before a block tell of.
func (in *inference) acquiredOn(block int) []period.Ref {
	for _, b := range slices.Backward(in.laid.Blocks[max(0, block-maxLeadBlocks):block]) {
		for _, s := range sentences(b.Text.S) {
			text := b.Text.S[s[0]:s[1]]
			refs := period.List(text, period.Scan(text))
			if len(refs) == 1 && refs[0].Day() != 0 && (strings.Contains(text, " acquired") || strings.Contains(text, "the acquisition of")) &&
				(strings.HasPrefix(text, "On ") || refs[0].Instant && strings.Contains(text, "fair values")) {
				return refs
			}
		}
	}
	return nil
}

// headedBelow reports whether headings of columns come after row i and before any figures.
func (t *table) headedBelow(i int) bool {
	for _, r := range t.rows[i:min(len(t.rows), i+maxHeaderRows)] {
		if r.kind != sectionRow {
			return r.kind == headerRow
		}
	}
	return false
}

// lineOf returns the text of a block that is not a table of figures.
func (in *inference) lineOf(block int) string {
	b := &in.laid.Blocks[block]
	if b.Grid == nil {
		return b.Text.S
	}
	var rows []string
	for _, r := range b.Grid.Rows[max(0, len(b.Grid.Rows)-4):] {
		rows = append(rows, joinCells(r.Cells, " "))
	}
	return strings.Join(rows, " ")
}

func joinCells(cells []layout.Cell, between string) string {
	var text strings.Builder
	for i, cell := range cells {
		// A sign in a cell of its own stays with its figure.
		if i > 0 && cell.S[0] != ')' && cell.S != "%" && cells[i-1].S != "$" && cells[i-1].S != "(" {
			text.WriteString(between)
		}
		text.WriteString(cell.S)
	}
	return text.String()
}

func isSentence(text string) bool {
	last := text[max(len(strings.TrimRight(text, `”"’`))-1, 0)]
	return text[0] != '(' && (len(text) > 2*maxTitleBytes || (len(text) > maxTitleBytes && last != ')') || ((last == '.' || last == ':') && strings.Count(text, " ") > 5))
}

// introduces reports whether a sentence points to a table.
func introduces(sentence string) bool { return captionTerms.of(wordsOf(sentence)).any(points) }

// captionOf returns the end of a paragraph: from the sentence that points to a table, or else its last.
func captionOf(text string) string {
	all := sentences(text)
	from := all[len(all)-1][0]
	for i := len(all) - 1; i >= 0 && len(text)-all[i][0] <= maxCaptionBytes; i-- {
		if introduces(text[all[i][0]:all[i][1]]) {
			from = all[i][0]
			break
		}
	}
	return strings.ToValidUTF8(text[max(from, len(text)-maxCaptionBytes):], "")
}

// furniture reports whether a line is a page's number, header or footer.
func (in *inference) furniture(text string) bool {
	if len(text) > maxTitleBytes {
		return false
	}
	words := wordsOf(text)
	return len(strings.Trim(words, " 0123456789f")) == 0 && !isYear(text) || captionTerms.of(words).any(running)
}

func isTitleOfPart(p *phrase) bool { return captionTerms.of(p.words).any(opensPart) }
