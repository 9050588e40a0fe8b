package extract

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
	"assay/internal/platform/fault"
)

// inference works out what the numbers of one laid-out document mean.
type inference struct {
	doc  *Document
	laid *layout.Document
	mark amount.Mark
	// currency is the document's usual one, and dollar the code of its $.
	currency, dollar string

	calendar period.Calendar
	// periodEnd ends the period reported on, and annual is true if that is a year.
	periodEnd period.Day
	annual    bool

	tables []*table
	// unshaped are the grids without figures, by block.
	unshaped []*layout.Grid
	// standing is the note of scale that holds at each block, and lasting the last that spoke for the whole document.
	standing []scaleNote
	lasting  scaleNote
	// shareScale is that of the shares in the income statement, once that is read.
	shareScale power
	// shareDigits is how many digits that count of shares has.
	shareDigits int
	// headings are the blocks that head a part of the document.
	headings []int

	phrases map[string]*phrase
	days    map[period.Day]string
}

// infer fills in doc from its layout. A delimited file's cells were parted by separator.
func infer(doc *Document, laid *layout.Document, separator byte) (err error) {
	if err := laid.Err(); err != nil {
		return err
	}
	in := &inference{doc: doc, laid: laid, phrases: map[string]*phrase{}, days: map[period.Day]string{}}
	if in.mark, err = markOf(laid, separator); err != nil {
		return err
	}
	in.paginate()
	in.findTables()
	settleStatements(in.tables)
	in.findCurrency()
	matchScales(in.tables)
	in.readCover()
	in.readBlocks()
	if err := in.err(); err != nil {
		return err
	}
	in.applyTags()
	in.qualifyParts()
	slices.SortStableFunc(doc.Facts, byOffset)
	for i, f := range doc.Facts {
		if (f.Period != "" || f.End != "") && (i == 0 || doc.Facts[i-1].Span != f.Span) {
			doc.Completeness.Addressed++
		}
	}
	doc.Completeness.Numbers = max(doc.Completeness.Numbers, doc.Completeness.Addressed)
	return nil
}

// err returns why the work must stop, if it must.
func (in *inference) err() error {
	if len(in.doc.Facts) > MaxFacts {
		return fault.TooLarge("file_too_large", "The document has more than the limit of %d numbers; split it into smaller files.", MaxFacts)
	}
	return in.laid.Err()
}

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
		parts := [][]layout.Row{b.Grid.Rows}
		if b.Grid.Sheet {
			parts = in.splitSheet(b.Grid.Rows)
		}
		for _, rows := range parts {
			t := in.shape(rows, b.Grid)
			if t == nil || t.isIndex() {
				in.unshaped = append(in.unshaped, &layout.Grid{Rows: rows})
				continue
			}
			t.block, t.page, t.number = i, in.pageAt(rows[0].From), len(in.tables)+1
			t.standing, t.heading = standing, in.headingAt(b.From)
			t.size()
			in.introduce(t, previous)
			in.head(t)
			t.group()
			t.markMovements()
			in.tables, previous = append(in.tables, t), t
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

// isIndex reports whether a table's only figures are page numbers or the like: bare digits, one to a row.
func (t *table) isIndex() bool {
	for i := range t.rows {
		r := &t.rows[i]
		if r.kind == headerRow && slices.ContainsFunc(r.texts, func(c *layout.Cell) bool { return len(period.Scan(c.S)) > 0 }) || r.label.note.said() || r.dated() {
			return false
		}
		for _, f := range r.figures {
			if len(r.figures) > 1 || len(f.cell.S) != len(f.Digits) || f.Currency != "" || f.Scaled || f.Places() > 0 || t.loose {
				return false
			}
		}
	}
	return true
}

// maxHeadingsBack bounds how far back a heading can name what a table or sentence is about.
const maxHeadingsBack = 8

// headingAt returns the last heading before an offset that names a subject, such as a segment, or else the last of all.
func (in *inference) headingAt(offset int) (last string) {
	n := sort.Search(len(in.headings), func(i int) bool { return in.laid.Blocks[in.headings[i]].From >= offset })
	for _, block := range slices.Backward(in.headings[max(0, n-maxHeadingsBack):n]) {
		p := in.phrase(in.laid.Blocks[block].Text.S)
		if last = cmp.Or(last, p.text); !p.traits.any(measure) || p.traits.any(place) {
			return p.text
		}
		if strings.HasPrefix(p.words, " note ") || strings.HasPrefix(p.words, " item ") || p.words[1] <= '9' {
			break
		}
	}
	return last
}

// readBlocks adds the facts of every table and paragraph.
func (in *inference) readBlocks() {
	for _, t := range in.tables {
		before := len(in.doc.Facts)
		if rec := in.recordsOf(t); rec != nil {
			t.statement = ""
			in.readRecords(t, rec)
		} else {
			in.readTable(t)
		}
		in.list(t, len(in.doc.Facts) == before)
	}
	bare := in.pagesOfBareAmounts()
	read := func(text layout.Text, offset int) {
		var note scaleNote
		if blocks := in.laid.Blocks; bare[in.pageAt(offset)-1] {
			note = in.standing[max(0, sort.Search(len(in.standing), func(i int) bool { return blocks[i].From > offset })-1)]
		}
		in.readProse(text, note)
	}
	for i := 0; i < len(in.laid.Blocks) && in.err() == nil; i++ {
		read(in.laid.Blocks[i].Text, in.laid.Blocks[i].From)
	}
	for _, grid := range in.unshaped {
		for i := 0; i < len(grid.Rows) && in.err() == nil; i++ {
			for _, cell := range grid.Rows[i].Cells {
				read(cell.Text, grid.Rows[i].From)
			}
		}
	}
}

// pagesOfBareAmounts reports, by page, whether the sentences there and nearby leave their scale to a standing note.
func (in *inference) pagesOfBareAmounts() []bool {
	const reach = 2
	leans := make([]int, len(in.doc.Pages))
	for i, page := range in.doc.Pages {
		for _, p := range page.Passages {
			if p.Table == 0 {
				leans[i] += strings.Count(p.Text, "$") - 3*(strings.Count(p.Text, "illion")-strings.Count(p.Text, "illions"))
			}
		}
	}
	bare := make([]bool, len(leans))
	for i := range leans {
		sum := 0
		for _, lean := range leans[max(0, i-reach):min(len(leans), i+reach+1)] {
			sum += lean
		}
		bare[i] = sum > 0
	}
	return bare
}

const maxQuarterDays = 92

// add completes a fact with its amount, which is in text, and its period. One without a label,
// or whose bytes would not read back as its token, is dropped.
func (in *inference) add(fact Fact, text layout.Text, a amount.Amount, p period.Period) {
	from, to := text.Source(a.At, a.End)
	fact.Token, fact.Span = text.S[a.At:a.End], Span{from, to - from}
	if source := in.laid.Source[from:to]; string(source) != fact.Token {
		if fact.Token = Plain(in.doc.Format, source); strings.Join(strings.Fields(fact.Token), " ") != text.S[a.At:a.End] {
			return
		}
	}
	if fact.Label == "" || len(in.doc.Facts) > MaxFacts {
		return
	}
	fact.Value, fact.Page, fact.Box = a.Value(fact.Scale), in.pageAt(from), in.boxOf(fact.Span)
	if p.Start != 0 && p.Start <= in.periodEnd && p.End > in.periodEnd+maxQuarterDays/2 && strings.HasPrefix(p.Label, "FY") && !slices.Contains(fact.Qualifiers, forecast) {
		fact.Qualifiers = append(slices.Clip(fact.Qualifiers), "Year in progress")
	}
	fact.Period, fact.Start, fact.End = p.Label, in.iso(p.Start), in.iso(p.End)
	in.doc.Facts = append(in.doc.Facts, fact)
}

// iso returns a day in ISO 8601. Facts share the few that a document has.
func (in *inference) iso(day period.Day) string {
	if _, known := in.days[day]; !known {
		in.days[day] = day.String()
	}
	return in.days[day]
}

var dollars = map[string]string{"in Canadian dollars": "CAD", "in Australian dollars": "AUD", "in New Zealand dollars": "NZD", "in Singapore dollars": "SGD", "in Hong Kong dollars": "HKD"}

// findCurrency finds the currency of most of the tables, and which country's dollar is meant.
func (in *inference) findCurrency() {
	votes := map[string]int{}
	for _, t := range in.tables {
		for _, c := range t.columns {
			t.currency = cmp.Or(t.currency, c.currency, c.note.currency)
		}
		if t.currency = cmp.Or(t.note.currency, t.currency); t.currency != "" {
			if votes[t.currency]++; votes[t.currency] > votes[in.currency] {
				in.currency = t.currency
			}
		}
		if code := t.note.currency; in.dollar == "" && t.statement != "" && code != amount.Dollar && strings.HasSuffix(code, "D") {
			in.dollar = code
		}
	}
	for _, b := range in.laid.Blocks {
		if text := b.Text.S; in.dollar == "" && strings.Contains(text, " dollars") {
			for words, code := range dollars {
				if strings.Contains(text, "presented "+words) || strings.Contains(text, "expressed "+words) {
					in.dollar = max(in.dollar, code)
				}
			}
		}
	}
	in.dollar = cmp.Or(in.dollar, "USD")
}

// markOf returns the decimal mark that most cells need. It refuses a file parted by semicolons
// whose numbers, such as 1.250, could all have either, as such files often come from where a point parts thousands.
func markOf(laid *layout.Document, separator byte) (amount.Mark, error) {
	points, commas, doubt := 0, 0, ""
	for _, b := range laid.Blocks {
		if b.Grid == nil {
			continue
		}
		for _, r := range b.Grid.Rows {
			for _, cell := range r.Cells {
				if cell.Stored || !strings.ContainsAny(cell.S, ".,") {
					continue
				}
				_, point := amount.Point.Parse(cell.S)
				switch _, comma := amount.Comma.Parse(cell.S); {
				case point && !comma:
					points++
				case comma && !point:
					commas++
				case point && doubt == "" && strings.Contains(cell.S, "."):
					doubt = cell.S
				}
			}
		}
	}
	switch {
	case commas > points:
		return amount.Comma, nil
	case separator == ';' && points == 0 && doubt != "":
		return 0, fault.Invalid("ambiguous_numbers", "The point in %q could mark decimals or thousands; save the file without thousands marks.", doubt)
	}
	return amount.Point, nil
}
